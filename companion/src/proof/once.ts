// Some objections fail a commit once, so that the builder hears of them. If the builder stands by it, a person looks.
import type { Checkout } from '../base/git/checkout.ts';
import type { Claim, Objection } from './claim.ts';
import { toldSlot } from './store.ts';

export function isNews(
  checkout: Checkout,
  { branch, isShownForALook }: Claim,
  { outcome, about = [] }: Objection,
): boolean {
  const told = toldSlot(checkout, branch).read() ?? [];
  return outcome === 'once' && !isShownForALook && about.some((subject) => !told.includes(subject));
}

/** Turns each `once` into a failure or a reason to look, and notes what the builder is now being told. */
export function settle(checkout: Checkout, claim: Claim, objections: Objection[]): Objection[] {
  const news = objections.filter((each) => isNews(checkout, claim, each));
  const told = toldSlot(checkout, claim.branch);
  if (news.length > 0) told.write([...(told.read() ?? []), ...news.flatMap(({ about = [] }) => about)]);
  return objections.map((each) =>
    each.outcome === 'once' ? { ...each, outcome: news.includes(each) ? 'failed' : 'needs-look' } : each,
  );
}
