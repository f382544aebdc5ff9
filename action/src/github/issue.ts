import * as z from 'zod';
import type { GitHub } from './client.ts';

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
