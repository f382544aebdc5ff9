// Prepares a runner for yah, and refuses one that lacks a token.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readAccess, readViewer } from '../../../../action/src/github/access.ts';
import { createInstallationToken, findInstallation } from '../../../../action/src/github/apps.ts';
import type { GitHub } from '../../../../action/src/github/client.ts';
import { isFailure } from '../../../../action/src/github/errors.ts';
import { type Config, configPath, parseConfig } from '../../base/config/config.ts';
import { dataPath } from '../../base/config/data-folder.ts';
import { messageOf, Refusal } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { asRecord, parseJson } from '../../base/files/json.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { gitLine } from '../../base/git/git.ts';
import { clientFor, clientOfApp } from '../../base/github/client.ts';
import { MODEL_SECRETS } from '../../base/secrets/names.ts';
import { openProject, type Project } from '../../stack/project.ts';
import { APP_KEY, BUILD_TOKEN, ENVIRONMENT, RUNNER_HOURS } from './names.ts';

export type HostedProject = Project & { github: GitHub; trunk: string };

/** What a step hands back. `result` becomes its output, as JSON. */
export interface StepOutput {
  lines: string[];
  result?: unknown;
  failed?: boolean;
}

/** The token stays in the environment, so it is never on the runner's disk. */
const CREDENTIAL_HELPER = '!f() { echo username=x-access-token; echo "password=$GH_TOKEN"; }; f';

/** Points yah and `claude` at a folder that ends with the job, and writes the settings there. */
export function settleOnRunner(settings: string): Config {
  const { env } = process;
  if (env.GITHUB_ACTIONS !== 'true' || !env.RUNNER_TEMP || env.YAH_RUN) {
    throw new Refusal('This is a step of the workflows that `yah init --judge --build` writes, and runs only there.');
  }
  env.CLAUDE_CONFIG_DIR = join(env.RUNNER_TEMP, 'yah');
  // A secret that is not set arrives as an empty text, and `claude` would prefer the key to a subscription.
  for (const name of MODEL_SECRETS) if (!env[name]) delete env[name];
  const tier = env.ANTHROPIC_API_KEY && !env.CLAUDE_CODE_OAUTH_TOKEN ? { tier: 'api' } : {};

  const given = asRecord(parseJson(settings.trim() || '{}'));
  if (!given) throw new Refusal('The `config` input is not a JSON object.');
  const all = { ...tier, run_total_hours: RUNNER_HOURS, ...given };
  const { config, problems } = parseConfig(all);
  if (problems.length > 0)
    throw new Refusal(`The \`config\` input: ${problems.map(({ message }) => message).join('; ')}`);
  writeCache(configPath(), all);
  return config;
}

/** `claude` passes a key on to the model's commands, to hooks and to MCP servers. It starts them through this script. */
export function hideModelSecretsFromCommands(): void {
  process.env.CLAUDE_CODE_SHELL_PREFIX = dataPath('without-secrets.sh');
  const script = `#!/bin/sh\nunset ${MODEL_SECRETS.join(' ')}\nexec bash -c "$1"\n`;
  writeFileSync(process.env.CLAUDE_CODE_SHELL_PREFIX, script, { mode: 0o700 });
}

export function requireModel(): void {
  if (MODEL_SECRETS.some((name) => process.env[name])) return;
  throw new Refusal(
    `No secret pays for the model. Add ${MODEL_SECRETS.join(' or ')} to the secrets of the environment ${ENVIRONMENT}.`,
  );
}

function runnerRepository() {
  const { GITHUB_API_URL: apiUrl, GITHUB_REPOSITORY = '' } = process.env;
  const [owner, repo] = GITHUB_REPOSITORY.split('/');
  if (!apiUrl || !owner || !repo) throw new Refusal('The runner did not set GITHUB_API_URL and GITHUB_REPOSITORY.');
  return { apiUrl, owner, repo };
}

/** For the steps that have no checkout. */
export function connectRunner(): GitHub {
  const token = process.env.GH_TOKEN;
  if (!token) throw new Refusal('The `token` input is empty.');
  return clientFor({ ...runnerRepository(), token });
}

/** The whole history of the default branch, with git able to reach origin. */
export async function openTrunk(checkout: Checkout, signal?: AbortSignal): Promise<HostedProject> {
  const github = connectRunner();
  const { root } = checkout;
  if ((await gitLine(root, ['rev-parse', '--is-shallow-repository'])) === 'true') {
    throw new Refusal('The checkout is shallow. Give actions/checkout `fetch-depth: 0`.');
  }
  await gitLine(root, ['config', `credential.${process.env.GITHUB_SERVER_URL}.helper`, CREDENTIAL_HELPER]);
  const project = await openProject(checkout, signal);
  const { trunk } = project;
  if (!trunk || currentBranch(checkout) !== trunk) {
    throw new Refusal(`This workflow runs only from the default branch, ${trunk ?? 'which git cannot name'}.`);
  }
  return { ...project, github, trunk };
}

/** Answers with the token's login. An App's token ends within the hour, so it will do only if yah can renew it. */
export async function requirePersonsToken(): Promise<string> {
  const lacking = (fault: string) =>
    new Refusal(
      `${fault} Building needs the secret ${BUILD_TOKEN}: a personal access token of someone with write access, with ` +
        'the `repo` scope, or the App that `yah init --app` sets up. GITHUB_TOKEN will not do, because its pushes and pull requests start no CI.',
    );
  if (!process.env.GH_TOKEN) throw lacking('There is no token.');
  const github = connectRunner();
  const reply = await readViewer(github).catch((error: unknown) => {
    throw isFailure(error, 'unauthorized', 'forbidden', 'not-found') ? lacking('GitHub refuses the token.') : error;
  });
  const { login } = reply.viewer;
  if (process.env.YAH_APP_CLIENT_ID || (await readAccess(github, [], reply)).get(login)) return login;
  throw lacking(`The token is that of ${login}, who is not a person with write access.`);
}

/** An App's token ends within the hour, and a runner works for five. This is often enough that several renewals in a row may fail. */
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
