// How a plan's phases stand on each other, and which plan and phase yah follows, whichever store they are in.
import type { Doubt, Phase, Plan } from './state.ts';
import { blocking, findPhase } from './state.ts';

export type StackedPhase = Phase & {
  branch: string;
  base: string;
  /** The label of the phase whose branch is this one's base. */
  parent?: string;
};

/** Fills in the defaults: a branch named after the plan and the phase, stacked on the phase before. */
export function resolveStack(plan: Plan, trunk: string): StackedPhase[] {
  const taken = new Set(plan.phases.map(({ branch }) => branch));
  const branched = plan.phases.map((phase) => {
    if (phase.branch) return { ...phase, branch: phase.branch };
    const named = `${slug(plan.title) || 'plan'}/${slug(phase.title) || slug(phase.label)}`;
    const branch = taken.has(named) ? `${named}-${slug(phase.label)}` : named;
    taken.add(branch);
    return { ...phase, branch };
  });
  const byBranch = new Map(branched.map((phase) => [phase.branch, phase]));
  return branched.map((phase, index) => {
    const written = phase.base;
    const byLabel =
      written && !byBranch.has(written) && /^p\d/i.test(written) && findPhase({ ...plan, phases: branched }, written);
    const base = (byLabel ? byLabel.branch : written) ?? branched[index - 1]?.branch ?? trunk;
    return { ...phase, base, parent: byBranch.get(base)?.label };
  });
}

/** Whatever keeps the phases from forming a stack: repeated labels, shared branches, cycles and a wrong order. */
export function stackDoubts(plan: Plan, nameLine = (line: number) => `line ${line}`): Doubt[] {
  const stack = resolveStack(plan, '');
  const doubts: Doubt[] = [];
  const add = ({ line }: Phase, problem: string, fix: string) => doubts.push(blocking(line, problem, fix));
  const byLabel = new Map<string, StackedPhase>();
  const byBranch = new Map<string, StackedPhase>();
  for (const phase of stack) {
    const [namesake, sharer] = [byLabel.get(phase.label), byBranch.get(phase.branch)];
    const repeated = `The label ${phase.label} is also on ${nameLine(namesake?.line ?? 0)}.`;
    if (namesake) add(phase, repeated, 'Labels are not priorities: number each phase once.');
    else if (sharer)
      add(phase, `${phase.label} shares the branch ${phase.branch} with ${sharer.label}.`, 'Give each phase its own.');
    byLabel.set(phase.label, phase);
    byBranch.set(phase.branch, phase);
  }
  if (doubts.length > 0) return doubts;

  for (const [index, phase] of stack.entries()) {
    const parent = byBranch.get(phase.base);
    // Every cycle has a phase whose base does not come before it.
    if (!parent || stack.indexOf(parent) < index) continue;
    const below = new Set([parent]);
    for (const { base } of below) below.add(byBranch.get(base) ?? parent);
    if (below.has(phase)) {
      const cycle = [phase, ...below].map(({ label }) => label).join(' on ');
      return [blocking(phase.line, `The bases form a cycle: ${cycle}.`, 'Base one of them on the trunk.')];
    }
    if (parent.status === 'open' && phase.status !== 'closed')
      add(phase, `${phase.label} builds on ${parent.label}, which comes after it.`, `Move ${parent.label} above it.`);
  }
  return doubts;
}

/** Two plans on one branch would take each other's commits and pull requests for their own. */
export function sharedBranches(plan: Plan, others: Plan[], isInUse = (_branch: string) => true): Doubt[] {
  const theirs = others.flatMap((other) =>
    resolveStack(other, '').flatMap(({ branch, status }) =>
      status !== 'closed' || isInUse(branch) ? { branch, other } : [],
    ),
  );
  return resolveStack(plan, '').flatMap(({ label, branch, status, line }) => {
    const other = status === 'closed' ? undefined : theirs.find((each) => each.branch === branch)?.other;
    if (!other) return [];
    const isNamesake = other.title === plan.title;
    const fix = isNamesake
      ? 'Give one of the two plans another title.'
      : 'Give it a branch of its own or, if this file takes the place of that plan, adopt it with --replaces.';
    const named = `"${other.title}"${other.file ? ` (${other.file})` : ''}`;
    return blocking(line, `${label}'s branch ${branch} is also in the plan ${named}.`, fix);
  });
}

export function slug(text: string): string {
  const unaccented = text
    .normalize('NFD')
    .replace(/(?<=\p{Script=Latin})\p{M}+/gu, '')
    .normalize('NFC');
  const words = unaccented.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  return [...words.join('-')].slice(0, 48).join('').replace(/-$/, '');
}

/** The plan under way. With none started, the topmost that has work left. */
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
