// The memo is what a run stores in the status comment for the next run. It can save a write or a fetch, and it never
// allows a merge.
import * as z from 'zod';
import { commentJson } from '../map/escape.ts';
import { findMarkers, jsonOf } from '../map/markers.ts';
import { isStatusComment } from '../map/status-comment.ts';
import { contentSchema } from './content.ts';
import type { Comment, PullRequest } from './pull-request.ts';
import { type Access, isWriterOrActions } from './trust.ts';

const memoSchema = z.object({
  /** The pull request had ended, and all that follows from that was done. */
  ended: z.boolean().optional(),
  /** GitHub denied this token the merge of this head. */
  refused: z.object({ head: z.string(), by: z.string(), reason: z.string() }).optional(),
  /** The needs for which the build workflow has been started. */
  built: z.array(z.string()).optional(),
  /** What git last found. A run asks git itself before it merges or pushes. */
  content: contentSchema.optional(),
});
export type Memo = z.infer<typeof memoSchema>;

export function printMemo(memo: Memo): string {
  return `<!-- yah:memo ${commentJson(memoSchema.parse(memo))} -->`;
}

/** Several gates ask for the memo, each time that they are run. */
const parsedMemos = new WeakMap<Comment, Memo | undefined>();

function memoIn(comment: Comment | undefined): Memo | undefined {
  if (comment && !parsedMemos.has(comment)) {
    const marker = findMarkers(comment.body).findLast(({ name }) => name === 'memo');
    parsedMemos.set(comment, marker && memoSchema.safeParse(jsonOf(marker)).data);
  }
  return comment && parsedMemos.get(comment);
}

/** Comments that look like yah's and that another token wrote. */
export function foreignStatusComments(pull: PullRequest): Comment[] {
  return pull.comments.filter((comment) => !comment.own && isStatusComment(comment.body) && memoIn(comment));
}

/** Oldest first. One that yah wrote with another token is taken over, unless it is a stranger's imitation. */
export function statusCommentsOf(pull: PullRequest, access: Access): Comment[] {
  const inherited = foreignStatusComments(pull).filter(({ author }) => isWriterOrActions(author, access));
  return pull.comments.filter(
    (comment) => (comment.own && isStatusComment(comment.body)) || inherited.includes(comment),
  );
}

export function memoOf(pull: PullRequest, access: Access): Memo {
  return memoIn(statusCommentsOf(pull, access)[0]) ?? {};
}
