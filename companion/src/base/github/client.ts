import { createRequire } from 'node:module';
import nodeFetch from 'node-fetch';
import type { Connection, GitHub } from '../../../../action/src/github/client.ts';
import { connectGitHub } from '../../../../action/src/github/client.ts';
import type { Fetch } from '../../../../action/src/github/transport.ts';
import { Refusal } from '../errors.ts';
import { pluginPath } from '../plugin-files.ts';

/** The GitHub client, through the proxy that git and gh use. Node itself ignores it. */
export function clientFor(connection: Connection): GitHub {
  const proxy = proxyFor(connection.apiUrl);
  const bundle = pluginPath('dist', 'proxy-fetch.cjs');
  // Node's own `fetch` compiles a WebAssembly parser at its first call, which takes five times as long as starting Node.
  const send: Fetch = proxy ? createRequire(bundle)(bundle).fetchThrough(proxy) : (connection.fetch ?? nodeFetch);
  const isRenewed = process.env.YAH_APP_CLIENT_ID && connection.token === process.env.GH_TOKEN;
  return connectGitHub({ ...connection, fetch: isRenewed ? withNewestToken(send) : send });
}

/** A runner that works as an App renews GH_TOKEN before it expires, so each request reads the variable again. */
function withNewestToken(send: Fetch): Fetch {
  return (url, init) =>
    send(url, { ...init, headers: { ...init.headers, authorization: `token ${process.env.GH_TOKEN}` } });
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** The proxy that the environment names for an address, read as gh reads it. */
export function proxyFor(address: string, env = process.env): string | undefined {
  const { protocol, hostname, port } = new URL(address);
  const isSecure = protocol === 'https:';
  const variable = isSecure ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const [given, exempt = ''] = [variable, 'NO_PROXY'].map((name) => env[name] || env[name.toLowerCase()]);
  const names = [hostname, `${hostname}:${port || (isSecure ? 443 : 80)}`];
  const covers = (entry: string) =>
    entry === '*' || names.some((name) => `.${name}`.endsWith(`.${entry.replace(/^\*?\./, '')}`));
  const exemptions = exempt.toLowerCase().split(/[,\s]+/);
  if (!given || LOOPBACK.test(hostname) || exemptions.some(covers)) return undefined;

  const proxy = given.includes('://') ? given : `http://${given}`;
  if (/^https?:/i.test(proxy) && URL.canParse(proxy)) return proxy;
  // Its value may hold a password.
  throw new Refusal(
    `${variable} names no HTTP proxy, and yah can use no other kind. Correct it, or add ${hostname} to NO_PROXY.`,
  );
}

/** What lets yah act as a GitHub App. */
export interface AppKey {
  clientId: string;
  privateKey: string;
}

export function loadAppCrypto(): typeof import('./app-crypto.ts') {
  const bundle = pluginPath('dist', 'app-crypto.cjs');
  return createRequire(bundle)(bundle);
}

/** A client that is the App itself, and so can only find its installation and get that one's tokens. */
export async function clientOfApp(place: Omit<Connection, 'token'>, { clientId, privateKey }: AppKey): Promise<GitHub> {
  return clientFor({ ...place, token: await loadAppCrypto().signJwt(clientId, privateKey) });
}
