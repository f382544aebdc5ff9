// Turns a run's arguments into the stack it works on and the phases it may build.

import { Refusal } from '../base/errors.ts';
import { currentBranch } from '../base/git/checkout.ts';
import { longLivedBranches } from '../base/git/long-lived.ts';
import { findPhase, type Plan, planOf, type State } from '../plan/state.ts';
import { findByBranch, findByNumber, requireSound, stackOfPlan } from '../stack/find.ts';
import type { Project } from '../stack/project.ts';
import type { Stack } from '../stack/view.ts';
import type { RunOptions } from './options.ts';

export interface Scope {
  /** What the RUN line calls it. */
  name: string;
  /** As it was at the start. The run reads it again before each step. */
  plan?: Plan;
  stack: Stack;
  /** The one phase asked for. Absent for a whole plan. */
  target?: string;
  /** The phases of a whole plan that the run leaves alone: those before its start, and after `--until`. */
  skipped: string[];
}

export async function resolveScope(project: Project, state: State, options: RunOptions): Promise<Scope> {
  const { target } = options;
  const number = target?.match(/^#?(\d+)$/)?.[1];
  if (target && !number && !/^p\d+[a-z]?(\.\d+)*$/i.test(target)) {
    throw new Refusal(`"${target}" is not a target. Name a phase, such as P2, or a pull request, such as 12.`);
  }
  requireSound(state);
  if (number && options.plan) throw new Refusal('--plan starts at a phase, such as P2, and not at a pull request.');
  if (number) {
    const { plan, phase, ...stack } = await findByNumber(project, state, Number(number));
    return { name: `#${number}`, plan, stack, target: phase.label, skipped: [] };
  }
  if (options.plan) return scopeOfPlan(project, requirePlan(state), options);
  if (target) return scopeOfPhase(project, requirePlan(state), target);

  const branch = currentBranch(project.checkout);
  if (!branch || (await longLivedBranches(project.checkout)).includes(branch)) {
    const advice = state.plan
      ? 'Name a phase, as in `yah run P1`, or use `yah run --plan`.'
      : 'Add a plan with /yah:phases or `yah plan adopt <file>`, then use `yah run --plan`.';
    throw new Refusal(`You are on ${branch ?? 'no branch'}, where a run never works. ${advice}`);
  }
  if (state.plan && state.current) return scopeOfPhase(project, state.plan, state.current.label);
  const found = await findByBranch(project, state, branch);
  if (!found) throw new Refusal(`${noPlan(state)} ${branch} has no open pull request to follow either.`);
  const { plan, phase, ...stack } = found;
  return { name: phase.label, plan, stack, target: phase.label, skipped: [] };
}

/** The same scope in the plan as it is now. */
export function renewScope(project: Project, state: State, scope: Scope): Scope {
  const plan = scope.plan && planOf(requireSound(state), scope.plan.title);
  return plan ? { ...scope, plan, stack: stackOfPlan(project, plan) } : scope;
}

function scopeOfPlan(project: Project, plan: Plan, { target, until }: Pick<RunOptions, 'target' | 'until'>): Scope {
  const labels = plan.phases.map(({ label }) => label);
  const from = target ? labels.indexOf(labelOf(plan, target)) : 0;
  const through = until ? labels.indexOf(labelOf(plan, until)) : labels.length - 1;
  if (through < from) throw new Refusal(`--until ${until} comes before ${target} in the plan.`);
  const skipped = labels.filter((_, index) => index < from || index > through);
  return { name: 'plan', plan, stack: stackOfPlan(project, plan), skipped };
}

function scopeOfPhase(project: Project, plan: Plan, asked: string): Scope {
  const target = labelOf(plan, asked);
  return { name: target, plan, stack: stackOfPlan(project, plan), target, skipped: [] };
}

function labelOf(plan: Plan, asked: string): string {
  const phase = findPhase(plan, asked);
  if (phase) return phase.label;
  throw new Refusal(
    `"${plan.title}" has no phase ${asked}. It has ${plan.phases.map(({ label }) => label).join(', ')}.`,
  );
}

function requirePlan(state: State): Plan {
  if (!state.plan) throw new Refusal(noPlan(state));
  return state.plan;
}

function noPlan({ name }: State): string {
  return `${name} has no plan. Add one with \`yah plan adopt <file>\`, or /yah:phases.`;
}
