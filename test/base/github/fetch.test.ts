// The command's GitHub client on real connections, where it uses another `fetch` than the Action does.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { clientFor } from '../../../companion/src/base/github/client.ts';

async function serve(answer) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const JSON_TYPE = { 'content-type': 'application/json' };
const echo = async (request, response) =>
  response
    .writeHead(200, JSON_TYPE)
    .end(JSON.stringify([request.method, request.headers.authorization, await text(request)]));
const ask = (apiUrl: string, route: string, parameters = {}) =>
  clientFor({ apiUrl, token: 'made-up', owner: 'acme', repo: 'shop', secondMs: 0 }).rest(
    route,
    parameters,
    z.unknown(),
  );

test('a redirect keeps the request for a renamed repository, and takes the token to no other host', async () => {
  const other = (await serve(echo)).replace('127.0.0.1', 'localhost');
  const redirects = { renamed: [307, '/new'], log: [302, other] };
  const url = await serve((request, response) => {
    const [status, location] = redirects[request.url.split('/').at(-1)] ?? [];
    return status ? response.writeHead(status, { location }).end() : echo(request, response);
  });
  expect(await ask(url, 'POST /{owner}/{repo}/renamed', { a: 'é' })).toEqual(['POST', 'token made-up', '{"a":"é"}']);
  expect(await ask(url, 'GET /{owner}/{repo}/log')).toEqual(['GET', null, '']);
});

test('a compressed answer is read', async () => {
  const url = await serve((_, response) =>
    response.writeHead(200, { ...JSON_TYPE, 'content-encoding': 'gzip' }).end(gzipSync('["é"]')),
  );
  expect(await ask(url, 'GET /')).toEqual(['é']);
});

test.each([
  ['cut off', { 'content-length': 9 }, true],
  ['cut off between chunks', {}, true],
  ['stalled', { 'content-length': 9 }, false],
  ['never begun', undefined, false],
])('an answer that is %s is asked for again, and never taken for a short one', async (_, headers, isCut) => {
  const timeout = AbortSignal.timeout;
  vi.spyOn(AbortSignal, 'timeout').mockImplementationOnce(() => timeout.call(AbortSignal, 500));
  onTestFinished(() => void vi.restoreAllMocks());
  let requests = 0;
  const url = await serve((_request, response) =>
    requests++ > 0
      ? response.writeHead(200, JSON_TYPE).end('12')
      : headers && response.writeHead(200, { ...JSON_TYPE, ...headers }).write('1', () => isCut && response.destroy()),
  );
  // With a body that no socket takes at once, since a time limit also ends the stream of that.
  expect(await ask(url, 'POST /', { query: 'a'.repeat(8_000_000) })).toBe(12);
});
