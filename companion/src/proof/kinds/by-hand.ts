// The gate for the commands that declare a phase done: it refuses, where the driver would start another slice.
import type { Policy } from '../../../../action/src/rails/policy.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { Refusal } from '../../base/refusal.ts';
import type { Phase } from '../../plan/state.ts';
import { applyGate, describeRuling, type Gated } from './gate.ts';

interface Asked {
  checkout: Checkout;
  base: string;
  policy: Policy;
  onProgress(line: string): void;
}

/** Undefined for a phase with no kind. `unknown` only where `verify: ci` keeps the tests from running here. */
export async function requireGate(phase: Phase | undefined, asked: Asked): Promise<Gated | undefined> {
  if (!phase?.kind) return undefined;
  const gated = await applyGate(phase.kind, asked);
  const said = describeRuling(phase.kind, gated);
  if (gated.kind === 'refuse' || (gated.kind === 'unknown' && asked.policy.verify !== 'ci'))
    throw new Refusal(`Your work is committed, but ${phase.label} is not done.\n${said}`);
  asked.onProgress(said);
  return gated;
}
