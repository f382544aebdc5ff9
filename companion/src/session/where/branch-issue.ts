// The issue that a branch is named for, as in `fix/142-lost-carts`, which has no pull request yet to link it.
import type { GitHub } from '../../../../action/src/github/client.ts';
import { readIssue } from '../../../../action/src/github/issue.ts';
import type { BranchIssue } from './pull-cache.ts';

export function issueNumberIn(branch: string): number | undefined {
  const [, spelt, leading] = branch.match(/(?:^|\/)(?:issue[-_]?(\d{1,7})(?![\d.])|([1-9]\d{0,6})[-_]\p{L})/iu) ?? [];
  return Number(spelt ?? leading) || undefined;
}

export async function readBranchIssue(client: GitHub, branch: string): Promise<BranchIssue | undefined> {
  const number = issueNumberIn(branch);
  if (!number) return undefined;
  const issue = await readIssue(client, number);
  return issue && { branch, number, ...issue };
}
