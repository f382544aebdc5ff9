// The Action's fetch against git's own HTTP server, which checks the token and leaves files out until they are asked for.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { reconcile } from '../../action/src/reconcile.ts';
import { openBareRepository } from '../../action/src/restack/bare-repository.ts';
import { lines, scene } from './scene.ts';

async function serveGit({ sandbox, github }, token: string) {
  const server = createServer(async (request, reply) => {
    if (request.headers.authorization !== `Basic ${btoa(`x-access-token:${token}`)}`) return reply.writeHead(403).end();
    const [path, query = ''] = request.url.split('?');
    const env = {
      ...sandbox.env,
      GIT_PROJECT_ROOT: github.gitDir,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'],
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
    };
    const input = await buffer(request);
    const { stdout } = spawnSync('git', ['-c', 'uploadpack.allowFilter=true', 'http-backend'], { env, input });
    const type = /Content-Type: (.*)\r/.exec(stdout.toString('latin1'))[1];
    return reply.writeHead(200, { 'content-type': type }).end(stdout.subarray(stdout.indexOf('\r\n\r\n') + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function runOverHttp(token: string) {
  const given = await scene({ mergeMethods: ['squash'], files: { 'shop.js': lines(), 'large.bin': 'unrelated' } });
  const { sandbox, github, client, stack } = given;
  stack(
    ['cart', 'pay'],
    Object.fromEntries(['cart', 'pay'].map((name) => [name, { change: { 'shop.js': lines({ 2: name }) } }])),
  );
  github.commit('main', { 'shop.js': lines({ 15: 'other' }) });
  const objects = openBareRepository({ url: await serveGit(given, 'right'), token, env: sandbox.env });
  return { ...given, objects, report: await reconcile(client(), { objects }) };
}

test('a restack fetches only the files that it merges, and leaves nothing behind', async () => {
  const { sandbox, github, objects, report } = await runOverHttp('right');
  expect(report).toMatchObject({ restacked: [2], held: [], problems: [] });
  expect(github.file('main', 'shop.js')).toBe(lines({ 2: 'pay', 15: 'other' }));
  const { stdout: unrelated } = await sandbox.run('git', ['--git-dir', github.gitDir, 'rev-parse', 'main:large.bin']);
  expect(`${await objects.git(['cat-file', '--batch-all-objects', '--batch-check'])}`).not.toContain(unrelated);
  objects.remove();
  expect(readdirSync(sandbox.env.TMPDIR)).toEqual([]);
});

test('a fetch that is refused holds the child, and asks for another run', async () => {
  const { report } = await runOverHttp('wrong');
  const problems = [expect.stringMatching(/#2 with git.*403/)];
  expect(report).toMatchObject({ merged: [{ number: 1 }], held: [{ kind: 'unknown' }], problems, unsettled: true });
});
