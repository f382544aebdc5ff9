// The writes that carry out steps. None is ever sent twice: after a failure the caller reads and decides again.
import * as z from 'zod';
import { descriptionOf } from '../description/commit-message.ts';
import type { Comment } from '../rails/pull-request.ts';
import type { RepositoryFacts } from '../rails/rules.ts';
import type { InspectedPull } from '../rails/snapshot.ts';
import type { PullStep } from '../rails/steps.ts';
import { type GitHub, type Mutation, parseReply } from './client.ts';
import { COMMENT, commentSchema } from './discussion.ts';
import { GitHubError, isFailure } from './errors.ts';
import { commitId, maybe, nodesOf } from './fields.ts';
import { dispatchWorkflow } from './workflows.ts';
import { postStatus } from './writes.ts';

const NO_COMMIT = '0'.repeat(40);
const POLL_SECONDS = [1, 1, 2, 4, 8, 15];

/** GitHub cannot be told which base a merge expects, so the outcome names the branch that it went into. */
export type StepOutcome = { mergeSha?: string; into?: string } | GitHubError;

/** Takes steps of one kind, in one request where GitHub allows. Gives each its outcome. */
export async function applySteps(
  client: GitHub,
  steps: PullStep[],
  repository: RepositoryFacts,
): Promise<StepOutcome[]> {
  const [first] = steps;
  if (first?.kind === 'dispatch') {
    await dispatchWorkflow(client, first.workflow, first.pull.base.name);
    return [{}];
  }
  if (first?.kind === 'carry') {
    for (const status of first.statuses) await postStatus(client, first.pull.head.sha, status);
    return [{}];
  }
  if (first?.kind === 'link') {
    const { pull, parent, stack } = first;
    const route = `POST /repos/{owner}/{repo}/stacks${stack === undefined ? '' : `/${stack}/add`}`;
    const members = stack === undefined ? [parent, pull.number] : [pull.number];
    await client.rest(route, { pull_requests: members }, z.unknown(), 'never');
    return [{}];
  }
  if (first?.pull.nativeStack && (first.kind === 'merge' || first.kind === 'enqueue')) {
    return [await mergeStackMember(client, first.pull, first.kind === 'merge' ? first.method : undefined)];
  }
  const payloads = await mutateInGroups(
    client,
    steps.map((step) => mutationsOf(step, repository)),
  );
  const merged = z.object({ pullRequest: z.object({ mergeCommit: maybe(commitId), baseRefName: z.string() }) });
  return payloads.map((results) => {
    const failure = results.find((result) => result instanceof GitHubError);
    const pull = merged.safeParse(results[0]).data?.pullRequest;
    return failure ?? { mergeSha: pull?.mergeCommit, into: pull?.baseRefName };
  });
}

function mutationsOf(step: PullStep, { id: repositoryId }: RepositoryFacts): Mutation[] {
  const { id: pullRequestId, head, base } = step.pull;
  switch (step.kind) {
    case 'merge': {
      const input = {
        pullRequestId,
        expectedHeadOid: head.sha,
        mergeMethod: step.method.toUpperCase(),
        ...messageOf(step.pull, step.method),
      };
      return [{ name: 'mergePullRequest', input, select: 'pullRequest { baseRefName mergeCommit { oid } }' }];
    }
    case 'enqueue':
      return [{ name: 'enqueuePullRequest', input: { pullRequestId, expectedHeadOid: head.sha } }];
    case 'dequeue':
      return [{ name: 'dequeuePullRequest', input: { id: pullRequestId } }];
    case 'retarget': {
      // Asking for `mergeable` starts GitHub on working it out for the new base.
      const input = { pullRequestId, baseRefName: step.to };
      return [{ name: 'updatePullRequest', input, select: 'pullRequest { mergeable }' }];
    }
    case 'restore': {
      // A closed pull request can neither change its base nor reopen without it.
      const branch = { name: 'createRef', input: { repositoryId, name: `refs/heads/${base.name}`, oid: step.baseSha } };
      return [...(base.tip ? [] : [branch]), { name: 'reopenPullRequest', input: { pullRequestId } }];
    }
    case 'delete': {
      // Unlike deleteRef, this fails if someone has pushed since the merge.
      const update = { name: `refs/heads/${head.name}`, beforeOid: head.sha, afterOid: NO_COMMIT, force: true };
      return [{ name: 'updateRefs', input: { repositoryId, refUpdates: [update] } }];
    }
    default:
      return [];
  }
}

/** GitHub's own message for a squash would list the parent's commits too, or copy the map and the record. */
function messageOf({ title, number, body }: InspectedPull, method?: string) {
  return method === 'squash' ? { commitHeadline: `${title} (#${number})`, commitBody: descriptionOf(body) } : undefined;
}

async function mutateInGroups(client: GitHub, groups: Mutation[][]): Promise<unknown[][]> {
  const results = await client.mutate(groups.flat(), 'never');
  return groups.map((group) => results.splice(0, group.length));
}

const asyncMergeSchema = z.object({
  status: z.string(),
  details: maybe(z.object({ uuid: maybe(z.string()), message: maybe(z.string()), sha: maybe(z.string()) })),
});

/** The members of GitHub's own stacks take no other call. Its "accepted" is not yet a merge. */
async function mergeStackMember(client: GitHub, pull: InspectedPull, method?: string): Promise<StepOutcome> {
  const { number, head } = pull;
  const { commitHeadline, commitBody } = messageOf(pull, method) ?? {};
  const route = '/repos/{owner}/{repo}/pulls/{number}/merge-async';
  const request = {
    number,
    sha: head.sha,
    merge_method: method,
    commit_title: commitHeadline,
    commit_message: commitBody,
  };
  let reply = await client.rest(`PUT ${route}`, request, asyncMergeSchema, 'never');
  const uuid = reply.details?.uuid;
  for (const seconds of POLL_SECONDS) {
    if (reply.status !== 'pending' || !uuid) break;
    await client.pause(seconds);
    reply = await client.rest(`GET ${route}/{uuid}`, { number, uuid }, asyncMergeSchema);
  }
  if (reply.status === (method ? 'merged' : 'enqueued')) return { mergeSha: reply.details?.sha };
  if (reply.status === 'failed') return new GitHubError('rejected', reply.details?.message ?? 'It gave no reason.');
  return new GitHubError('unavailable', `The merge is still ${reply.status}.`);
}

/** The edits that bring one pull request's map and status comment up to date. */
export interface Drawing {
  pull: InspectedPull;
  body?: string;
  /** A comment without an id is a new one. */
  comment?: { id?: string; body: string };
  duplicates: string[];
}

const addedSchema = z.object({ subject: maybe(z.object({ comments: nodesOf(commentSchema) })) });

/** Where a comment was added, gives the last comments: another run may have added one at the same moment. */
export async function applyDrawings(client: GitHub, drawings: Drawing[]): Promise<(Comment[] | GitHubError)[]> {
  const payloads = await mutateInGroups(client, drawings.map(mutationsOfDrawing));
  return payloads.map((results, index) => {
    const { comment, duplicates = [] } = drawings[index] ?? {};
    // Deletions come last, and a duplicate that another run has deleted first is as good as deleted.
    const isSpared = (result: unknown, at: number) =>
      at >= results.length - duplicates.length && isFailure(result, 'not-found');
    const failure = results
      .filter((result, at) => !isSpared(result, at))
      .find((result) => result instanceof GitHubError);
    return failure ?? (comment && !comment.id ? (parseReply(addedSchema, results[0]).subject?.comments ?? []) : []);
  });
}

function mutationsOfDrawing({ pull, body, comment, duplicates }: Drawing): Mutation[] {
  const mutations: Mutation[] = [];
  if (comment?.id) mutations.push({ name: 'updateIssueComment', input: comment });
  else if (comment) {
    const select = `subject { ... on PullRequest { comments(last: 10) { nodes { ${COMMENT} } } } }`;
    mutations.push({ name: 'addComment', input: { subjectId: pull.id, body: comment.body }, select });
  }
  if (body !== undefined) mutations.push({ name: 'updatePullRequest', input: { pullRequestId: pull.id, body } });
  return [...mutations, ...duplicates.map((id) => ({ name: 'deleteIssueComment', input: { id } }))];
}
