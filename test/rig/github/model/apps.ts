// GitHub Apps that a test registers, their tokens, and the sealing of secrets.
import { createPublicKey, generateKeyPairSync, verify } from 'node:crypto';
import sodium from 'libsodium-wrappers';
import { issueToken, roleOf } from './access.ts';
import { refuse } from './errors.ts';

await sodium.ready;

const HOUR = 3_600_000;
let keyPair;

/** What GitHub does when a person submits the form for a new App. Answers with the code for `redirect_url`. */
export function registerApp(hub, manifest) {
  if (!manifest.url || (manifest.hook_attributes && !manifest.hook_attributes.url))
    refuse(422, '"url" was not supplied');
  if (manifest.name.length > 34) refuse(422, 'Name is too long');
  // One for all, since making it takes longer than most tests.
  keyPair ??= generateKeyPairSync('rsa', { modulusLength: 2048 });
  const slug = manifest.name.toLowerCase().replace(/\W+/g, '-');
  const app = hub.create('App', {
    slug,
    clientId: `Iv23made${hub.nextId()}`,
    code: `code${hub.nextId()}`,
    pem: keyPair.privateKey.export({ type: 'pkcs1', format: 'pem' }),
    manifest,
    permissions: Object.fromEntries(
      Object.entries(manifest.default_permissions).map(([scope, level]) => [scope.replace('_', '-'), level]),
    ),
    isInstalled: false,
  });
  hub.apps.add(slug);
  hub.registeredApps.push(app);
  return app;
}

/** The App that signed this JWT, if one did and it has not ended. */
export function appOfJwt(hub, jwt = '') {
  const [header, payload, signature] = jwt.split('.');
  if (!signature) return undefined;
  const { iss, exp } = JSON.parse(Buffer.from(payload, 'base64url').toString());
  const app = hub.registeredApps.find(({ clientId }) => clientId === iss);
  const signed = Buffer.from(`${header}.${payload}`);
  const isSigned = app && verify('sha256', signed, createPublicKey(app.pem), Buffer.from(signature, 'base64url'));
  return isSigned && exp * 1000 > Date.now() ? app : undefined;
}

/** A token may ask for less than the App has, and never for more. */
export function installationToken(hub, app, permissions = app.permissions) {
  if (!app.isInstalled) refuse(404, 'Not Found');
  const isGranted = ([scope, level]) => [level, 'write'].includes(app.permissions[scope]);
  if (!Object.entries(permissions).every(isGranted)) refuse(422, 'The permissions requested are not granted.');
  const token = issueToken(hub, { login: app.slug, permissions });
  hub.tokens.get(token).endsAt = hub.now() + HOUR;
  return token;
}

/** The step `actions/create-github-app-token`. */
export function tokenForStep(hub, { 'client-id': id, 'private-key': key, ...inputs }) {
  const app = hub.registeredApps.find(({ clientId, pem }) => clientId === id && pem === key);
  const asked = Object.entries(inputs).map(([name, level]) => [name.replace('permission-', ''), level]);
  return installationToken(hub, app ?? refuse(401, 'A JSON web token could not be decoded'), Object.fromEntries(asked));
}

function sealingKeys(hub, viewer) {
  if (viewer.permissions || roleOf(hub, viewer.login) !== 'ADMIN') refuse(403, 'Must have admin rights to Repository.');
  hub.sealingKeys ??= sodium.crypto_box_keypair();
  return hub.sealingKeys;
}

export const sealingKey = (hub, viewer) => Buffer.from(sealingKeys(hub, viewer).publicKey).toString('base64');

export function storeSealed(hub, viewer, name: string, sealed: string) {
  const { publicKey, privateKey } = sealingKeys(hub, viewer);
  const box = Uint8Array.from(Buffer.from(sealed, 'base64'));
  hub.secrets[name] = sodium.crypto_box_seal_open(box, publicKey, privateKey, 'text');
}
