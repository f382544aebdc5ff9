// What revisions of a plan have recorded about its branches. Once phases have moved, git cannot say which one owns a commit,
// so each revision writes that down first.
import * as z from 'zod';
import { Refusal } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { withLock } from '../base/files/lock.ts';
import { readIfPresent, readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';

const workSchema = z.object({
  /** The old branch's last commit, and the commits that it stood on. */
  head: z.string(),
  bases: z.array(z.string()),
  /** Oldest first, without merges. */
  commits: z.array(z.string()),
});

const recordSchema = z.object({
  branch: z.string(),
  /** Every title that its plan has had. */
  plans: z.array(z.string()),
  pr: z.number().optional(),
  /** The commits that were made for this branch, and not for one below it. */
  commits: z.array(z.string()),
  isDropped: z.boolean().optional(),
  /** Its phase was closed, and a revision then asked something else of it. */
  isReopened: z.boolean().optional(),
  /** The ids of the revisions that this clone has adopted since the branch was made. */
  revisions: z.array(z.string()).optional(),
  replacedBy: z.string().optional(),
  /** It has left the plan, and nothing remains to be done about its pull request. */
  isRetired: z.boolean().optional(),
  /** For a replacement: the work that it takes over, and the commit from which it started. */
  work: workSchema.optional(),
  start: z.string().optional(),
  /** What the run knew of the phase on its old branch. */
  notes: z.object({ summary: z.string().optional(), doneWhen: z.string().optional() }).optional(),
});

export type OwnWork = z.infer<typeof workSchema>;
export type BranchRecord = z.infer<typeof recordSchema>;

const pathOf = (checkout: Checkout) => repoData(checkout, 'revised-branches.json');

export function readBranchRecords(checkout: Checkout): BranchRecord[] {
  if (readIfPresent(pathOf(checkout)) === undefined) return [];
  const read = z.array(recordSchema).safeParse(readJsonIfSound(pathOf(checkout)));
  if (read.success) return read.data;
  throw new Refusal(
    `${pathOf(checkout)} is damaged, so yah cannot tell which commits a revision of the plan dropped. Remove it once no open branch has any.`,
  );
}

export const recordsOfPlan = (records: BranchRecord[], title: string | undefined) =>
  records.filter(({ plans }) => title !== undefined && plans.includes(title));

/** `change` is given the plan's records, and answers with them as they should be. */
export function changeBranchRecords(
  checkout: Checkout,
  title: string,
  change: (records: BranchRecord[]) => BranchRecord[] | Promise<BranchRecord[]>,
): Promise<void> {
  return withLock(pathOf(checkout), async () => {
    const all = readBranchRecords(checkout);
    const own = recordsOfPlan(all, title);
    writeCache(pathOf(checkout), [...all.filter((each) => !own.includes(each)), ...(await change(own))]);
  });
}

export const withChange = (records: BranchRecord[], branch: string, change: Partial<BranchRecord>) =>
  records.map((each) => (each.branch === branch ? { ...each, ...change } : each));

/** The branch, and then each one that has taken its place. */
export function successionOf(records: BranchRecord[], branch: string): string[] {
  const next = records.find((each) => each.branch === branch)?.replacedBy;
  return [branch, ...(next ? successionOf(records, next) : [])];
}
