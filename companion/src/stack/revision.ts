// What a revision of the plan means for its branches and pull requests. `yah plan adopt` shows it, and a run does it.
import { postStatus, removeLabel } from '../../../action/src/github/writes.ts';
import { AUTO_MERGE_LABEL } from '../../../action/src/rails/names.ts';
import { hasLabel } from '../../../action/src/rails/pull-request.ts';
import { PHASE_CONTEXT } from '../../../action/src/rails/statuses.ts';
import { messageOf } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { fnv1a } from '../base/text/hash.ts';
import { someOf } from '../base/text/wording.ts';
import type { Adoption, PhaseChange } from '../plan/adopt.ts';
import { changeBranchRecords, readBranchRecords, recordsOfPlan } from '../plan/branch-records.ts';
import type { StackedPhase } from '../plan/stack.ts';
import type { Plan } from '../plan/state.ts';
import { readRunBranches } from '../workspace/branches.ts';
import { stackOfPlan } from './find.ts';
import { foreignBranchesIn, withOwners } from './ownership.ts';
import { localProject, openProject, type Project } from './project.ts';
import { announceJudge } from './publish.ts';
import { type PhaseView, readStack } from './view.ts';

/** What becomes of the work that a phase has so far. */
export interface RevisionEffect {
  label: string;
  branch: string;
  number?: number;
  change: PhaseChange['change'];
  fate: 'dropped' | 'replaced' | 'reopened' | 'moved' | 'renamed' | 'landed';
  text: string;
  /** A person's `yah:auto-merge` was about work that the plan no longer wants as it is. */
  losesLabel?: boolean;
}

type Revising = Pick<Adoption, 'revises' | 'plan' | 'changes'>;

export interface Revision {
  project: Project;
  old: Plan;
  adoption: Revising;
  /** The stack as it stood before. */
  views: PhaseView[];
  outcomes: RevisionEffect[];
  /** Why origin could not be asked. */
  problem?: string;
}

/** Undefined for a new plan, and for a revision that changes no phase. With origin out of reach it goes by what is here. */
export async function readRevision(checkout: Checkout, adoption: Revising): Promise<Revision | undefined> {
  const { revises: old, changes } = adoption;
  if (!old || !changes?.length) return undefined;
  const runBranches = await readRunBranches(checkout);
  const readFrom = async (open: typeof localProject, problem?: string) => {
    const opened = await open(checkout);
    return revisionIn({ ...opened, trunk: opened.trunk ?? 'main', runBranches }, old, adoption, problem);
  };
  return readFrom(openProject).catch((error) => readFrom(localProject, messageOf(error)));
}

async function revisionIn(project: Project, old: Plan, adoption: Revising, problem?: string): Promise<Revision> {
  const views = await readStack(project, stackOfPlan(project, old));
  const known = recordsOfPlan(readBranchRecords(project.checkout), old.title);
  const records = await withOwners(project, old.title, views, known);
  const planned = stackOfPlan(project, adoption.plan).phases;

  const outcomes: RevisionEffect[] = [];
  // The stack as it will be. A branch that gets replaced leaves it, which displaces those that hold its commits.
  let phases = planned;
  for (const view of views.filter(({ head, phase }) => head ?? phase.pr)) {
    const { branch } = view.phase;
    const now = planned.find((each) => each.branch === branch);
    const foreign = await foreignBranchesIn(project, view, { phases, views, records });
    const change = adoption.changes?.find((each) => each.branch === branch && each.change !== 'added');
    const outcome = outcomeOf(view, now, foreign, change);
    if (!outcome) continue;
    if (outcome.fate === 'replaced' || (outcome.fate === 'reopened' && view.pull?.state === 'merged'))
      phases = phases.map((each) => (each === now ? { ...each, branch: '' } : each));
    const { label } = now ?? view.phase;
    const number = view.pull?.number ?? view.phase.pr;
    const isLabelled = view.pull?.state === 'open' && hasLabel(view.pull, AUTO_MERGE_LABEL);
    const losesLabel = (isLabelled && ['dropped', 'replaced', 'reopened'].includes(outcome.fate)) || undefined;
    outcomes.push({ label, branch, number, change: change?.change ?? 'changed', ...outcome, losesLabel });
  }
  return { project, old, adoption, views, outcomes, problem };
}

function outcomeOf(
  { phase: was, landed, pull }: PhaseView,
  now: StackedPhase | undefined,
  foreign: string[],
  change: PhaseChange | undefined,
): Pick<RevisionEffect, 'fate' | 'text'> | undefined {
  const hasMerged = pull?.state === 'merged';
  if (!now && hasMerged) return { fate: 'landed', text: 'has merged, so its code stays. To take it out, add a phase' };
  if (!now)
    return { fate: 'dropped', text: `is dropped. Its code will not land, and its branch ${was.branch} is kept` };
  const isReopened = was.status === 'closed' && now.status !== 'closed';
  if (isReopened && hasMerged)
    return { fate: 'reopened', text: 'has merged, so what is now asked of it gets a new branch and pull request' };
  if (landed && !isReopened) return undefined;
  const again = isReopened ? ', and is built again to its new terms' : '';
  if (foreign.length > 0)
    return { fate: 'replaced', text: `moves to a new branch without the commits of ${someOf(foreign)}${again}` };
  if (isReopened) return { fate: 'reopened', text: 'is open again, and is built to its new terms on the same branch' };
  if (now.base !== was.base) return { fate: 'moved', text: `keeps its branch, and will stand on ${now.base}` };
  return change && { fate: 'renamed', text: 'keeps its commits, and its description is brought up to date' };
}

export function describeOutcome({ label, number, fate, text, losesLabel }: RevisionEffect): string {
  if (!number) return `${label} ${text}.`;
  const ending = { dropped: ' The pull request is closed.', replaced: ' A new pull request replaces this one.' };
  const unlabelled = losesLabel ? ` The label ${AUTO_MERGE_LABEL} is taken off.` : '';
  return `Touches PR #${number}: ${label} ${text}.${unlabelled}${fate === 'dropped' || fate === 'replaced' ? ending[fate] : ''}`;
}

/** The same in every clone that adopts the same change. */
const idOf = ({ changes }: Revising) => (fnv1a(JSON.stringify(changes)) >>> 0).toString(16);

/** Records which phase each commit belongs to. Call it before the plan changes, while the old order of phases still shows that. */
export function recordRevision({ project, old, adoption, views, outcomes }: Revision): Promise<void> {
  const { phases } = stackOfPlan(project, adoption.plan);
  return changeBranchRecords(project.checkout, old.title, async (known) =>
    (await withOwners(project, old.title, views, known)).map((before) => {
      const record = { ...before, revisions: [...(before.revisions ?? []), idOf(adoption)] };
      const { branch } = record;
      const plans = [...new Set([...record.plans, adoption.plan.title])];
      const isReopened =
        record.isReopened || outcomes.some((each) => each.branch === branch && each.fate === 'reopened');
      if (phases.some((each) => each.branch === branch))
        return { ...record, plans, isReopened, isDropped: undefined, isRetired: undefined };
      return { ...record, plans, isDropped: record.isDropped || views.some(({ phase }) => phase.branch === branch) };
    }),
  );
}

/** Takes back the proof of each pull request that must not merge as it is, since the Action may look before a run does. */
export async function holdRevisedPulls({ project: { github }, adoption, views, outcomes }: Revision): Promise<void> {
  for (const { phase, pull, mergeBase } of views) {
    const { fate, losesLabel } = outcomes.find(({ branch }) => branch === phase.branch) ?? {};
    if (!github || pull?.state !== 'open' || !fate || fate === 'renamed') continue;
    const description = `The plan was revised (${idOf(adoption)}). The next run brings this pull request in line with it`;
    await postStatus(github, pull.head.sha, { context: PHASE_CONTEXT, state: 'pending', description });
    // The status holds only this commit, and the label would count again after the next push.
    if (losesLabel) await removeLabel(github, pull, AUTO_MERGE_LABEL);
    // Its verdict was about the old done-when.
    if (fate === 'reopened' && pull.judge && mergeBase) await announceJudge(github, pull.head.sha, mergeBase);
  }
}
