import * as z from 'zod';
import type { GitHub } from './client.ts';
import { actor, maybe } from './fields.ts';

const PAGE = 100;
const pageSchema = z.array(z.object({ context: z.string(), description: maybe(z.string()), creator: actor }));

/** Every status that a commit was ever given, oldest first. GraphQL shows only each context's newest. */
export async function readStatusHistory(client: GitHub, commit: string) {
  const route = 'GET /repos/{owner}/{repo}/commits/{commit}/statuses';
  const statuses: z.infer<typeof pageSchema> = [];
  for (let page = 1; statuses.length === (page - 1) * PAGE; page++) {
    statuses.push(...(await client.rest(route, { commit, page, per_page: PAGE }, pageSchema)));
  }
  return statuses.reverse();
}
