import * as z from 'zod';
import type { Actor } from '../rails/pull-request.ts';
import { isWriter, peopleAmong } from '../rails/trust.ts';
import { aliasedReplySchema, readAccess } from './access.ts';
import { type GitHub, parseReply } from './client.ts';
import { ACTOR, actor, commitId, maybe, nodesOf, time } from './fields.ts';
import { inPull, list, readRest } from './pages.ts';

export interface Remark {
  author?: Actor;
  /** A person with write access wrote it. False for bots, and whenever GitHub would not say. */
  fromWriter: boolean;
  body: string;
  url: string;
  /** Epoch milliseconds. */
  createdAt: number;
}

export interface Feedback {
  comments: Remark[];
  /** Submitted reviews, oldest first. `state` is GitHub's, such as `CHANGES_REQUESTED`. */
  reviews: (Remark & { state: string; sha?: string })[];
  /** Unresolved threads. Anyone may reply in one, so each of its comments has its own mark. */
  threads: { path: string; line?: number; outdated: boolean; fromWriter: boolean; comments: Remark[] }[];
}

const REMARK = `body url createdAt author ${ACTOR}`;
const remark = z.object({ body: z.string(), url: z.string(), createdAt: time, author: actor });

const comments = list('comments', REMARK, remark);
const reviews = list(
  'reviews',
  `${REMARK} state commit { oid }`,
  remark.extend({ state: z.string(), commit: maybe(commitId) }),
);
const threads = list(
  'reviewThreads',
  `isResolved isOutdated path line comments(first: 100) { nodes { ${REMARK} } }`,
  z.object({
    isResolved: z.boolean(),
    isOutdated: z.boolean(),
    path: z.string(),
    line: maybe(z.number()),
    comments: nodesOf(remark),
  }),
);
const firstPages = z.object({ comments: comments.schema, reviews: reviews.schema, reviewThreads: threads.schema });

export async function readFeedback(client: GitHub, number: number): Promise<Feedback> {
  const here = inPull(number);
  const fields = `viewerPermission ${here[0]} { ${comments.select()} ${reviews.select()} ${threads.select()} }`;
  const reply = await client.query(fields, aliasedReplySchema);
  const first = parseReply(firstPages, reply.repository.pullRequest);
  const said = (await readRest(client, here, comments, first.comments)).nodes;
  const reviewed = (await readRest(client, here, reviews, first.reviews)).nodes;
  const open = (await readRest(client, here, threads, first.reviewThreads)).nodes.filter(
    (thread) => !thread.isResolved,
  );

  const everything = [...said, ...reviewed, ...open.flatMap((thread) => thread.comments)];
  const access = await readAccess(client, peopleAmong(everything.map(({ author }) => author)), reply);
  const marked = <T extends { author?: Actor }>(item: T) => ({
    ...item,
    fromWriter: isWriter(item.author, access) === true,
  });
  return {
    comments: said.map(marked),
    reviews: reviewed
      .filter(({ state }) => state !== 'PENDING')
      .map(({ commit, ...review }) => marked({ ...review, sha: commit })),
    threads: open.map(({ path, line, isOutdated, comments: remarks }) => {
      const replies = remarks.map(marked);
      return { path, line, outdated: isOutdated, fromWriter: replies[0]?.fromWriter === true, comments: replies };
    }),
  };
}
