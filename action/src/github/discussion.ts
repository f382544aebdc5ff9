// The comments, reviews and threads of a pull request: how each is read, and how one is answered.
import * as z from 'zod';
import type { Comment, PullReview, Remark, Thread } from '../rails/pull-request.ts';
import { type GitHub, ifKnown, mutateOne } from './client.ts';
import { ACTOR, actor, commitId, maybe, nodesOf, time } from './fields.ts';
import { list } from './pages.ts';

/** GitHub charges for what a page could hold, and most pull requests have few of these. */
const FIRST_THREADS = 15;
const FIRST_REVIEWS = 50;
const LAST_OF_A_THREAD = 30;

const SAID = `id body url createdAt author ${ACTOR}`;
const saidSchema = z.object({
  id: z.string(),
  body: z.string(),
  url: z.string(),
  createdAt: time,
  author: actor,
  isMinimized: z.boolean().default(false),
});

function remarkOf({ id, body, url, createdAt, author, isMinimized }: z.infer<typeof saidSchema>): Remark {
  return { id, body, url, author, at: createdAt, isHidden: isMinimized };
}

export const COMMENT = `${SAID} isMinimized viewerDidAuthor`;
export const commentSchema = saidSchema
  .extend({ viewerDidAuthor: z.boolean() })
  .transform((raw): Comment => ({ ...remarkOf(raw), own: raw.viewerDidAuthor }));
export const comments = list('comments', COMMENT, commentSchema);

export const submitted = list<PullReview>(
  'reviews',
  `${SAID} ${ifKnown('isMinimized')} state submittedAt authorCanPushToRepository`,
  saidSchema
    .extend({ state: z.string(), submittedAt: maybe(time), authorCanPushToRepository: z.boolean() })
    .transform((raw) => ({
      ...remarkOf(raw),
      at: raw.submittedAt ?? raw.createdAt,
      state: raw.state,
      canPush: raw.authorCanPushToRepository,
    })),
  'states: [COMMENTED, CHANGES_REQUESTED, APPROVED]',
);

const inlineSchema = saidSchema.extend({
  originalCommit: maybe(commitId),
  pullRequestReview: maybe(z.object({ state: z.string(), authorCanPushToRepository: z.boolean() })),
});
const line = maybe(z.number());

export const threads = list<Thread>(
  'reviewThreads',
  `id isResolved isOutdated path diffSide line startLine originalLine originalStartLine
  comments(last: ${LAST_OF_A_THREAD}) { nodes {
    ${SAID} isMinimized originalCommit { oid } pullRequestReview { state authorCanPushToRepository } } }`,
  z
    .object({
      id: z.string(),
      isResolved: z.boolean(),
      isOutdated: z.boolean(),
      path: z.string(),
      diffSide: z.string(),
      line,
      startLine: line,
      originalLine: line,
      originalStartLine: line,
      comments: nodesOf(inlineSchema),
    })
    .transform(({ id, isResolved, isOutdated, path, ...raw }) => {
      const [first, last] = isOutdated ? [raw.originalStartLine, raw.originalLine] : [raw.startLine, raw.line];
      // GitHub shows people the review that they are still writing, and yah may be using their token.
      const sent = raw.comments.filter(({ pullRequestReview }) => pullRequestReview?.state !== 'PENDING');
      return {
        id,
        isResolved,
        isOutdated,
        path,
        lines: last === undefined ? undefined : { first: first ?? last, last, areRemoved: raw.diffSide === 'LEFT' },
        startedOn: raw.comments[0]?.originalCommit,
        remarks: sent.map((each) => ({
          ...remarkOf(each),
          canPush: each.pullRequestReview?.authorCanPushToRepository,
        })),
      };
    }),
);

export const DISCUSSION = `${comments.select()} ${submitted.select(undefined, FIRST_REVIEWS)}
  ${threads.select(undefined, FIRST_THREADS)}`;

/** Never sent twice: after a failure the caller reads again, and sees whether the reply is there. */
export async function replyInThread(client: GitHub, thread: { id: string }, body: string): Promise<void> {
  const input = { pullRequestReviewThreadId: thread.id, body };
  await mutateOne(client, { name: 'addPullRequestReviewThreadReply', input }, 'if-limited');
}

export async function resolveThread(client: GitHub, thread: { id: string }): Promise<void> {
  await mutateOne(client, { name: 'resolveReviewThread', input: { threadId: thread.id } }, 'always');
}

export async function askForReview(client: GitHub, { number }: { number: number }, reviewers: string[]): Promise<void> {
  await client.rest(
    'POST /repos/{owner}/{repo}/pulls/{number}/requested_reviewers',
    { number, reviewers },
    z.unknown(),
  );
}
