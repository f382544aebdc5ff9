import type { Checkout } from '../base/git/checkout.ts';
import { readPlanSummary } from '../plan/summary.ts';
import type { RecallRequest } from './recall.ts';

/** What the plan adds to a recall, from its saved summary: parsing STATE.md would cost more than the recall. */
export function focusOf(checkout: Checkout): Omit<RecallRequest, 'query'> {
  const summary = readPlanSummary(checkout);
  return { focus: `${summary?.phase?.title ?? ''} ${summary?.next ?? ''}`, base: summary?.phase?.base };
}
