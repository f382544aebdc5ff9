// The cheapest ways to tell whether anything has happened on some pull requests.
import * as z from 'zod';
import { type GitHub, parseReply } from './client.ts';
import { maybe, nodesOf } from './fields.ts';

/** The other fields are only compared with their last values. */
const activitySchema = z.looseObject({
  mergeStateStatus: z.string(),
  commits: nodesOf(z.object({ commit: z.object({ statusCheckRollup: maybe(z.object({ state: z.string() })) }) })),
});
// A reply in a thread is a review too. One that the token's owner is still writing is left out, or sending it would
// change no count.
const ACTIVITY = `state isDraft headRefOid baseRefName reviewDecision mergeStateStatus
  reviews(first: 1, states: [COMMENTED, CHANGES_REQUESTED, APPROVED]) { totalCount }
  comments(last: 30) { totalCount nodes { id lastEditedAt isMinimized } }
  reviewThreads(last: 100) { nodes { isResolved } } labels(first: 100) { nodes { name } }
  commits(last: 1) { nodes { commit { statusCheckRollup { state } } } }`;

export interface Activity {
  /** Changes with each remark, resolved thread, push, label, merge and result of the checks. */
  summary: string;
  /** Absent while GitHub is still working it out. */
  mergeState?: string;
  hasRunningChecks: boolean;
}

/** In one request. */
export async function readActivity(client: GitHub, numbers: number[]): Promise<Activity[]> {
  const fields = numbers.map((number) => `pull${number}: pullRequest(number: ${number}) { ${ACTIVITY} }`);
  const { repository } = await client.query(
    `${fields.join(' ')} defaultBranchRef { target { ... on Commit { oid statusCheckRollup { state } } } }`,
    z.object({ repository: z.record(z.string(), z.unknown()) }),
  );
  return numbers.map((number) => {
    const { mergeStateStatus, ...rest } = parseReply(activitySchema, repository[`pull${number}`]);
    const checks = rest.commits[0]?.commit.statusCheckRollup?.state;
    return {
      // A failure may be the trunk's, and be mended there.
      summary: JSON.stringify([rest, checks === 'FAILURE' && repository.defaultBranchRef]),
      mergeState: mergeStateStatus === 'UNKNOWN' ? undefined : mergeStateStatus,
      hasRunningChecks: checks === 'PENDING',
    };
  });
}

/** A tag that changes when the pull request does. While it is still `known`, GitHub does not count the request. */
export function readTag(client: GitHub, number: number, known?: string): Promise<string | undefined> {
  // As an issue, since the pull request's own form also changes with every push to the repository.
  return client.etag('GET /repos/{owner}/{repo}/issues/{number}', { number }, known);
}
