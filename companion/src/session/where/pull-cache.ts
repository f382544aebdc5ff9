// What GitHub last said of a repository's pull requests, so that nothing a person waits for waits for GitHub.
import { checkoutKey, dataPath } from '../../base/config/data-folder.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { currentBranch } from '../../base/git/checkout.ts';
import { type PlanSummary, readPlanSummary } from '../../plan/summary.ts';

export interface CachedPull {
  number: number;
  title: string;
  head: string;
  base: string;
  state: 'open' | 'merged' | 'closed';
  draft: boolean;
  checks?: 'pass' | 'fail' | 'pending';
  failed: string[];
  /** The checks that have yet to end. */
  waiting?: string[];
  review?: 'approved' | 'changes-requested';
  conflicts: boolean;
  /** What else keeps it from merging, such as `judge blocked`. */
  holds?: string[];
  /** The first way of merging it that the repository and its rules allow. */
  method?: 'merge' | 'squash' | 'rebase';
  issues: { number: number; title: string }[];
}

/** The hold that `yah plan adopt` puts on a pull request which a run has yet to bring in line. */
export const PLAN_REVISED = 'plan revised';

export const waitsForARun = (pull?: CachedPull) => pull?.state === 'open' && pull.holds?.includes(PLAN_REVISED);

export interface BranchIssue {
  branch: string;
  number: number;
  title: string;
  closed: boolean;
  milestone?: string;
}

export interface PullCache {
  v: 1;
  /** Open ones first, then the newest first. */
  pulls: CachedPull[];
  /** The branches and numbers that were asked about, so that one with no PR here is known to have none. */
  asked: (string | number)[];
  /** The one that the checked-out branch was named for. */
  issue?: BranchIssue;
  /** The plans that have open pull requests. Asked for only while no plan is under way here. */
  stacks?: { plan: string; phases: number; pulls: number[] }[];
  /** When GitHub last answered. */
  fetchedAt?: number;
  /** Why the last try failed, if it did. */
  problem?: string;
}

export const pullCachePath = (checkout: Checkout) => dataPath(`pulls-${checkoutKey(checkout)}.json`);

export const readPullCache = (checkout: Checkout) => pullCacheFrom(readJsonIfSound(pullCachePath(checkout)));

/** Pure, for the mod too. */
export function pullCacheFrom(json: unknown): PullCache | undefined {
  const cache = json as PullCache | undefined;
  return cache?.v === 1 ? cache : undefined;
}

export interface WhereSummary extends PlanSummary {
  /** The newest PR of the checked-out branch, and when GitHub said so. */
  pull?: CachedPull;
  fetchedAt?: number;
}

export function readWhereCache(checkout: Checkout): WhereSummary | undefined {
  const summary = readPlanSummary(checkout);
  if (!summary) return undefined;
  const branch = currentBranch(checkout);
  const { pulls = [], fetchedAt } = readPullCache(checkout) ?? {};
  return { ...summary, pull: pulls.find(({ head }) => head === branch), fetchedAt };
}
