// Reading an issue: only its title and state, or all that was written on it.
import * as z from 'zod';
import { isWriter, peopleAmong } from '../rails/trust.ts';
import { aliasedReplySchema, readAccess } from './access.ts';
import { type GitHub, parseReply } from './client.ts';
import { ACTOR, actor, maybe } from './fields.ts';
import { list, readRest } from './pages.ts';

const issueSchema = z.object({
  title: z.string(),
  state: z.string(),
  milestone: z.object({ title: z.string() }).nullish(),
});
const replySchema = z.object({ repository: z.object({ issue: issueSchema.nullish() }) });

export async function readIssue(client: GitHub, number: number) {
  const fields = `issue(number: ${number}) { title state milestone { title } }`;
  // The number may be a pull request's or another tracker's, and the token may not read issues.
  const expected = ({ type }: { type?: string }) => type === 'NOT_FOUND' || type === 'FORBIDDEN';
  const { issue } = (await client.query(fields, replySchema, { expected })).repository;
  return issue
    ? { title: issue.title, closed: issue.state === 'CLOSED', milestone: issue.milestone?.title }
    : undefined;
}

const POST = `body author ${ACTOR}`;
const post = z.object({ body: z.string(), author: actor });
const comments = list('comments', POST, post);
const threadSchema = maybe(
  post.extend({ title: z.string(), url: z.string(), state: z.string(), comments: comments.schema }),
);

export type IssueThread = NonNullable<Awaited<ReturnType<typeof readIssueThread>>>;

/** An issue and its comments, each marked by whether a writer wrote it. Undefined when the number is no issue's. */
export async function readIssueThread(client: GitHub, number: number) {
  const here = [`issue(number: ${number})`];
  const fields = `viewerPermission ${here[0]} { title url state ${POST} ${comments.select()} }`;
  const reply = await client.query(fields, aliasedReplySchema, { expected: ({ type }) => type === 'NOT_FOUND' });
  const issue = parseReply(threadSchema, reply.repository.issue);
  if (!issue) return undefined;
  const said = (await readRest(client, here, comments, issue.comments)).nodes;
  const access = await readAccess(client, peopleAmong([issue, ...said].map(({ author }) => author)), reply);
  const marked = ({ author, body }: z.infer<typeof post>) => ({
    author,
    body,
    fromWriter: isWriter(author, access) === true,
  });
  const { title, url, state } = issue;
  return { number, title, url, isClosed: state === 'CLOSED', ...marked(issue), comments: said.map(marked) };
}
