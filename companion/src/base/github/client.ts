import { createRequire } from 'node:module';
import { type Connection, connectGitHub, type GitHub } from '../../../../action/src/github/client.ts';
import { pluginPath } from '../config/plugin-root.ts';
import { proxyFor } from './proxy.ts';

/** The GitHub client, through the proxy that git and gh use. Node's own `fetch` ignores it. */
export function clientFor(connection: Connection): GitHub {
  const proxy = proxyFor(connection.apiUrl);
  const bundle = pluginPath('dist', 'proxy-fetch.cjs');
  const send: typeof fetch = proxy ? createRequire(bundle)(bundle).fetchThrough(proxy) : (connection.fetch ?? fetch);
  const isRenewed = process.env.YAH_APP_CLIENT_ID && connection.token === process.env.GH_TOKEN;
  return connectGitHub({ ...connection, fetch: isRenewed ? withNewestToken(send) : send });
}

/** A runner that works as an App replaces GH_TOKEN before it ends, and its clients live longer than that. */
function withNewestToken(send: typeof fetch): typeof fetch {
  return (url, init) =>
    send(url, { ...init, headers: { ...init?.headers, authorization: `token ${process.env.GH_TOKEN}` } });
}
