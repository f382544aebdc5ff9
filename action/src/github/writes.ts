import * as z from 'zod';
import type { CommitStatus } from '../rails/pull-request.ts';
import { type GitHub, literal, mutateOne, parseReply } from './client.ts';
import { COMMENT, commentSchema } from './discussion.ts';
import { isFailure } from './errors.ts';
import { nodesOf } from './fields.ts';

const ATTEMPTS = 3;
const MAX_DESCRIPTION = 140;

const handleSchema = z.object({ id: z.string(), number: z.number(), url: z.string() });
export type PullHandle = z.infer<typeof handleSchema>;

export interface NewPull {
  head: string;
  base: string;
  title: string;
  body: string;
  draft?: boolean;
}

/** Opens a pull request, or gives the one that is already open from that head to that base. */
export function openPull(client: GitHub, { head, base, title, body, draft = false }: NewPull): Promise<PullHandle> {
  const filter = `headRefName: ${literal(head)}, baseRefName: ${literal(base)}, states: OPEN, first: 100`;
  const pullRequests = nodesOf(handleSchema.extend({ isCrossRepository: z.boolean() }));
  return writeOnce(client, async () => {
    const { repository } = await client.query(
      `id pullRequests(${filter}) { nodes { id number url isCrossRepository } }`,
      z.object({ repository: z.object({ id: z.string(), pullRequests }) }),
    );
    const open = repository.pullRequests.find((pull) => !pull.isCrossRepository);
    if (open) return handleSchema.parse(open);
    const input = { repositoryId: repository.id, headRefName: head, baseRefName: base, title, body, draft };
    const mutation = { name: 'createPullRequest', input, select: 'pullRequest { id number url }' };
    return parseReply(z.object({ pullRequest: handleSchema }), await mutateOne(client, mutation, 'if-limited'))
      .pullRequest;
  });
}

export async function editPull(
  client: GitHub,
  pull: { id: string },
  { title, body, base }: { title?: string; body?: string; base?: string },
): Promise<void> {
  const input = { pullRequestId: pull.id, title, body, baseRefName: base };
  await mutateOne(client, { name: 'updatePullRequest', input }, 'always');
}

export async function closePull(client: GitHub, pull: { id: string }): Promise<void> {
  await mutateOne(client, { name: 'closePullRequest', input: { pullRequestId: pull.id } }, 'if-limited');
}

export async function markReady(client: GitHub, pull: { id: string }): Promise<void> {
  await mutateOne(client, { name: 'markPullRequestReadyForReview', input: { pullRequestId: pull.id } }, 'always');
}

export async function removeLabel(client: GitHub, pull: { id: string }, name: string): Promise<void> {
  const { repository } = await client.query(
    `label(name: ${literal(name)}) { id }`,
    z.object({ repository: z.object({ label: z.object({ id: z.string() }) }) }),
  );
  const input = { labelableId: pull.id, labelIds: [repository.label.id] };
  await mutateOne(client, { name: 'removeLabelsFromLabelable', input }, 'always');
}

/** The description is cut to what GitHub takes, which includes no emoji. */
export async function postStatus(
  client: GitHub,
  sha: string,
  { context, state, description, url }: Omit<CommitStatus, 'creator' | 'createdAt'>,
): Promise<void> {
  const short = description.replace(/[\u{10000}-\u{10ffff}]/gu, '').slice(0, MAX_DESCRIPTION);
  const status = { sha, context, state, description: short, target_url: url };
  await client.rest('POST /repos/{owner}/{repo}/statuses/{sha}', status, z.unknown());
}

export function addComment(client: GitHub, pull: { id: string; number: number }, body: string): Promise<void> {
  const schema = z.object({ repository: z.object({ pullRequest: z.object({ comments: nodesOf(commentSchema) }) }) });
  return writeOnce(client, async (mayHaveWritten) => {
    if (mayHaveWritten) {
      const fields = `pullRequest(number: ${pull.number}) { comments(last: 20) { nodes { ${COMMENT} } } }`;
      const { comments } = (await client.query(fields, schema)).repository.pullRequest;
      if (comments.some((comment) => comment.own && comment.body.trim() === body.trim())) return;
    }
    await mutateOne(client, { name: 'addComment', input: { subjectId: pull.id, body } }, 'if-limited');
  });
}

/** A write whose reply was lost may have taken effect, so each further attempt has to look before it writes. */
async function writeOnce<T>(client: GitHub, attempt: (mayHaveWritten: boolean) => Promise<T>): Promise<T> {
  for (let count = 1; ; count++) {
    try {
      return await attempt(count > 1);
    } catch (error) {
      if (!isFailure(error, 'unavailable') || count === ATTEMPTS) throw error;
      await client.pause(count);
    }
  }
}
