// What GitHub knows of a failed check besides its log: how it does on the trunk, and whether it has been run again.
import * as z from 'zod';
import { rollup } from './check-lists.ts';
import { type GitHub, literal } from './client.ts';
import { isFailure } from './errors.ts';
import { maybe, nodesOf } from './fields.ts';

const COMMITS_READ = 10;

export interface PastCheckResult {
  commit: string;
  name: string;
  hasFailed: boolean;
}

/** The checks that passed or failed on a commit and on the few before it, newest first. */
export async function readRecentResults(client: GitHub, tip: string): Promise<PastCheckResult[]> {
  const commit = z.object({ oid: z.string(), statusCheckRollup: maybe(z.object({ contexts: rollup.schema })) });
  const { repository } = await client.query(
    `object(oid: ${literal(tip)}) { ... on Commit {
      history(first: ${COMMITS_READ}) { nodes { oid statusCheckRollup { ${rollup.select()} } } } } }`,
    z.object({ repository: z.object({ object: maybe(z.object({ history: nodesOf(commit) })) }) }),
  );
  return (repository.object?.history ?? []).flatMap(({ oid, statusCheckRollup }) => {
    const checks = (statusCheckRollup?.contexts.nodes ?? []).map((check) =>
      'context' in check ? { id: 0, name: check.context, outcome: check.state } : check,
    );
    return checks
      .filter(({ outcome }) => ['passed', 'success', 'failed', 'failure', 'error'].includes(outcome))
      .sort((a, b) => b.id - a.id)
      .map(({ name, outcome }) => ({ commit: oid, name, hasFailed: outcome !== 'passed' && outcome !== 'success' }));
  });
}

/**
 * Runs the failed jobs of these jobs' workflow runs again. False if one has had its second try, or the token may not.
 */
export async function rerunOnce(client: GitHub, jobIds: number[]): Promise<boolean> {
  const jobSchema = z.object({ run_id: z.number(), run_attempt: z.number() });
  try {
    const jobs = await Promise.all(
      jobIds.map((jobId) => client.rest('GET /repos/{owner}/{repo}/actions/jobs/{jobId}', { jobId }, jobSchema)),
    );
    if (jobs.some(({ run_attempt }) => run_attempt > 1)) return false;
    const route = 'POST /repos/{owner}/{repo}/actions/runs/{runId}/rerun-failed-jobs';
    for (const runId of new Set(jobs.map(({ run_id }) => run_id)))
      await client.rest(route, { runId }, z.unknown(), 'if-limited');
    return true;
  } catch (error) {
    if (isFailure(error, 'not-found', 'forbidden', 'rejected')) return false;
    throw error;
  }
}
