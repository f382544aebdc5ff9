import * as z from 'zod';
import type { GitHub } from './client.ts';
import { answerTo } from './errors.ts';

/** The repository's, the environment's and the organisation's. Undefined when the token may not list them. */
export async function readSecretNames(client: GitHub, environment?: string): Promise<string[] | undefined> {
  const schema = z.object({ secrets: z.array(z.object({ name: z.string() })) });
  const list = (path: string, meaningNone = {}) =>
    client
      .rest(`GET /repos/{owner}/{repo}/${path}`, { per_page: 100 }, schema)
      .then(({ secrets }) => secrets, answerTo({ forbidden: undefined, 'not-found': undefined, ...meaningNone }));
  const lists = await Promise.all([
    list('actions/secrets'),
    environment ? list(`environments/${environment}/secrets`, { 'not-found': [] }) : [],
    list('actions/organization-secrets', { 'not-found': [], rejected: [] }),
  ]);
  return lists.every((each) => each !== undefined) ? lists.flat().map(({ name }) => name) : undefined;
}

const keySchema = z.object({ key_id: z.string(), key: z.string() });

/** The key that the repository's secrets are sealed with. Only someone who may set them can read it. */
export const readSealingKey = (client: GitHub) =>
  client.rest('GET /repos/{owner}/{repo}/actions/secrets/public-key', {}, keySchema);

export async function putSecret(client: GitHub, name: string, sealed: string, keyId: string): Promise<void> {
  const secret = { name, encrypted_value: sealed, key_id: keyId };
  await client.rest('PUT /repos/{owner}/{repo}/actions/secrets/{name}', secret, z.unknown());
}

/**
 * False for a private repository on a free plan. No field says so, but the same plans lack code owners.
 * Enterprise Server has no plans, and always has environments.
 */
export async function hasEnvironments(client: GitHub): Promise<boolean> {
  if (client.enterprise) return true;
  const schema = z.object({ repository: z.object({ planFeatures: z.object({ codeowners: z.boolean() }) }) });
  return (await client.query('planFeatures { codeowners }', schema)).repository.planFeatures.codeowners;
}
