import * as z from 'zod';
import { type PhaseRecord, readRecord } from '../map/record.ts';
import type { PullRequest } from '../rails/pull-request.ts';
import { trustAmong } from './access.ts';
import type { GitHub } from './client.ts';
import { ACTOR, actor, nodesOf } from './fields.ts';

type DescribedPull = Pick<PullRequest, 'number' | 'body' | 'author' | 'fork'>;

/** The phase records that count: anyone may open a pull request, even from a branch of this repository. */
export async function recordsOfWriters<Pull extends DescribedPull>(
  client: GitHub,
  pulls: Pull[],
): Promise<{ pull: Pull; record: PhaseRecord }[]> {
  const recorded = pulls.flatMap((pull) => {
    const { record } = readRecord(pull.body);
    return record && !pull.fork ? { pull, record } : [];
  });
  const isTrusted = await trustAmong(
    client,
    recorded.map(({ pull }) => pull.author),
  );
  return recorded.filter(({ pull }) => isTrusted(pull.author));
}

/** The 100 that changed last. */
export async function readOpenDescriptions(client: GitHub): Promise<DescribedPull[]> {
  const pull = z.object({ number: z.number(), body: z.string(), fork: z.boolean(), author: actor });
  const filter = 'states: OPEN, first: 100, orderBy: { field: UPDATED_AT, direction: DESC }';
  const { repository } = await client.query(
    `pullRequests(${filter}) { nodes { number body fork: isCrossRepository author ${ACTOR} } }`,
    z.object({ repository: z.object({ pullRequests: nodesOf(pull) }) }),
  );
  return repository.pullRequests;
}
