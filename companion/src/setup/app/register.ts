// Makes a GitHub App for one repository, and stores its key as that repository's secret.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  findInstallation,
  type RegisteredApp,
  readHome,
  redeemManifestCode,
} from '../../../../action/src/github/apps.ts';
import type { Connection, GitHub } from '../../../../action/src/github/client.ts';
import { isFailure } from '../../../../action/src/github/errors.ts';
import { putSecret, readSealingKey, readSecretNames } from '../../../../action/src/github/secrets.ts';
import { dataPath } from '../../base/config/data-folder.ts';
import { messageOf, Refusal } from '../../base/errors.ts';
import { writePrivately } from '../../base/files/write.ts';
import { clientFor, clientOfApp, loadAppCrypto } from '../../base/github/client.ts';
import { APP_KEY } from '../../run/hosted/names.ts';
import type { GitHubFacts } from '../init/github-facts.ts';
import { PERMISSIONS } from '../init/workflow.ts';
import { readWorkflowFiles } from '../init/workflow-files.ts';
import { appStepOf } from '../init/workflow-update.ts';
import { serveManifest } from './manifest-page.ts';

/** GitHub ends the manifest flow after an hour. */
const REGISTER_MINUTES = 60;
const INSTALL_MINUTES = 10;
const POLL_MS = 2000;
const LONGEST_NAME = 34;

export interface NewApp extends RegisteredApp {
  /** What the person must do, if GitHub did not take the secret. */
  unstored?: string;
}

const installUrl = (app: RegisteredApp) => `${app.html_url}/installations/new`;

/** It may not change workflows, so its key opens no more than a job's own token does. */
function manifestFor({ owner, repo }: Connection, url: string) {
  const permissions = PERMISSIONS.map(({ scope, level }) => [scope.replace('-', '_'), level]);
  return {
    name: `yah-${owner}-${repo}`.slice(0, LONGEST_NAME),
    description: `Lands the stacked pull requests of ${owner}/${repo}.`,
    url,
    public: false,
    hook_attributes: { url, active: false },
    default_permissions: { ...Object.fromEntries(permissions), metadata: 'read' },
  };
}

export async function registerApp(connection: Connection, tell: (line: string) => void): Promise<NewApp> {
  const client = clientFor(connection);
  const { owner, repo } = connection;
  // Before the App exists, because GitHub shows its key only once.
  await readSealingKey(client).catch((error: unknown) => {
    if (!isFailure(error, 'forbidden', 'not-found')) throw error;
    throw new Refusal(
      `This token may not set the secrets of ${owner}/${repo}, so no App was made and nothing was written. Ask an admin to run yah init --app.`,
    );
  });
  const home = await readHome(client);
  const account = home.isInOrganization ? `/organizations/${owner}` : '';
  const formUrl = new URL(`${account}/settings/apps/new`, home.url).href;
  const page = await serveManifest(formUrl, manifestFor(connection, home.url));
  try {
    tell(`To create the App, open this in a browser on this machine: ${page.url}`);
    const browser = await Promise.race([page.returned, sleep(REGISTER_MINUTES * 60_000, undefined, { ref: false })]);
    if (!browser) throw new Refusal('No App was created within an hour, and nothing was written.');
    const app = await redeemManifestCode(clientFor({ ...connection, token: '' }), browser.code).catch((error) => {
      const message = `GitHub did not hand over the App's key: ${messageOf(error)}. Nothing was written. Delete the App in your settings on GitHub, and run yah init --app again.`;
      browser.show(message);
      throw new Refusal(message);
    });
    const unstored = await storeKey(client, app);
    browser.redirect(installUrl(app));
    return { ...app, unstored };
  } finally {
    page.close();
  }
}

/** The key touches the disk only if GitHub will not take it. */
async function storeKey(client: GitHub, { slug, pem }: RegisteredApp): Promise<string | undefined> {
  try {
    const { key, key_id } = await readSealingKey(client);
    await putSecret(client, APP_KEY, await loadAppCrypto().encryptSecret(pem, key), key_id);
    return undefined;
  } catch (error) {
    const path = dataPath(`${encodeURIComponent(slug)}.pem`);
    writePrivately(path, pem);
    return `The App's key was not stored on GitHub (${messageOf(error)}). It is in ${path}. Give that file to \`gh secret set ${APP_KEY}\` as its input, and then delete it.`;
  }
}

/** False if the App is not on the repository in good time, as when an owner of the organisation has to agree first. */
async function waitForInstallation(connection: Connection, app: RegisteredApp): Promise<boolean> {
  const key = { clientId: app.client_id, privateKey: app.pem };
  for (const end = Date.now() + INSTALL_MINUTES * 60_000; Date.now() < end; await sleep(POLL_MS)) {
    if (await findInstallation(await clientOfApp(connection, key))) return true;
  }
  return false;
}

/** Stands for the App in the changes that are shown before it exists. */
export const FUTURE_APP = { slug: "<the App's name>", client_id: "<the App's client id>" };

/** The repository to make an App for, or undefined when its workflow has one and the key is there. */
export async function placeForNewApp(
  root: string,
  { connection, unread }: GitHubFacts,
): Promise<Connection | undefined> {
  if (!connection || unread) throw new Refusal(`--app needs GitHub, so nothing was written. ${unread}`);
  const { own } = readWorkflowFiles(root);
  if (!own || !appStepOf(own)) return connection;
  const secrets = await readSecretNames(clientFor(connection));
  return secrets?.includes(APP_KEY) === false ? connection : undefined;
}

/** Answers with what is left for the person to do. The files are written by now, so giving up here loses nothing. */
export async function finishApp(connection: Connection, app: NewApp, tell: (line: string) => void): Promise<string[]> {
  const install = `Install the App on ${connection.owner}/${connection.repo}: ${installUrl(app)}`;
  if (app.unstored) return [app.unstored, install];
  tell(`The App ${app.slug} is made, its key is in the secret ${APP_KEY}, and the files are written.\n${install}`);
  const isInstalled = await waitForInstallation(connection, app).catch(() => false);
  return isInstalled ? [] : [`The workflow fails until the App is installed. ${install}`];
}
