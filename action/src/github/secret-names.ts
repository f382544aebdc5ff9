import * as z from 'zod';
import type { GitHub } from './client.ts';
import { type FailureKind, isFailure } from './errors.ts';

/** The repository's, the environment's and the organisation's. Undefined when the token may not list them. */
export async function readSecretNames(client: GitHub, environment: string): Promise<string[] | undefined> {
  const schema = z.object({ secrets: z.array(z.object({ name: z.string() })) });
  const list = async (path: string, ...meaningNone: FailureKind[]) => {
    try {
      return (await client.rest(`GET /repos/{owner}/{repo}/${path}`, { per_page: 100 }, schema)).secrets;
    } catch (error) {
      if (isFailure(error, ...meaningNone)) return [];
      if (isFailure(error, 'forbidden', 'not-found')) return undefined;
      throw error;
    }
  };
  const lists = await Promise.all([
    list('actions/secrets'),
    list(`environments/${environment}/secrets`, 'not-found'),
    list('actions/organization-secrets', 'not-found', 'rejected'),
  ]);
  return lists.every((each) => each !== undefined) ? lists.flat().map(({ name }) => name) : undefined;
}
