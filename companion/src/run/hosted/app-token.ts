// A hosted build that works as a GitHub App. Its token ends within the hour and a runner works for five, so it is renewed.
import { createInstallationToken, findInstallation } from '../../../../action/src/github/apps.ts';
import { isFailure } from '../../../../action/src/github/errors.ts';
import { messageOf, Refusal } from '../../base/errors.ts';
import { clientOfApp } from '../../base/github/client.ts';
import { APP_KEY } from './names.ts';
import { runnerRepository } from './runner.ts';

/** Often enough that several renewals in a row may fail. */
const RENEW_MS = 15 * 60_000;

/** If the step was given an App, keeps a live token of it in GH_TOKEN. `onToken` hears each before it is used. */
export async function workAsApp(onToken: (token: string) => void): Promise<void> {
  const { YAH_APP_CLIENT_ID: clientId, [APP_KEY]: privateKey } = process.env;
  // No process that the driver starts inherits it.
  delete process.env[APP_KEY];
  if (!clientId) return;
  if (!privateKey) throw new Refusal(`The secret ${APP_KEY} is missing. \`yah init --app\` stores it.`);
  const place = runnerRepository();

  const renew = async () => {
    const app = await clientOfApp(place, { clientId, privateKey });
    const installation = await findInstallation(app);
    if (!installation) throw new Refusal(`The App is not installed on ${place.owner}/${place.repo}. Install it there.`);
    const token = await createInstallationToken(app, installation, place.repo);
    onToken(token);
    process.env.GH_TOKEN = token;
  };
  await renew().catch((error: unknown) => {
    if (error instanceof Refusal || isFailure(error, 'unavailable', 'rate-limited')) throw error;
    throw new Refusal(`The secret ${APP_KEY} is not a key of the App ${clientId}: ${messageOf(error)}`);
  });
  // If the token does end, the request that needs it says so.
  setInterval(() => renew().catch(() => {}), RENEW_MS).unref();
}
