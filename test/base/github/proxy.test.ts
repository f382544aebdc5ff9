import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { proxyFor } from '../../../companion/src/base/github/client.ts';
import { githubForTest, sandboxForTest } from '../../rig/for-test.ts';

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

const API = 'https://git.acme.example/api/v3';
const PROXY = 'http://proxy.example:3128';

test.each([
  [API, {}, PROXY],
  [API, { HTTPS_PROXY: '', https_proxy: 'proxy.example:3128' }, PROXY],
  [API, { HTTPS_PROXY: '', HTTP_PROXY: PROXY }, undefined],
  [API, { NO_PROXY: 'cme.example,git.acme.example:8443,' }, PROXY],
  ...['*', 'a, ACME.example', '.acme.example', '*.acme.example', 'git.acme.example:443'].map((no_proxy) => [
    API,
    { no_proxy },
    undefined,
  ]),
  ...['localhost:8443', '127.0.0.2', '[::1]'].map((host) => [`https://${host}`, {}, undefined]),
])('%s with %j goes through %s', (address, env, proxy) => {
  expect(proxyFor(address, { HTTPS_PROXY: PROXY, ...env })).toBe(proxy);
});

test('a proxy of another kind is refused, and not passed by', () => {
  expect(() => proxyFor(API, { HTTPS_PROXY: 'socks5://proxy.example' })).toThrow('add git.acme.example to NO_PROXY');
});
