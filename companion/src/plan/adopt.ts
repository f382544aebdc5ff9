// Decides what adopting a plan file means: a new plan, or a revision of one that is there.
import { basename, extname } from 'node:path';
import { Refusal } from '../base/refusal.ts';
import type { PlanFile } from './plan-file.ts';
import { resolveStack, type StackedPhase } from './stack.ts';
import {
  type Edit,
  type Phase,
  type PhaseDraft,
  type Plan,
  type PlanDraft,
  type State,
  statusWhenAdopted,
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
  /** The title of the plan that makes way for a new one. */
  parks?: string;
  /** Present for a revision. */
  changes?: PhaseChange[];
}

/** The phases of a plan file, before any has been started. */
export function planOfFile({ path, title, phases }: PlanFile): Plan {
  if (phases.length === 0) {
    throw new Refusal(`${path} has no phases. Give each a section headed "### P1 Title", with a "Done when:" line.`);
  }
  return {
    title: title ?? basename(path, extname(path)),
    file: path,
    line: 1,
    phases: phases.map(({ label, title, branch, base, kind, waitsOnYou, line }) => {
      return { label, title, branch, base, kind, waitsOnYou, line, status: 'open', subtasks: [] };
    }),
  };
}

export function decideAdoption(state: State, planFile: PlanFile, trunk: string): Adoption {
  const drafted = planOfFile(planFile);
  const old =
    state.plans.find(({ title, file }) => title === drafted.title && file === drafted.file) ??
    // A file's name may be used again for other work, so it alone makes no revision.
    state.plans.find(
      (plan) =>
        plan.file === drafted.file &&
        plan.phases.some((phase) => drafted.phases.some((each) => isSameWork(phase, each))),
    ) ??
    state.plans.find(({ title }) => title === drafted.title);
  if (!old) {
    const parks = state.kind === 'open' ? state.plan?.title : undefined;
    const phases = drafted.phases.map((phase, index) => ({ ...phase, status: statusWhenAdopted(phase, index) }));
    return { plan: { ...drafted, phases }, parks, edit: { set: 'plan', to: draftOf(drafted) } };
  }

  const before = resolveStack(old, trunk);
  const continued = pairUp(before, drafted.phases);
  const title = planFile.title ?? old.title;
  const defaults = resolveStack({ ...drafted, title }, trunk);
  const phases = drafted.phases.map((phase, index) => {
    const was = continued.get(phase);
    if (!was) return phase;
    const written = old.phases[before.indexOf(was)];
    // Work that has begun stays on its branch, even when a new title would name another.
    const begun = was.status !== 'open' || was.pr !== undefined || was.parked !== undefined;
    const keptBranch = written?.branch ?? (begun && defaults[index]?.branch !== was.branch ? was.branch : undefined);
    const { status, pr } = was;
    const base = phase.base ?? (begun ? written?.base : undefined);
    return {
      ...phase,
      status,
      pr,
      base,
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
  return { plan, changes, edit: { set: 'plan', to: draftOf(plan), revises: old.title } };
}

function draftOf({ title, file = '', phases }: Omit<Plan, 'phases'> & Pick<PlanDraft, 'phases'>): PlanDraft {
  return {
    title,
    file,
    phases: phases.map(({ label, title, branch, base, kind, waitsOnYou, was }) => ({
      label,
      title,
      branch,
      base,
      kind,
      waitsOnYou,
      was,
    })),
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
    const details = (['label', 'title', 'branch', 'base', 'kind'] as const)
      .filter((key) => was[key] !== phase[key])
      .map((key) => `${key} ${was[key] ?? 'none'} → ${phase[key]}`);
    return details.length > 0 ? [{ change: 'changed', ...about(phase), branch: was.branch, details }] : [];
  });
  const removed = before.filter((phase) => !continued.includes(phase));
  return [...kept, ...removed.map((phase): PhaseChange => ({ change: 'removed', ...about(phase), details: [] }))];
}
