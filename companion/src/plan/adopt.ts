// Decides what adopting a plan file means: a new plan, or a revision of one that is there.
import { Refusal } from '../base/refusal.ts';
import { isTitleOf, titleFor } from './naming.ts';
import type { PlanFile } from './plan-file.ts';
import { resolveStack, type StackedPhase } from './stack.ts';
import {
  describeDoubt,
  type Edit,
  type Phase,
  type PhaseDraft,
  type Plan,
  type PlanDraft,
  type State,
  started,
  subtaskChanges,
} from './state.ts';

export interface PhaseChange {
  change: 'added' | 'removed' | 'changed';
  label: string;
  title: string;
  details: string[];
  /** The phase's pull request, which the change touches. */
  pr?: number;
  branch: string;
}

export interface Adoption {
  edit: Extract<Edit, { set: 'plan' }>;
  /** The plan as it will be. Its lines are the plan file's. */
  plan: Plan;
  /** The plans that stand beside it. */
  others: Plan[];
  /** The title of the plan that makes way for a new one. */
  parks?: string;
  /** Present for a revision. */
  changes?: PhaseChange[];
}

/** What adoption needs to know besides the state. */
export interface History {
  /** The title that each file was ever given here. Its branches and pull requests outlast its place in STATE.md. */
  adopted?: { file: string; title: string }[];
  hasBranch?(name: string): boolean;
  /** The file or title of a plan that the person says this file takes the place of. */
  replaces?: string;
}

/** The phases of a plan file, before any has been started. */
export function planOfFile({ path, title, phases, doubts }: PlanFile): Plan {
  // STATE.md tells a plan's file from the rest of its heading by these endings.
  if (!/\.(?:md|markdown|mdx|txt|json)$/i.test(path))
    throw new Refusal(`A plan file's name ends in .md, .txt or .json. Rename ${path}.`);
  if (phases.length === 0) {
    const why = doubts.map((doubt) => describeDoubt({ name: path }, doubt));
    const none = `${path} has no phases that yah can tell. Give each a section headed "### P1 Title", with a "Done when:" line, or have /yah:phases do that.`;
    throw new Refusal((doubts.some(({ blocksRun }) => blocksRun) ? why : [...why, none]).join('\n'));
  }
  return {
    title: titleFor(path, title, []),
    file: path,
    line: 1,
    phases: phases.map(({ label, title, branch, base, kind, waitsOnYou, line, status, subtasks }) => {
      return { label, title, branch, base, kind, waitsOnYou, line, status, subtasks };
    }),
  };
}

export function decideAdoption(state: State, planFile: PlanFile, trunk: string, history: History = {}): Adoption {
  const drafted = planOfFile(planFile);
  const old = revisedPlan(state, planFile, history.replaces);
  const others = state.plans.filter((plan) => plan !== old);
  const earlier = (history.adopted ?? []).filter(({ file }) => file !== planFile.path && file !== old?.file);
  const taken = [...others, ...earlier].map(({ title }) => title);
  const keepsTitle = old && isTitleOf(old.title, planFile.title) && !others.some(({ title }) => title === old.title);
  const title = keepsTitle ? old.title : titleFor(planFile.path, planFile.title, taken);
  if (!old) {
    const { first, phases } = started(drafted.phases);
    const parks = first && state.kind === 'open' ? state.plan?.title : undefined;
    const plan = { ...drafted, title, phases };
    return { plan, others, parks, edit: { set: 'plan', to: draftOf({ ...drafted, title }) } };
  }

  const before = resolveStack(old, trunk);
  const continued = pairUp(before, drafted.phases);
  const defaults = resolveStack({ ...drafted, title }, trunk);
  const phases = drafted.phases.map((phase, index) => {
    const was = continued.get(phase);
    if (!was) return phase;
    const written = old.phases[before.indexOf(was)];
    // Work that has begun stays on its branch, even when a new title would name another.
    const begun = was.status !== 'open' || was.pr !== undefined || was.parked !== undefined;
    const keptBranch = written?.branch ?? (begun && defaults[index]?.branch !== was.branch ? was.branch : undefined);
    // A tick in the file tells of work done elsewhere. What is being built here is closed by its proof.
    const isBuiltHere = was.pr !== undefined || history.hasBranch?.(was.branch);
    return {
      ...phase,
      status: phase.status === 'closed' && !isBuiltHere ? phase.status : was.status,
      pr: was.pr,
      base: phase.base ?? (begun ? written?.base : undefined),
      branch: phase.branch ?? keptBranch,
      kind: phase.kind ?? was.kind,
      was: was.label,
    };
  });
  const plan = { ...drafted, title, phases };
  const changes = changesBetween(
    before,
    resolveStack(plan, trunk),
    drafted.phases.map((phase) => continued.get(phase)),
  );
  return {
    plan,
    others,
    changes,
    edit: { set: 'plan', to: draftOf(plan), revises: { title: old.title, file: old.file } },
  };
}

/** Never another file's plan, whatever its title, unless the person says so. */
function revisedPlan({ plans, name }: State, { path, title, phases }: PlanFile, replaces?: string): Plan | undefined {
  if (replaces !== undefined) {
    const named = plans.find(({ file }) => file === replaces) ?? plans.find((plan) => plan.title === replaces);
    if (!named) throw new Refusal(`${name} has no plan with the file or title "${replaces}".`);
    return named;
  }
  const goesOn = (phase: Phase) => phases.some((each) => isSameWork(phase, each));
  // A file may be used again for other work, which can well begin with another "Setup".
  const isSamePlan = (plan: Plan) =>
    plan.phases.every(({ status }) => status === 'closed') ? plan.phases.every(goesOn) : plan.phases.some(goesOn);
  const ofFile = plans.filter(({ file }) => file === path);
  return (
    ofFile.find((plan) => isTitleOf(plan.title, title)) ??
    ofFile.find(isSamePlan) ??
    plans.find((plan) => plan.file === undefined && plan.title === titleFor(path, title, []))
  );
}

function draftOf({ title, file = '', phases }: Omit<Plan, 'phases'> & Pick<PlanDraft, 'phases'>): PlanDraft {
  return {
    title,
    file,
    phases: phases.map(({ label, title, branch, base, kind, waitsOnYou, was, status, subtasks }) => {
      return { label, title, branch, base, kind, waitsOnYou, was, status, subtasks };
    }),
  };
}

const sameBranch = (a: PhaseDraft, b: PhaseDraft) => a.branch !== undefined && a.branch === b.branch;
const sameTitle = (a: PhaseDraft, b: PhaseDraft) => a.title.toLowerCase() === b.title.toLowerCase();
const isSameWork = (a: PhaseDraft, b: PhaseDraft) => sameBranch(a, b) || sameTitle(a, b);

/** Labels come last, since inserting a phase renumbers the rest, and a label alone never passes a tick on to new work. */
function pairUp(before: StackedPhase[], after: Phase[]): Map<Phase, StackedPhase> {
  const sameLabel = (old: Phase, phase: Phase) => old.label === phase.label;
  const tests = [
    sameBranch,
    (old: Phase, phase: Phase) => sameTitle(old, phase) && sameLabel(old, phase),
    sameTitle,
    (old: Phase, phase: Phase) => sameLabel(old, phase) && old.status !== 'closed',
  ];
  const pairs = new Map<Phase, StackedPhase>();
  const free = new Set(before);
  for (const matches of tests) {
    for (const phase of after.filter((each) => !pairs.has(each))) {
      const old = [...free].find((each) => matches(each, phase));
      if (old && free.delete(old)) pairs.set(phase, old);
    }
  }
  return pairs;
}

function changesBetween(
  before: StackedPhase[],
  after: StackedPhase[],
  continued: (StackedPhase | undefined)[],
): PhaseChange[] {
  const about = ({ label, title, pr, branch }: StackedPhase) => ({ label, title, pr, branch });
  const kept = after.flatMap((phase, index): PhaseChange[] => {
    const was = continued[index];
    if (!was) return [{ change: 'added', ...about(phase), details: [`on ${phase.base}`] }];
    const details = (['label', 'title', 'branch', 'base', 'kind', 'status'] as const)
      .filter((key) => was[key] !== phase[key])
      .map((key) => `${key} ${was[key] ?? 'none'} → ${phase[key]}`);
    const { added, ticked, removed } = subtaskChanges(was.subtasks, phase.subtasks);
    const tasks = Object.entries({ added, ticked, removed }).filter(([, some]) => some.length > 0);
    details.push(...tasks.map(([verb, some]) => `${verb} ${some.map((task) => `"${task.title}"`).join(', ')}`));
    return details.length > 0 ? [{ change: 'changed', ...about(phase), branch: was.branch, details }] : [];
  });
  const removed = before.filter((phase) => !continued.includes(phase));
  return [...kept, ...removed.map((phase): PhaseChange => ({ change: 'removed', ...about(phase), details: [] }))];
}
