import * as z from 'zod';
import type { Remark } from '../rails/pull-request.ts';
import { isWriter, peopleAmong } from '../rails/trust.ts';
import { aliasedReplySchema, readAccess } from './access.ts';
import { type GitHub, parseReply } from './client.ts';
import { comments } from './discussion.ts';
import { inPull, readRest } from './pages.ts';

export interface MarkedComment extends Remark {
  /** A person with write access wrote it. False for bots, and whenever GitHub would not say. */
  fromWriter: boolean;
}

/** A pull request's comments as they are now, oldest first. */
export async function readComments(client: GitHub, number: number): Promise<MarkedComment[]> {
  const here = inPull(number);
  const reply = await client.query(`viewerPermission ${here[0]} { ${comments.select()} }`, aliasedReplySchema);
  const first = parseReply(z.object({ comments: comments.schema }), reply.repository.pullRequest);
  const { nodes } = await readRest(client, here, comments, first.comments);
  const access = await readAccess(client, peopleAmong(nodes.map(({ author }) => author)), reply);
  return nodes.map((comment) => ({ ...comment, fromWriter: isWriter(comment.author, access) === true }));
}
