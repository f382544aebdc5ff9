// Which plan and which phase yah follows, whichever store they are in.
import { resolveStack } from './stack.ts';
import type { Phase, Plan } from './state.ts';

export function followedPlan(plans: Plan[]): Plan | undefined {
  const having = (test: (phase: Phase) => boolean) => plans.find(({ phases }) => phases.some(test));
  return having(({ status }) => status === 'doing') ?? having(({ status }) => status !== 'closed') ?? plans[0];
}

/** `here` is the one whose branch is checked out, of several in progress. */
export function currentOf(plan: Plan, branch: string | undefined): { current?: Phase; doing: Phase[]; here?: Phase } {
  const doing = plan.phases.filter(({ status }) => status === 'doing');
  const open = plan.phases.filter(({ status }) => status === 'open');
  if (doing.length < 2) return { doing, current: doing[0] ?? open.find(({ parked }) => parked) ?? open[0] };
  const hereLine = resolveStack(plan, '').find((phase) => phase.branch === branch)?.line;
  const here = doing.find(({ line }) => line === hereLine);
  return { doing, here, current: here ?? doing[0] };
}
