import type { Checkout } from '../../base/git/checkout.ts';
import { isSameCommand } from '../../repo/checks/check.ts';
import { loadChecks } from '../../repo/checks/load.ts';
import { readChanges } from '../../repo/impact/changes.ts';
import { type Impact, type ImpactOptions, impactOf } from '../../repo/impact/impact.ts';
import { assessRisk } from '../../repo/impact/tier.ts';
import type { CheckResult } from '../verify/check.ts';
import { resultsOn } from '../verify/tree.ts';
import { type ChecklistItem, checklistFor } from './checklist.ts';
import { type DiffLimits, type FileDiff, readDiff } from './diff.ts';

export const DEFAULT_BOUNDS: DiffLimits = { maxLines: 700, maxFileLines: 140 };

export type ReviewOptions = Pick<ImpactOptions, 'base' | 'policy'> &
  Partial<DiffLimits> & {
    /** The commit that is checked out, to review it alone, whatever the working files hold. */
    commit?: string;
  };

export interface ChangeReview extends Pick<Impact, 'base' | 'tier' | 'reason'> {
  tree: string;
  files: FileDiff[];
  checklist: ChecklistItem[];
  /** Only of checks that ran on this very tree. */
  results: CheckResult[];
  /** The planned checks that have not. */
  notRun: string[];
}

/** What a reviewer needs of a change, within a bound. Throws UnknownBase. */
export async function review(checkout: Checkout, options: ReviewOptions): Promise<ChangeReview> {
  const { policy, commit, maxLines = DEFAULT_BOUNDS.maxLines, maxFileLines = DEFAULT_BOUNDS.maxFileLines } = options;
  const changeSet = await readChanges(
    checkout,
    { base: options.base },
    commit ? async () => ({ head: commit, changes: [] }) : undefined,
  );
  const isRisky = (path: string) => assessRisk([path], [], policy).tier === 'critical';
  const [{ base, tier, reason, changes, checks, dependents }, { tree, files }] = await Promise.all([
    loadChecks(checkout, changeSet.state, policy).then((read) => impactOf(checkout, changeSet, read, { policy })),
    readDiff(checkout, changeSet, isRisky, { maxLines, maxFileLines }),
  ]);
  const results = resultsOn(checkout, tree);
  return {
    base,
    tier,
    reason,
    tree,
    files,
    checklist: tier === 'docs' ? [] : checklistFor(changes, files, dependents.files, policy),
    results,
    notRun: checks
      .filter((check) => !check.isBackup && !results.some((result) => isSameCommand(result, check)))
      .map(({ name }) => name),
  };
}
