import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { httpFetch } from '../../../companion/src/base/github/http-fetch.ts';

async function serve(answer) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const echo = async (request, response) =>
  response.end(JSON.stringify([request.method, request.headers.authorization, await text(request)]));
const post = { method: 'POST', headers: { authorization: 'token made-up' }, body: 'café' };
const bodyOf = async (url, init = post) => Buffer.from(await (await httpFetch(url, init)).arrayBuffer()).toString();

test('a redirect keeps the request for a renamed repository, and takes the token to no other server', async () => {
  const other = await serve(echo);
  const redirects = { '/renamed': [307, '/new'], '/log': [302, other], '/loop': [301, '/loop'] };
  const url = await serve((request, response) => {
    const [status, location] = redirects[request.url] ?? [];
    return status ? response.writeHead(status, { location }).end() : echo(request, response);
  });
  expect(JSON.parse(await bodyOf(`${url}/renamed`))).toEqual(['POST', 'token made-up', 'café']);
  expect(JSON.parse(await bodyOf(`${url}/log`))).toEqual(['GET', null, '']);
  await expect(bodyOf(`${url}/loop`)).rejects.toThrow('too many redirects');
});

test('a compressed answer is read', async () => {
  const url = await serve((_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('é')));
  expect(await bodyOf(url)).toBe('é');
});

test('an answer that is cut off or stalls is a failure, and not a short answer', async () => {
  const url = await serve((request, response) =>
    response.writeHead(200, { 'content-length': 9 }).write('{', () => request.url === '/cut' && response.destroy()),
  );
  await expect(bodyOf(`${url}/cut`)).rejects.toThrow(/aborted|socket hang up/);
  // Octokit repeats a request that timed out, but not one whose error is named AbortError.
  const stalled = bodyOf(url, { ...post, signal: AbortSignal.timeout(100) });
  await expect(stalled).rejects.toMatchObject({ name: 'TimeoutError' });
});
