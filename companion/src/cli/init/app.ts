// The steps of `yah init --app` that need the person and their browser.
import type { Connection } from '../../../../action/src/github/client.ts';
import { readSecretNames } from '../../../../action/src/github/secrets.ts';
import { Refusal } from '../../base/errors.ts';
import { clientFor } from '../../base/github/client.ts';
import { APP_KEY } from '../../run/hosted/names.ts';
import { installUrl, type NewApp, waitForInstallation } from '../../setup/app/register.ts';
import type { GitHubFacts } from '../../setup/init/github-facts.ts';
import { readWorkflowFiles } from '../../setup/init/workflow-files.ts';
import { appStepOf } from '../../setup/init/workflow-update.ts';
import { notify } from '../output.ts';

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
export async function finishApp(connection: Connection, app: NewApp): Promise<string[]> {
  const install = `Install the App on ${connection.owner}/${connection.repo}: ${installUrl(app)}`;
  if (app.unstored) return [app.unstored, install];
  notify(`The App ${app.slug} is made, its key is in the secret ${APP_KEY}, and the files are written.\n${install}`);
  const isInstalled = await waitForInstallation(connection, app).catch(() => false);
  return isInstalled ? [] : [`The workflow fails until the App is installed. ${install}`];
}
