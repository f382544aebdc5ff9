import * as z from 'zod';
import { WORKFLOW_FILE, workflowPath } from '../rails/names.ts';
import { type GitHub, literal } from './client.ts';
import { answerTo, GitHubError } from './errors.ts';
import { maybe } from './fields.ts';

/** Whether one of yah's workflows is on the default branch and enabled. */
export async function isActionInstalled(client: GitHub, file = WORKFLOW_FILE): Promise<boolean> {
  // GitHub also lists a workflow that has only ever run from another branch, so the file is looked for first.
  const { repository } = await client.query(
    `object(expression: ${literal(`HEAD:${workflowPath(file)}`)}) { oid }`,
    z.object({ repository: z.object({ object: maybe(z.object({})) }) }),
  );
  if (!repository.object) return false;
  const isActive = z.object({ state: z.string() }).transform(({ state }) => state === 'active');
  // A token that may not read Actions cannot tell, and it is safer to wait for the Action than to merge beside it.
  return client
    .rest('GET /repos/{owner}/{repo}/actions/workflows/{file}', { file }, isActive)
    .catch(answerTo({ 'not-found': false, forbidden: true }));
}

/** An Actions job's log, or undefined if it has expired or the token may not read it. */
export async function readJobLog(client: GitHub, jobId: number): Promise<string | undefined> {
  const text = z.union([z.string(), z.instanceof(ArrayBuffer).transform((bytes) => new TextDecoder().decode(bytes))]);
  return client
    .rest('GET /repos/{owner}/{repo}/actions/jobs/{jobId}/logs', { jobId }, text)
    .catch(answerTo({ 'not-found': undefined, forbidden: undefined }));
}

export async function dispatchWorkflow(client: GitHub, file: string, ref: string, inputs?: Record<string, string>) {
  const route = 'POST /repos/{owner}/{repo}/actions/workflows/{file}/dispatches';
  await client.rest(route, { file, ref, inputs }, z.unknown(), 'if-limited');
}

/** A run is `pending` while it waits for its concurrency group. */
export async function hasRuns(
  client: GitHub,
  file: string,
  status: 'pending' | 'queued' | 'in_progress',
): Promise<boolean> {
  const route = 'GET /repos/{owner}/{repo}/actions/workflows/{file}/runs';
  return (
    (await client.rest(route, { file, status, per_page: 1 }, z.object({ total_count: z.number() }))).total_count > 0
  );
}

/** Where workflows are dispatched. It is asked of GitHub, since a clone's idea of it is as old as the clone. */
export async function defaultBranchOf(client: GitHub): Promise<string> {
  const schema = z.object({ repository: z.object({ defaultBranchRef: maybe(z.object({ name: z.string() })) }) });
  return (await client.query('defaultBranchRef { name }', schema)).repository.defaultBranchRef?.name ?? 'main';
}

/** Asks the Action to look now. False if GitHub would not start it, as for a token that may not dispatch. */
export async function wakeAction(client: GitHub): Promise<boolean> {
  try {
    // With `attempt` set, it does not count as a person's request to retry a merge that GitHub denied.
    await dispatchWorkflow(client, WORKFLOW_FILE, await defaultBranchOf(client), { attempt: '1' });
    return true;
  } catch (error) {
    if (error instanceof GitHubError) return false;
    throw error;
  }
}
