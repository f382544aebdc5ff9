// Acting as a GitHub App, with its private key.
import { createRequire } from 'node:module';
import type { Connection, GitHub } from '../../../../action/src/github/client.ts';
import { pluginPath } from '../config/plugin-root.ts';
import { clientFor } from './client.ts';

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
