import type { Checkout } from '../../base/git/checkout.ts';
import { isDoneWhen } from '../../plan/check.ts';

/** The plan file's done-when, else the one that `yah plan done-when` gave. Most phases need no record read for it. */
export async function doneWhenOf(
  checkout: Checkout,
  plan: string | undefined,
  phase: { branch: string; doneWhen?: string },
) {
  if (isDoneWhen(phase.doneWhen)) return phase.doneWhen;
  return (await import('../../run/records/progress.ts')).readProgress(checkout, plan, phase).doneWhen;
}
