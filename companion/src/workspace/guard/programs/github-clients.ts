// gh, and the HTTP clients as far as is needed to see a request to GitHub's API.
import { deny } from '../denial.ts';
import { each, type Program, type ProgramCall, readOptions, runsUnseen } from '../shell/call.ts';
import { isKnown, startsUnknown, UNKNOWN } from '../shell/unknown.ts';
import { print, readFile, type World } from '../shell/world.ts';
import { moveHead } from './git-branches.ts';
import { APPROVAL, judgeRequest, LABEL, MERGE, REMOVAL } from './github-api.ts';
import { runInNewShell } from './launchers.ts';

const TEXT_OPTIONS = '-R --repo -b --body -F --body-file -t --title --subject';
const LABEL_OPTIONS = '-l --label --add-label --remove-label';

const gh: Program = (call) => {
  const [group = '', action = ''] = readOptions(call.args, { valued: '-R --repo --hostname' }).operands;
  const args = call.args.toSpliced(call.args.indexOf(group), 1);
  if (group === 'api') return httpClient(GH_API)({ ...call, args });
  const is = (commands: RegExp) => commands.test(`${group} ${action}`);
  const options = (valued = '') => readOptions(args, { valued: `${TEXT_OPTIONS} ${valued}` });
  if (options().has('-h --help')) return runsUnseen(call);
  if (startsUnknown(group) || (is(/^(pr|repo) /) && startsUnknown(action)))
    deny('The guard cannot tell which gh command this runs. Write the command out');

  const turnsAutoOff = options().given.some(({ name, value }) => name === '--disable-auto' && !value);
  if (is(/^(pr|stack) merge$/) && !turnsAutoOff) deny(MERGE);
  const deletesRef = options('-c --comment').has('-d --delete-branch --cleanup-tag');
  if (is(/^repo delete$/) || (is(/^(pr close|release delete)$/) && deletesRef)) deny(REMOVAL);
  if (is(/^repo sync$/) && options('-s --source --branch').operands.length > 1)
    deny('It pushes to a branch of the repository named');
  if (is(/^pr update-branch$/) && options().has('--rebase'))
    deny('A rebase on GitHub is a force push. Merge the base in instead');
  if (is(/^pr review$/) && options().has('-a --approve')) deny(APPROVAL);
  if (is(/^(pr (create|new|edit)|issue edit)$/))
    judgeLabels(options(`-B -H -a -r -m -p -T ${LABEL_OPTIONS}`).values(LABEL_OPTIONS));
  if (is(/^label (edit|delete)$/)) {
    const { operands, values } = options('-n --name -d --description -c --color');
    judgeLabels([...operands, ...values('-n --name')]);
  }
  if (is(/^alias set$/)) {
    const [, , given = ''] = options().operands;
    const expansion = given === '-' ? call.stdin : given;
    const isShell = options().has('-s --shell') || expansion.startsWith('!');
    runInNewShell(call, isShell ? expansion.replace(/^!/, '') : `gh ${expansion}`, [UNKNOWN]);
  }
  if (!is(/^pr checkout$/)) return runsUnseen(call);
  return [moveHead(print(call.world, UNKNOWN), options('--branch').values('-b --branch')[0] ?? UNKNOWN)];
};

function judgeLabels(lists: string[]): void {
  if (lists.some((list) => /(^|,)\s*"?yah:/i.test(list) || startsUnknown(list))) deny(LABEL);
}

/** A client's options that take a value: those that give the body, those that name a file with it, and the others. */
type ClientOptions = [data: string, files: string, others: string];

const GH_API: ClientOptions = [
  '-f --raw-field -F --field',
  '--input',
  '-q --jq -t --template -p --preview --hostname --cache',
];
const WGET: ClientOptions = ['--post-data --body-data', '--post-file --body-file', '-O -o'];
const CURL: ClientOptions = [
  '-d --data --data-raw --data-binary --data-ascii --data-urlencode --json',
  '-T --upload-file',
  '--url -u --user -o --output -w --write-out -A --user-agent -b -c -e -m --max-time -x --proxy -F --form -D -K --retry --oauth2-bearer',
];
const METHOD = '-X --request --method';

const httpClient =
  ([data, files, others]: ClientOptions) =>
  (call: ProgramCall) => {
    const { operands, has, values } = readOptions(call.args, {
      valued: `${data} ${files} ${others} ${METHOD} -H --header`,
    });
    const read = (path: string) => readFile(call.world, path, call.stdin);
    const given = values(data).map((text) => text.replace(/(?<=^([\w[\]]+=)?)@.*/s, (at) => read(at.slice(1))));
    const body = [...given, ...values(files).map(read)];
    const implied = has('-T --upload-file') ? 'PUT' : body.length > 0 && !has('-G --get') ? 'POST' : 'GET';
    return send(call, values(METHOD).at(-1) ?? implied, [...operands, ...values('--url')], body);
  };

const httpie: Program = (call) => {
  const { operands } = readOptions(call.args, { valued: '-a --auth -A --auth-type -o --output' });
  const method = /^(get|head|post|put|patch|delete)$/i.test(operands[0] ?? '') ? operands.shift() : undefined;
  const body = operands.flatMap((item) => (/^[\w[\]]+:?=(?!=)/.test(item) ? item.replace(':=', '=') : []));
  return send(call, method ?? (body.length > 0 ? 'POST' : 'GET'), operands.slice(0, 1), body);
};

function send(call: ProgramCall, method: string, urls: string[], body: string[]): World[] {
  for (const url of urls) {
    if (call.name === 'gh' && !/^get$/i.test(method) && url && ![...url].some(isKnown))
      deny('The guard cannot tell where this GitHub request goes. Write its path out');
    // A project's own server may have a /graphql too, and its queries are no concern here unless they can be read.
    const isOtherServer = call.name !== 'gh' && !/github/i.test(url) && /graphql\/?$/.test(url);
    if (!isOtherServer || body.every(isKnown)) judgeRequest({ method, url, body }, call.protectedBranches);
  }
  return runsUnseen(call);
}

export const githubClients = new Map<string, Program>([
  ...Object.entries({ gh, curl: httpClient(CURL), wget: httpClient(WGET) }),
  ...each('http https xh', httpie),
]);
