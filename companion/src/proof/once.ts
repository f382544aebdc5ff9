// Some objections fail a commit once, so that the builder hears of them. If the builder keeps the change, a person has to look.
import type { Checkout } from '../base/git/checkout.ts';
import type { Claim, ProofObjection } from './claim.ts';
import { toldSlot } from './store.ts';

export function isFirstWarning(
  checkout: Checkout,
  { branch, isShownForALook }: Claim,
  { outcome, about = [] }: ProofObjection,
): boolean {
  const told = toldSlot(checkout, branch).read() ?? [];
  return outcome === 'once' && !isShownForALook && about.some((subject) => !told.includes(subject));
}

/** Turns each `once` into a failure or a reason to look, and notes what the builder is now being told. */
export function settleWarnings(checkout: Checkout, claim: Claim, objections: ProofObjection[]): ProofObjection[] {
  const news = objections.filter((each) => isFirstWarning(checkout, claim, each));
  const told = toldSlot(checkout, claim.branch);
  if (news.length > 0) told.write([...(told.read() ?? []), ...news.flatMap(({ about = [] }) => about)]);
  return objections.map((each) =>
    each.outcome === 'once' ? { ...each, outcome: news.includes(each) ? 'failed' : 'needs-look' } : each,
  );
}
