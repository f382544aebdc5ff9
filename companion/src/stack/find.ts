// Which stack a branch or a pull request belongs to: a plan's, else the one that its pull requests form.
import type { GitHub } from '../../../action/src/github/client.ts';
import { pullOfBranch, readOpenPullsOnto, readPulls, type TrackedPull } from '../../../action/src/github/pulls.ts';
import { eventsOf } from '../../../action/src/rails/pull-request.ts';
import { Refusal } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { longLivedBranches } from '../base/git/long-lived.ts';
import { reviewState } from '../plan/review.ts';
import { resolveStack, type StackedPhase } from '../plan/stack.ts';
import { describeDoubt, type Plan, type State } from '../plan/state.ts';
import type { Project } from './project.ts';
import type { Stack } from './view.ts';

export interface Found extends Stack {
  plan?: Plan;
  phase: StackedPhase;
}

export function stackOfPlan({ trunk }: Project, plan: Plan): Stack {
  const bottom = trunk ?? plan.phases[0]?.base;
  if (!bottom) {
    throw new Refusal(
      'There is no way to tell which branch the work lands on. Give the first phase a base, or run `git remote set-head origin <branch>`.',
    );
  }
  return { planTitle: plan.title, phases: resolveStack(plan, bottom) };
}

/** The fuller check before a run, which also looks at the plan's file and its branches. */
export async function requireRunnable(checkout: Checkout, state: State): Promise<void> {
  const faults = (await reviewState(checkout, state)).filter(({ blocksRun }) => blocksRun);
  if (faults.length > 0) throw new Refusal(faults.map((fault) => describeDoubt(fault, fault)).join('\n'));
}

export function findInPlans(project: Project, state: State, test: (phase: StackedPhase) => boolean): Found | undefined {
  for (const plan of new Set([...(state.plan ? [state.plan] : []), ...state.plans])) {
    const stack = stackOfPlan(project, plan);
    const phase = stack.phases.find(test);
    if (phase) return { ...stack, plan, phase };
  }
  return undefined;
}

/** Undefined when the branch is no phase and has no open pull request. */
export async function findByBranch(project: Project, state: State, branch: string): Promise<Found | undefined> {
  const planned = findInPlans(project, state, (phase) => phase.branch === branch);
  if (planned || !project.github) return planned;
  const pull = pullOfBranch(await readPulls(project.github, { branches: [branch] }), branch);
  return pull?.state === 'open' ? stackOfPull(project, project.github, pull) : undefined;
}

export async function findByNumber(project: Project, state: State, number: number): Promise<Found> {
  const { github } = project;
  if (!github) throw new Refusal(`There is no GitHub remote, so there is no pull request #${number}.`);
  const [pull] = await readPulls(github, { numbers: [number] });
  if (!pull) throw new Refusal(`There is no pull request #${number}.`);
  if (pull.fork) throw new Refusal(`#${number} comes from a fork, and yah does not run a stranger's code.`);
  const isIts = (phase: StackedPhase) => (phase.pr ? phase.pr === number : phase.branch === pull.head.name);
  return findInPlans(project, state, isIts) ?? stackOfPull(project, github, pull);
}

/** The stack with the open pull requests above it, for a restack where there is no plan. */
export async function withPullsAbove(github: GitHub, { phases }: Stack, from: StackedPhase): Promise<Stack> {
  const above = [from];
  for (const parent of above) {
    for (const pull of await readOpenPullsOnto(github, parent.branch)) {
      if ([...phases, ...above].some(({ branch }) => branch === pull.branch)) continue;
      above.push({ ...asPhase(pull.branch, parent.branch, pull), parent: parent.label });
    }
  }
  return { phases: [...phases, ...above.slice(1)] };
}

/** A branch that belongs to no plan, as a finished phase. */
export function asPhase(
  branch: string,
  base: string,
  { title, number }: { title: string; number?: number },
): StackedPhase {
  const label = number ? `#${number}` : branch;
  return { label, title, branch, base, pr: number, status: 'closed', subtasks: [], waitsOnYou: false, line: 0 };
}

async function stackOfPull(project: Project, github: GitHub, top: TrackedPull): Promise<Found> {
  const trunks = await longLivedBranches(project.checkout);
  const phase = asPhase(top.head.name, top.base.name, top);
  const phases = [phase];
  for (let [pull, lowest] = [top, phase]; pull.state === 'open'; ) {
    // After a retarget, only the timeline still names the parent.
    const former = eventsOf(pull, 'retargeted').at(-1)?.from;
    const name = trunks.includes(pull.base.name) ? former : pull.base.name;
    if (!name || trunks.includes(name) || phases.some(({ branch }) => branch === name)) break;
    const below = pullOfBranch(await readPulls(github, { branches: [name] }), name);
    if (!below || (name !== pull.base.name && below.state !== 'merged')) break;
    const parent = asPhase(name, below.base.name, below);
    Object.assign(lowest, { base: name, parent: parent.label });
    phases.unshift(parent);
    [pull, lowest] = [below, parent];
  }
  return { phases, phase };
}
