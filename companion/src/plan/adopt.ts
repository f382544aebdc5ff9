// Decides what adopting a plan file means: a new plan, or a revision of one that is there.

import { Refusal } from '../base/errors.ts';
import { asTyped } from '../base/text/wording.ts';
import { type BranchRecord, recordsOfPlan, successionOf } from './branch-records.ts';
import { isTitleOf, titleFor } from './naming.ts';
import type { PlanFile, PlannedPhase } from './plan-file.ts';
import { resolveStack, type StackedPhase } from './stack.ts';
import {
  describeDoubt,
  type Edit,
  type EditOf,
  NEEDS_HUMAN,
  nextFor,
  type Phase,
  type PhaseDraft,
  type Plan,
  type PlanDraft,
  planOf,
  REVISED,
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
  edit: EditOf<'plan'>;
  /** The plan as it will be. Its lines are the plan file's. */
  plan: Plan;
  /** The plans that stand beside it. */
  others: Plan[];
  /** The title of the plan that is parked because this one is new. */
  parks?: string;
  /** Present for a revision. */
  changes?: PhaseChange[];
  revises?: Plan;
  /** The further edits of a revision, which reopen phases and correct their NEXT. */
  followingEdits?: Edit[];
}

/** What adoption needs to know besides the state. */
export interface AdoptionHistory {
  /** The title that each file was ever given here. Its branches and pull requests outlast its place in STATE.md. */
  adopted?: { file: string; title: string }[];
  hasBranch?(name: string): boolean;
  /** A plan's file as it was last approved. */
  approvedFile?(plan: Plan): PlanFile | undefined;
  branchRecords?: BranchRecord[];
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

export function decideAdoption(
  state: State,
  planFile: PlanFile,
  trunk: string,
  history: AdoptionHistory = {},
): Adoption {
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
  const approved = history.approvedFile?.(old);
  // By its title first, since STATE.md may have been edited by hand.
  const termsBefore = (was: Phase) =>
    approved?.phases.find((each) => sameTitle(each, was) && each.label === was.label) ??
    approved?.phases.find((each) => sameTitle(each, was));
  const termsNow = ({ label }: Phase) => planFile.phases.find((each) => each.label === label);
  const rewordingOf = (was: Phase, phase: Phase) => rewordings(termsBefore(was), termsNow(phase));
  const isBuiltHere = (was: StackedPhase) => was.pr !== undefined || Boolean(history.hasBranch?.(was.branch));
  // The file still has the name of a branch that another has replaced.
  const records = recordsOfPlan(history.branchRecords ?? [], old.title);
  const latest = (name?: string) => {
    const names = name === undefined ? [] : successionOf(records, name);
    return names.find((each) => before.some(({ branch }) => branch === each)) ?? names.at(-1);
  };
  const listed = drafted.phases.map((phase) => ({ ...phase, branch: latest(phase.branch), base: latest(phase.base) }));
  const continued = pairUp(before, listed, (was, phase) => {
    const isOtherWork = phase.branch !== undefined || rewordingOf(was, phase).length > 0;
    return was.status !== 'closed' && !(isBuiltHere(was) && isOtherWork);
  });
  const defaults = resolveStack({ ...drafted, title }, trunk);
  const phases = listed.map((phase, index) => {
    const was = continued.get(phase);
    if (!was) return phase;
    const written = old.phases[before.indexOf(was)];
    // Work that has begun stays on its branch, even when a new title would name another.
    const begun = was.status !== 'open' || was.pr !== undefined || was.parked !== undefined || isBuiltHere(was);
    const keptBranch = written?.branch ?? (begun && defaults[index]?.branch !== was.branch ? was.branch : undefined);
    const staysPut = isBuiltHere(was) && phase.branch !== undefined && !history.hasBranch?.(phase.branch);
    // A base that a person set by hand, on a branch outside the plan.
    const keptBase = begun && !was.parent && !termsBefore(was)?.base ? written?.base : undefined;
    const isReopened = was.status === 'closed' && rewordingOf(was, phase).length > 0;
    const status = isReopened ? 'open' : was.status;
    return {
      ...phase,
      // A tick in the file means that the work was done elsewhere. A phase with a branch here closes only by its proof.
      status: phase.status === 'closed' && !isBuiltHere(was) ? phase.status : status,
      pr: was.pr,
      base: phase.base ?? keptBase,
      branch: staysPut ? was.branch : (phase.branch ?? keptBranch),
      kind: phase.kind ?? was.kind,
      was: was.label,
    };
  });
  const plan = { ...drafted, title, phases };
  const pairs = resolveStack(plan, trunk).map((phase, index): Pair => {
    const was = continued.get(listed[index] as Phase);
    return {
      phase,
      was,
      reworded: was ? rewordingOf(was, phase) : [],
      files: was ? fileChanges(termsBefore(was), termsNow(phase)) : [],
    };
  });
  return {
    plan,
    others,
    revises: old,
    changes: changesBetween(before, pairs),
    edit: { set: 'plan', to: draftOf(plan), revises: { title: old.title, file: old.file } },
    followingEdits: editsAfterRevision(state, old, title, pairs),
  };
}

/** A phase of the revised plan, the one that it continues, and how what is asked of it has changed. */
interface Pair {
  phase: StackedPhase;
  was?: StackedPhase;
  reworded: string[];
  /** How its `Files:` have changed. That alone reopens no phase. */
  files: string[];
}

function fileChanges(before: PlannedPhase | undefined, now: PlannedPhase | undefined): string[] {
  if (!before || !now) return [];
  const listed = ({ files }: PlannedPhase) => files.map(({ change, path }) => `\`${change} ${path}\``);
  const onlyIn = (one: PlannedPhase, other: PlannedPhase) =>
    listed(one).filter((file) => !listed(other).includes(file));
  return [
    ...onlyIn(now, before).map((file) => `now lists ${file}`),
    ...onlyIn(before, now).map((file) => `no longer lists ${file}`),
  ];
}

function rewordings(before: PlannedPhase | undefined, now: PlannedPhase | undefined): string[] {
  if (!before || !now) return [];
  const words = (text = '') => asTyped(text).replace(/[. ]+$/, '');
  const added = now.checks.filter((check) => !before.checks.includes(check));
  return [
    // A done-when that is written down for the first time is not a change.
    ...(before.doneWhen && words(before.doneWhen) !== words(now.doneWhen)
      ? [`done-when "${words(before.doneWhen)}" → "${words(now.doneWhen)}"`]
      : []),
    ...added.map((check) => `new check \`${check}\``),
  ];
}

function editsAfterRevision(state: State, old: Plan, plan: string, pairs: Pair[]): Edit[] {
  const left = pairs.filter(({ phase }) => phase.status !== 'closed');
  const isFollowed = state.plan === old;
  const wasCurrent = ({ was }: Pair) => isFollowed && was !== undefined && was.label === state.current?.label;
  const isReopened = ({ was }: Pair) => was?.status === 'closed';
  const current = left.find(({ phase }) => phase.status === 'doing') ?? left[0];
  if (!current)
    return isFollowed && state.current ? [{ set: 'next', to: 'Every phase is built. Land the stack.' }] : [];

  const reopenings = left
    .filter(isReopened)
    .map(({ phase }): Edit => ({ set: 'status', to: 'open', phase: phase.label, plan }));
  const nextOf = (pair: Pair): string | undefined => {
    const { phase, was, reworded } = pair;
    const had = old.phases.find(({ label }) => label === was?.label);
    const text = had && nextFor(state, had)?.text;
    const start = `Start ${phase.label}: ${phase.title}`;
    if (reworded.length > 0 && (isReopened(pair) || was?.status === 'doing') && !text?.startsWith(NEEDS_HUMAN))
      return `${REVISED} Bring the work of ${phase.label} in line with it: ${reworded.join(', ')}`;
    if (text === `Start ${was?.label}: ${was?.title}` && (pair === current || had?.next))
      return text === start && wasCurrent(pair) ? undefined : start;
    // The dated NEXT goes to whichever phase is current, so one that gains or loses that place needs its own.
    if ((pair === current) === wasCurrent(pair) || had?.next || had?.parked) return undefined;
    return pair === current ? (text ?? start) : text;
  };
  const nexts = left.flatMap((pair): Edit | [] => {
    const to = nextOf(pair);
    return to ? { set: 'next', to, phase: pair.phase.label, plan } : [];
  });
  return [...reopenings, ...nexts];
}

/** Puts a phase on the branch that replaces its own, and with it whatever names that one as its base. */
export function movedToBranch(state: State, title: string, from: string, to: string): Edit[] {
  const plan = planOf(state, title);
  if (!plan) return [];
  const stack = resolveStack(plan, '');
  const phases = plan.phases.map(({ subtasks, ...phase }, index) => ({
    ...phase,
    was: phase.label,
    base: phase.base === from ? to : phase.base,
    ...(stack[index]?.branch === from && { branch: to, losesPull: true }),
  }));
  return [{ set: 'plan', to: { title, file: plan.file ?? '', phases }, revises: { title, file: plan.file } }];
}

/** The plan that this file revises. It is never another file's, unless the person names that with `--replaces`. */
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

/** A draft names no line and no pull request, since the store keeps those. */
function draftOf({ title, file = '', phases }: Plan): PlanDraft {
  return { title, file, phases: phases.map(({ line, pr, ...phase }) => phase) };
}

const sameBranch = (a: PhaseDraft, b: PhaseDraft) => a.branch !== undefined && a.branch === b.branch;
const sameTitle = (a: PhaseDraft, b: PhaseDraft) => asTyped(a.title).toLowerCase() === asTyped(b.title).toLowerCase();
const isSameWork = (a: PhaseDraft, b: PhaseDraft) => sameBranch(a, b) || sameTitle(a, b);

/** Finds the old phase that each new one continues. Labels are tried last, since inserting a phase renumbers the rest. */
function pairUp(
  before: StackedPhase[],
  after: Phase[],
  mayGoByLabel: (old: StackedPhase, phase: Phase) => boolean,
): Map<Phase, StackedPhase> {
  const sameLabel = (old: Phase, phase: Phase) => old.label === phase.label;
  const tests = [
    sameBranch,
    (old: Phase, phase: Phase) => sameTitle(old, phase) && sameLabel(old, phase),
    sameTitle,
    (old: StackedPhase, phase: Phase) => sameLabel(old, phase) && mayGoByLabel(old, phase),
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

function changesBetween(before: StackedPhase[], pairs: Pair[]): PhaseChange[] {
  const about = ({ label, title, pr, branch }: StackedPhase) => ({ label, title, pr, branch });
  const kept = pairs.flatMap(({ phase, was, reworded, files }): PhaseChange[] => {
    if (!was) return [{ change: 'added', ...about(phase), details: [`on ${phase.base}`] }];
    const details = (['label', 'title', 'branch', 'base', 'kind', 'status'] as const)
      .filter((key) => was[key] !== phase[key])
      .map((key) => `${key} ${was[key] ?? 'none'} → ${phase[key]}`);
    details.push(...reworded, ...files);
    const { added, ticked, removed } = subtaskChanges(was.subtasks, phase.subtasks);
    const tasks = Object.entries({ added, ticked, removed }).filter(([, some]) => some.length > 0);
    details.push(...tasks.map(([verb, some]) => `${verb} ${some.map((task) => `"${task.title}"`).join(', ')}`));
    return details.length > 0 ? [{ change: 'changed', ...about(phase), branch: was.branch, details }] : [];
  });
  const removed = before.filter((phase) => !pairs.some(({ was }) => was === phase));
  return [...kept, ...removed.map((phase): PhaseChange => ({ change: 'removed', ...about(phase), details: [] }))];
}
