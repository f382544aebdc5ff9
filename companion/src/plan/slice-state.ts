// A STATE.md in a build clone is ignored. The driver leaves a copy of the plan there for its session to read.
import { join } from 'node:path';
import { readJsonIfSound } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';
import type { State } from './state.ts';

export const slicePath = ({ commonDir }: Checkout, name: string) => join(commonDir, 'yah', 'slice', name);

export function readSliceState(checkout: Checkout): State | undefined {
  const state = process.env.YAH_RUN ? (readJsonIfSound(slicePath(checkout, 'state.json')) as State) : undefined;
  return state && withSharedPlan(state);
}

/** Makes `plan` and `current` point into `plans` again, since JSON keeps no shared references. */
export function withSharedPlan(state: State): State {
  const plan = state.plans.find(({ line }) => line === state.plan?.line);
  return { ...state, plan, current: plan?.phases.find(({ line }) => line === state.current?.line) };
}
