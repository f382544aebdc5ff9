import type { Checkout } from '../git/checkout.ts';
import { readWhereCache } from '../where/cache.ts';
import type { RecallRequest } from './recall.ts';

/** What the plan adds to a recall, from the where cache: parsing STATE.md would cost more than the recall. */
export function focusOf(checkout: Checkout): Omit<RecallRequest, 'query'> {
  const where = readWhereCache(checkout);
  return { focus: `${where?.phase?.title ?? ''} ${where?.next ?? ''}`, base: where?.phase?.base };
}
