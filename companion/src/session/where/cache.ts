// What the statusline and the home view know of a checkout: its plan and its pull request, as last saved.
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { type PlanSummary, readPlanSummary } from '../../plan/summary.ts';
import { type CachedPull, readPullCache } from './pull-cache.ts';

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
