// HTTP clients, read only as far as needed to see a request to GitHub's API.
import { type Call, type Program, runsUnseen } from '../shell/call.ts';
import { readOptions } from '../shell/options.ts';
import { isKnown } from '../shell/unknown.ts';
import { type Outcome, readFile } from '../shell/world.ts';
import { judgeRequest } from './github-api.ts';

function send(call: Call, method: string, urls: string[], body: string[]): Outcome {
  // A project's own server may have a /graphql too, and its queries are no concern here unless they can be read.
  const isReadable = (url: string) => /github/i.test(url) || !/graphql\/?$/.test(url) || body.every(isKnown);
  for (const url of urls.filter(isReadable)) judgeRequest({ method, url, body }, call.protectedBranches);
  return runsUnseen(call);
}

const CURL_DATA = ['-d', '--data', '--data-raw', '--data-binary', '--data-ascii', '--data-urlencode', '--json'];
const CURL_OPTIONS = {
  valued: `${CURL_DATA.join(' ')} -X --request --url -T --upload-file -H --header -u --user -o --output -w --write-out
    -A --user-agent -b -c -e -m --max-time -x --proxy -F --form -D -K --retry --oauth2-bearer`,
};

const curl: Program = (call) => {
  const options = readOptions(call.args, CURL_OPTIONS);
  const uploads = options.values('-T', '--upload-file').map((path) => `@${path}`);
  const body = [...options.values(...CURL_DATA), ...uploads].map((data) =>
    data.startsWith('@') ? readFile(call.world, data.slice(1), call.stdin) : data,
  );
  const implied = uploads.length > 0 ? 'PUT' : body.length > 0 && !options.has('-G', '--get') ? 'POST' : 'GET';
  const method = options.values('-X', '--request').at(-1) ?? implied;
  return send(call, method, [...options.operands, ...options.values('--url')], body);
};

const wget: Program = (call) => {
  const options = readOptions(call.args, {
    valued: '--method --header --post-data --body-data --post-file --body-file -O -o',
  });
  const files = options.values('--post-file', '--body-file').map((path) => readFile(call.world, path, call.stdin));
  const body = [...options.values('--post-data', '--body-data'), ...files];
  return send(call, options.values('--method').at(-1) ?? (body.length > 0 ? 'POST' : 'GET'), options.operands, body);
};

const httpie: Program = (call) => {
  const { operands } = readOptions(call.args, { valued: '-a --auth -A --auth-type -o --output' });
  const method = /^(get|head|post|put|patch|delete)$/i.test(operands[0] ?? '') ? operands.shift() : undefined;
  const body = operands
    .slice(1)
    .filter((item) => /^[\w[\]]+:?=(?!=)/.test(item))
    .map((item) => item.replace(':=', '='));
  return send(call, method ?? (body.length > 0 ? 'POST' : 'GET'), operands.slice(0, 1), body);
};

export const httpClients: Record<string, Program> = { curl, wget, http: httpie, https: httpie, xh: httpie };
