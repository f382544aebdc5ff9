// The issue that a branch is named for, as in `fix/142-lost-carts`, which has no pull request yet to link it.
import * as z from 'zod';
import type { GitHub } from '../../../action/src/github/client.ts';
import type { BranchIssue } from './pull-cache.ts';

const issueSchema = z.object({
  title: z.string(),
  state: z.string(),
  milestone: z.object({ title: z.string() }).nullish(),
});
const replySchema = z.object({ repository: z.object({ issue: issueSchema.nullish() }) });

export function issueNumberIn(branch: string): number | undefined {
  const [, spelt, leading] = branch.match(/(?:^|\/)(?:issue[-_]?(\d{1,7})(?![\d.])|([1-9]\d{0,6})[-_]\p{L})/iu) ?? [];
  return Number(spelt ?? leading) || undefined;
}

export async function readBranchIssue(client: GitHub, branch: string): Promise<BranchIssue | undefined> {
  const number = issueNumberIn(branch);
  if (!number) return undefined;
  const fields = `issue(number: ${number}) { title state milestone { title } }`;
  // The number may be a pull request's or another tracker's, and the token may not read issues.
  const expected = ({ type }: { type?: string }) => type === 'NOT_FOUND' || type === 'FORBIDDEN';
  const { issue } = (await client.query(fields, replySchema, { expected })).repository;
  if (!issue) return undefined;
  return { branch, number, title: issue.title, closed: issue.state === 'CLOSED', milestone: issue.milestone?.title };
}
