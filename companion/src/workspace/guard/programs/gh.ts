import { type Call, deny, type Program, runsUnseen } from '../shell/call.ts';
import { type Options, readOptions, splitAt } from '../shell/options.ts';
import { isKnown, startsUnknown, UNKNOWN } from '../shell/unknown.ts';
import { mayFail, pathIn, print, readFile } from '../shell/world.ts';
import { APPROVAL, judgeRequest, LABEL, MERGE, REMOVAL } from './github-api.ts';
import { runInNewShell } from './launchers.ts';
import { moveHead, repositoryAt } from './repository.ts';

const TEXT_OPTIONS = '-R --repo -b --body -F --body-file -t --title --subject';
const LABEL_OPTIONS = ['-l', '--label', '--add-label', '--remove-label'];

export const gh: Program = (call) => {
  const [group = '', action = ''] = readOptions(call.args, { valued: '-R --repo --hostname' }).operands;
  const rest = call.args.toSpliced(call.args.indexOf(group), 1);
  const optionsWith = (valued: string) => readOptions(rest, { valued: `${TEXT_OPTIONS} ${valued}` });
  if (group === 'api') return api({ ...call, args: rest });
  if (optionsWith('').has('-h', '--help')) return runsUnseen(call);
  if (startsUnknown(group) || (/^(pr|repo)$/.test(group) && startsUnknown(action))) {
    deny('The guard cannot tell which gh command this runs. Write the command out');
  }

  switch (`${group} ${action}`) {
    case 'pr merge':
    case 'stack merge':
      if (!optionsWith('').given.some(({ name, value }) => name === '--disable-auto' && !value)) deny(MERGE);
      break;
    case 'repo delete':
      return deny(REMOVAL);
    case 'pr close':
    case 'release delete':
      if (optionsWith('-c --comment').has('-d', '--delete-branch', '--cleanup-tag')) deny(REMOVAL);
      break;
    case 'repo sync':
      if (optionsWith('-s --source --branch').operands.length > 1)
        deny('It pushes to a branch of the repository named');
      break;
    case 'pr update-branch':
      if (optionsWith('').has('--rebase')) deny('A rebase on GitHub is a force push. Merge the base in instead');
      break;
    case 'pr review':
      if (optionsWith('').has('-a', '--approve')) deny(APPROVAL);
      break;
    case 'pr create':
    case 'pr new':
    case 'pr edit':
    case 'issue edit':
      judgeLabels(optionsWith(`-B -H -a -r -m -p -T ${LABEL_OPTIONS.join(' ')}`).values(...LABEL_OPTIONS));
      break;
    case 'label edit':
    case 'label delete': {
      const options = optionsWith('-n --name -d --description -c --color');
      judgeLabels([...options.operands, ...options.values('-n', '--name')]);
      break;
    }
    case 'alias set': {
      const options = optionsWith('');
      const expansion = options.operands[2] === '-' ? call.stdin : (options.operands[2] ?? '');
      const isShell = options.has('-s', '--shell') || expansion.startsWith('!');
      runInNewShell(call, isShell ? expansion.replace(/^!/, '') : `gh ${expansion}`, [UNKNOWN]);
      break;
    }
    case 'pr checkout': {
      const [branch = UNKNOWN] = optionsWith('--branch').values('-b', '--branch');
      const repository = repositoryAt(call.world, pathIn(call.world, '.'));
      return mayFail(moveHead(print(call.world, UNKNOWN), repository, branch));
    }
  }
  return runsUnseen(call);
};

function judgeLabels(lists: string[]): void {
  if (lists.some((list) => /(^|,)\s*"?yah:/i.test(list) || startsUnknown(list))) deny(LABEL);
}

const API_OPTIONS = {
  valued:
    '-X --method -f --raw-field -F --field -H --header --input -q --jq -t --template -p --preview --hostname --cache',
};

const api: Program = (call) => {
  const options = readOptions(call.args, API_OPTIONS);
  const body = bodyOf(options, call);
  const method = options.values('-X', '--method').at(-1) ?? (body.length > 0 ? 'POST' : 'GET');
  const [url = ''] = options.operands;
  if (!/^get$/i.test(method) && ![...url].some(isKnown) && url) {
    deny('The guard cannot tell where this GitHub request goes. Write its path out');
  }
  judgeRequest({ method, url, body }, call.protectedBranches);
  return runsUnseen(call);
};

function bodyOf(options: Options, { world, stdin }: Call): string[] {
  const typed = options.values('-F', '--field').map((field) => {
    const [name, value] = splitAt(field, '=');
    return value?.startsWith('@') ? `${name}=${readFile(world, value.slice(1), stdin)}` : field;
  });
  const inputs = options.values('--input').map((path) => readFile(world, path, stdin));
  return [...options.values('-f', '--raw-field'), ...typed, ...inputs];
}
