import { createRequire } from 'node:module';
import { type Connection, connectGitHub, type GitHub } from '../../../action/src/github/client.ts';
import { pluginPath } from '../config/plugin-root.ts';

const PROXY_VARIABLES = ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy'];
const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1)[:/]/;

/** The GitHub client, through the proxy that git and gh use. Node's own `fetch` ignores it. */
export function clientFor(connection: Connection): GitHub {
  const mayBeProxied = PROXY_VARIABLES.some((name) => process.env[name]) && !LOOPBACK.test(connection.apiUrl);
  if (!mayBeProxied) return connectGitHub(connection);
  const bundle = pluginPath('dist', 'proxy-fetch.cjs');
  return connectGitHub({ ...connection, fetch: createRequire(bundle)(bundle).fetchFor(connection.apiUrl) });
}
