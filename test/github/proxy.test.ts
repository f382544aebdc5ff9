import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { githubForTest, sandboxForTest } from '../rig/for-test.ts';

test('GitHub is reached through the proxy that the environment names', async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo();
  const github = await githubForTest(sandbox);
  await github.adopt(repo);
  await repo.git('switch', '--create', 'cart');
  await repo.commit({ 'cart.js': '' });

  const asked = new Set<string>();
  const proxy = createServer().on('connect', ({ url }, socket) => {
    asked.add(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(Number(new URL(github.url).port), '127.0.0.1'), socket, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());

  // The proxy's own port, where only a tunnel is ever answered.
  const { port } = proxy.address();
  const env = {
    GITHUB_API_URL: `http://github.localhost:${port}`,
    HTTP_PROXY: `http://127.0.0.1:${port}`,
    NO_PROXY: '127.0.0.1',
  };
  const { exitCode, all } = await repo.yah(['pr'], { env });
  expect(exitCode, all).toBe(0);
  expect(github.pull(1).state).toBe('OPEN');
  expect([...asked]).toEqual([`github.localhost:${port}`]);
});
