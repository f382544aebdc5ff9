// What reviewers have asked of a pull request, and what yah has answered. The Action and the driver both read it from
// here. Each of yah's replies names the remarks that it answers, so GitHub holds that fact for every machine.
import * as z from 'zod';
import { commentJson } from '../map/escape.ts';
import { findMarkers, jsonOf } from '../map/markers.ts';
import type { Actor, Discussion, PullReview, Remark, Thread } from './pull-request.ts';
import { type Access, botLogin, isSameActor, isWriterOrActions } from './trust.ts';

export const BOT_ROUNDS = 3;
export const COMMAND = '/yah';
export const REPLY_OPENING = '<!-- yah:reply';
const STARTS_WITH_COMMAND = /^\s*\/yah(?![\w/-])/i;

export const OUTCOMES = ['fixed', 'declined', 'answered'] as const;
export type ReplyOutcome = (typeof OUTCOMES)[number];

const replySchema = z.object({
  /** The ids of the remarks that it answers. */
  to: z.array(z.string()),
  outcome: z.enum(OUTCOMES),
  /** The same in all replies that one slice wrote. */
  round: z.string(),
});
export type Reply = z.infer<typeof replySchema>;

/** One thread, review or comment, which gets one answer. */
export interface ReviewRequest {
  /** Oldest first, and never empty. */
  remarks: Remark[];
  thread?: Thread;
}

export interface ReviewRequests {
  /** Not answered yet. */
  open: ReviewRequest[];
  /** A person asked, yah changed nothing, and nobody has accepted that. */
  declined: ReviewRequest[];
  /** GitHub did not say if their authors may write. They hold a merge, and reach no model. */
  doubtful: Remark[];
  /** Review bots that yah has answered `BOT_ROUNDS` times, and that have commented again. */
  capped: Actor[];
}

export const printReply = (reply: Reply) => `${REPLY_OPENING} ${commentJson(reply)} -->`;

/**
 * yah posts with a person's token, so only a marker tells its words from theirs. A marker that is quoted is not one.
 */
export const isByYah = ({ body }: { body: string }) => findMarkers(body).length > 0;

const isCommand = ({ body }: Remark) => STARTS_WITH_COMMAND.test(body);
const replyMarkerOf = ({ body }: Remark) => findMarkers(body).find(({ name }) => name === 'reply');

export function remarksIn({ submitted, comments, threads }: Discussion): Remark[] {
  return [...submitted, ...comments, ...threads.flatMap(({ remarks }) => remarks)];
}

/** Undefined when GitHub has not said. */
export function isFromWriter({ author, canPush }: Remark, access: Access): boolean | undefined {
  return author && !author.bot && canPush !== undefined ? canPush : isWriterOrActions(author, access);
}

export function isFromReviewer({ author }: Remark, reviewers: string[]): boolean {
  return author?.bot === true && reviewers.map(botLogin).includes(botLogin(author.login));
}

/** Those whose access has to be looked up. For a review or a thread, GitHub tells it unasked. */
export function speakersIn({ comments, threads }: Discussion): (Actor | undefined)[] {
  return [...comments, ...threads.flatMap(({ remarks }) => remarks)]
    .filter((remark) => (remark.author?.bot ? replyMarkerOf(remark) : remark.canPush === undefined && counts(remark)))
    .map(({ author }) => author);
}

const counts = (comment: Remark) => isCommand(comment) || replyMarkerOf(comment) !== undefined;

/** yah's replies, oldest first. A stranger's imitation of one answers nothing. */
export function repliesIn({ comments, threads, submitted }: Discussion, access: Access): (Reply & { at: number })[] {
  const replies = [...comments, ...threads.flatMap(({ remarks }) => remarks)].flatMap((remark) => {
    const marker = replyMarkerOf(remark);
    if (!marker || !isFromWriter(remark, access)) return [];
    if (marker.payload !== '') {
      const reply = replySchema.safeParse(jsonOf(marker)).data;
      return reply ? { ...reply, at: remark.at } : [];
    }
    // The first release wrote one bare reply to all the reviews and threads before it.
    const before = [...submitted, ...threads.flatMap(({ remarks }) => remarks)].filter(({ at }) => at <= remark.at);
    return { to: before.map(({ id }) => id), outcome: 'answered' as const, round: remark.id, at: remark.at };
  });
  return replies.sort((a, b) => a.at - b.at);
}

export function requestsOf(pull: Discussion, reviewers: string[], access: Access): ReviewRequests {
  const replies = repliesIn(pull, access);
  const answers = new Map(replies.flatMap((reply) => reply.to.map((id) => [id, reply] as const)));
  const lastAnswerTo = (remarks: Remark[]) => replies.findLast(({ to }) => remarks.some(({ id }) => to.includes(id)));
  // GitHub lists reviews by when they were begun, and its times are whole seconds.
  const reviews = pull.submitted.toSorted((a, b) => a.at - b.at);
  const approvals = reviews.filter((review) => review.state === 'APPROVED' && isFromWriter(review, access));
  const isPersons = (remark: Remark) => remark.author?.bot === false;

  const isMeant = (review: PullReview, index: number) =>
    isCommand(review) ||
    (['COMMENTED', 'CHANGES_REQUESTED'].includes(review.state) &&
      !reviews
        .slice(index)
        .some(({ author, state }) => state === 'APPROVED' && author && isSameActor(review.author, author)));
  const everything: ReviewRequest[] = [
    ...reviews.filter(isMeant).map((review) => ({ remarks: [review] })),
    ...pull.threads.map((thread) => ({ thread, remarks: thread.remarks })),
    ...pull.comments.filter(isCommand).map((comment) => ({ remarks: [comment] })),
  ];
  const keep = (requests: ReviewRequest[], test: (remark: Remark, request: ReviewRequest) => boolean) =>
    requests
      .map((request) => ({ ...request, remarks: request.remarks.filter((remark) => test(remark, request)) }))
      .filter(({ remarks }) => remarks.length > 0);
  const said = keep(everything, (remark) => !remark.isHidden && remark.body.trim() !== '' && !isByYah(remark));

  // A reply does not unresolve a thread, so "that is not fixed" has to be heard in one that yah resolved.
  const unanswered = keep(
    said,
    (remark, { thread, remarks }) =>
      !answers.has(remark.id) &&
      (!thread?.isResolved || (isPersons(remark) && lastAnswerTo(remarks)?.outcome === 'fixed')),
  );
  const hasHadItsRounds = ({ author }: Remark) => {
    const its = said.flatMap(({ remarks }) => remarks).filter((remark) => author && isSameActor(remark.author, author));
    return new Set(its.flatMap(({ id }) => answers.get(id)?.round ?? [])).size >= BOT_ROUNDS;
  };
  const open = keep(unanswered, (remark) =>
    isPersons(remark)
      ? isFromWriter(remark, access) === true
      : isFromReviewer(remark, reviewers) && !hasHadItsRounds(remark),
  );
  const declined = keep(said, (remark, { thread, remarks }) => {
    const answer = lastAnswerTo(remarks);
    if (answer?.outcome !== 'declined' || !answer.to.includes(remark.id) || !isPersons(remark)) return false;
    return !thread?.isResolved && !approvals.some(({ at }) => at > answer.at);
  });
  const left = unanswered.flatMap(({ remarks }) => remarks);
  return {
    open,
    declined,
    doubtful: left.filter((remark) => isPersons(remark) && isFromWriter(remark, access) === undefined),
    capped: left.flatMap(
      (remark) => (isFromReviewer(remark, reviewers) && hasHadItsRounds(remark) && remark.author) || [],
    ),
  };
}
