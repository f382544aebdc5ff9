// What reported on the last pull requests to merge into each trunk, which shows what outside CI there is.
import * as z from 'zod';
import type { MergedResults } from '../rails/pull-request.ts';
import { literal, parseReply } from './client.ts';
import { ACTOR, actor, nodesOf } from './fields.ts';
import { checkedCommitSchema, RESULTS, resultsOf } from './whole-pull.ts';

const LAST_MERGED = 'states: MERGED, first: 10, orderBy: { field: UPDATED_AT, direction: DESC }';

/** Fields of the repository, for a query that then goes to `lastMergedIn`. */
export function lastMergedFields(trunks: string[]): string {
  const field = (trunk: string, index: number) =>
    `lastMerged${index}: pullRequests(baseRefName: ${literal(trunk)}, ${LAST_MERGED}) {
      nodes { author ${ACTOR} commits(last: 1) { nodes { commit { ${RESULTS} } } } } }`;
  return trunks.map(field).join(' ');
}

const mergedSchema = nodesOf(z.object({ author: actor, commits: nodesOf(z.object({ commit: checkedCommitSchema })) }));

export function lastMergedIn(repository: Record<string, unknown>, trunks: string[]): MergedResults[] {
  return trunks.flatMap((name, index) =>
    parseReply(mergedSchema, repository[`lastMerged${index}`]).flatMap(({ author, commits }) =>
      commits.map(({ commit }) => ({ author, base: { name }, ...resultsOf(commit) })),
    ),
  );
}
