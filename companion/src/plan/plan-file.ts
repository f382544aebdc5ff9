import { decodeText, requireText } from '../base/files/text.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { Refusal } from '../base/refusal.ts';
import { tooLarge } from './markdown/limits.ts';
import { type PlanFile, parsePlanFile } from './markdown/plan-file.ts';
import { findPlanFile, keptPlanFile } from './plan-file-copy.ts';
import { describeDoubt, type Plan } from './state.ts';

export type { PlanFile } from './markdown/plan-file.ts';
export { planBackground } from './reader/background.ts';
export type { PlannedPhase } from './reader/reading.ts';

/** Undefined when the plan names no file, or no checkout has it and yah never saw it. */
export function readPlanFile(checkout: Checkout, plan: Pick<Plan, 'file'> | undefined): PlanFile | undefined {
  const path = plan?.file;
  if (!path) return undefined;
  const found = findPlanFile(checkout, path);
  if (found && !found.bytes) throw new Refusal(describeDoubt({ name: path }, tooLarge()));
  const text = found?.bytes ? decodeText(requireText(found.bytes, path)) : keptPlanFile(checkout, path);
  return text === undefined ? undefined : parsePlanFile(text, path);
}
