// What revisions of a plan have recorded about its branches. Once phases have moved, git cannot say which one owns a commit,
// so each revision writes that down first.
import * as z from 'zod/mini';
import { Refusal } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { withLock } from '../base/files/lock.ts';
import { readIfPresent, readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';

/** Built only where a plan has been revised, since every check of a plan loads this module. */
const recordSchema = () =>
  z.object({
    branch: z.string(),
    /** Every title that its plan has had. */
    plans: z.array(z.string()),
    pr: z.optional(z.number()),
    /** The commits that were made for this branch, and not for one below it. */
    commits: z.array(z.string()),
    isDropped: z.optional(z.boolean()),
    /** Its phase was closed, and a revision then asked something else of it. */
    isReopened: z.optional(z.boolean()),
    /** The ids of the revisions that this clone has adopted since the branch was made. */
    revisions: z.optional(z.array(z.string())),
    replacedBy: z.optional(z.string()),
    /** It has left the plan, and nothing remains to be done about its pull request. */
    isRetired: z.optional(z.boolean()),
    /** For a replacement: the work that it takes over, and the commit from which it started. */
    work: z.optional(
      z.object({
        /** The old branch's last commit, and the commits that it stood on. */
        head: z.string(),
        bases: z.array(z.string()),
        /** Oldest first, without merges. */
        commits: z.array(z.string()),
      }),
    ),
    start: z.optional(z.string()),
    /** What the run knew of the phase on its old branch. */
    notes: z.optional(z.object({ summary: z.optional(z.string()), doneWhen: z.optional(z.string()) })),
  });

export type BranchRecord = z.infer<ReturnType<typeof recordSchema>>;
export type OwnWork = NonNullable<BranchRecord['work']>;

const pathOf = (checkout: Checkout) => repoData(checkout, 'revised-branches.json');

export function readBranchRecords(checkout: Checkout): BranchRecord[] {
  if (readIfPresent(pathOf(checkout)) === undefined) return [];
  const read = z.array(recordSchema()).safeParse(readJsonIfSound(pathOf(checkout)));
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
