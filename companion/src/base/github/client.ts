import { createRequire } from 'node:module';
import { type Connection, connectGitHub, type GitHub } from '../../../../action/src/github/client.ts';
import { pluginPath } from '../config/plugin-root.ts';
import { proxyFor } from './proxy.ts';

/** The GitHub client, through the proxy that git and gh use. Node's own `fetch` ignores it. */
export function clientFor(connection: Connection): GitHub {
  const proxy = proxyFor(connection.apiUrl);
  if (!proxy) return connectGitHub(connection);
  const bundle = pluginPath('dist', 'proxy-fetch.cjs');
  return connectGitHub({ ...connection, fetch: createRequire(bundle)(bundle).fetchThrough(proxy) });
}
