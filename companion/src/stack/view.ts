// Where each phase of a stack stands in git and on GitHub, at one moment.
import { pullOfBranch, readPulls, type TrackedPull } from '../../../action/src/github/pulls.ts';
import { Refusal } from '../base/errors.ts';
import { someOf } from '../base/text/wording.ts';
import { type BranchRecord, readBranchRecords, recordsOfPlan, successionOf } from '../plan/branch-records.ts';
import type { StackedPhase } from '../plan/stack.ts';
import { type Incoming, incomingMerges, strandedTip } from './incoming.ts';
import { foreignBranchesIn, workToTakeOver } from './ownership.ts';
import { fetchBranches, fetchHeadOf, type Project, readTips, type Tips } from './project.ts';

export interface Stack {
  /** Absent for pull requests that belong to no plan. */
  planTitle?: string;
  phases: StackedPhase[];
}

export interface PhaseView {
  phase: StackedPhase;
  pull?: TrackedPull;
  /** Its earlier pull requests, which a revision of the plan replaced before they merged. */
  replaced?: TrackedPull[];
  /** Nothing of it is left to land: it has merged, or it was closed with no change of its own. */
  landed: boolean;
  /** The branch it stands on now, which is lower than the plan's once its parent has landed. */
  base: string;
  baseTip?: string;
  /** The phase whose branch that is. */
  parent?: PhaseView;
  local?: string;
  pushed?: string;
  /** The local tip, else origin's. Absent until the branch exists. */
  head?: string;
  mergeBase?: string;
  hasChanges: boolean;
  /** What has to be merged into it, in order. */
  incoming: Incoming[];
  /** For a merged phase: a tip with commits that came too late, and that no later phase has taken up. */
  stranded?: string;
  /** The tips of the branches on which the stack lands. What they have belongs to no phase. */
  trunkTips: string[];
  /** What revisions of the plan have recorded about its branch. */
  record?: BranchRecord;
  /** Why a revision of the plan means that it has to move to a new branch. */
  displaced?: string;
  /** Its pull request still describes the plan as it was before a revision. */
  isOutdated?: boolean;
  /** A revision holds its pull request, and only the clone that adopted it knows which commits have to go. */
  isRevisedElsewhere?: boolean;
}

/** `yah plan adopt` holds a pull request with a `yah/phase` status whose description starts like this. */
const REVISION_HOLD = /^The plan was revised \((\w+)\)/;

/** The pull requests whose reviews count for this phase: its own, and those that it replaced. */
export const discussionsOf = ({ pull, replaced = [] }: PhaseView) => (pull ? [pull, ...replaced] : []);

export async function readStack(project: Project, stack: Stack): Promise<PhaseView[]> {
  const { phases } = stack;
  const branches = phases.map(({ branch }) => branch);
  const records = recordsOfPlan(readBranchRecords(project.checkout), stack.planTitle);
  const replacedBy = (branch: string) =>
    records.flatMap((each) => (successionOf(records, each.branch).includes(branch, 1) ? (each.pr ?? []) : []));
  const numbers = [...phases.flatMap(({ pr }) => pr ?? []), ...branches.flatMap(replacedBy)];
  const unnumbered = phases.flatMap(({ pr, branch }) => (pr ? [] : branch));
  // GitHub first, so that the fetch brings every commit that it named.
  const pulls = project.github ? await readPulls(project.github, { branches: unnumbered, numbers }) : [];
  // A replacement names the pull requests before it, which a clone that did not make it has no record of.
  const unread = pulls.flatMap(({ record }) => record?.replaces ?? []).filter((number) => !numbers.includes(number));
  if (project.github) pulls.push(...(await readPulls(project.github, { numbers: unread })));
  const bases = [...phases.map(({ base }) => base), ...pulls.map(({ base }) => base.name)];
  await fetchBranches(project, [...branches, ...bases, ...(project.trunk ? [project.trunk] : [])]);
  const tips = await readTips(project);
  const trunkTips = [
    ...new Set([...phases.flatMap(({ base, parent }) => (parent ? [] : base)), project.trunk ?? '']),
  ].flatMap((name) => tips.pushed(name) ?? tips.local(name) ?? []);
  const heads = branches.flatMap((branch) => localTip(project, tips, branch) ?? tips.pushed(branch) ?? []);
  await project.history.learn(heads, trunkTips);

  const views = new Map<string, Promise<PhaseView>>();
  const viewOf = (branch: string): Promise<PhaseView> | undefined => {
    const phase = phases.find((each) => each.branch === branch);
    if (phase && !views.has(branch)) {
      views.set(branch, readPhase(project, { tips, records, trunkTips }, phase, pullOf(stack, phase, pulls), viewOf));
    }
    return views.get(branch);
  };
  const all = await Promise.all(branches.flatMap((branch) => viewOf(branch) ?? []));
  for (const view of all) {
    const { stranded } = view;
    if (!stranded) continue;
    for (const { head } of all.filter((other) => other !== view))
      if (head && (await project.history.contains(head, stranded))) view.stranded = undefined;
  }
  for (const view of all) {
    view.displaced = whyDisplaced(view, await foreignBranchesIn(project, view, { phases, views: all, records }));
    const earlier = [...replacedBy(view.phase.branch), ...(view.pull?.record?.replaces ?? [])];
    view.replaced = pulls.filter(({ number, state }) => earlier.includes(number) && state !== 'merged');
    view.isOutdated = records.length > 0 && describesOtherPhases(view, phases);
    const revision = view.pull?.state === 'open' && view.pull.phase?.description.match(REVISION_HOLD)?.[1];
    view.isRevisedElsewhere = revision ? !view.record?.revisions?.includes(revision) : false;
    // A displaced phase gets a new pull request, so its old one being closed must not stop the run.
    if (view.displaced && view.pull?.state === 'closed') view.pull = undefined;
    view.incoming = await incomingMerges(project, view, landedBelow(view, all));
  }
  return all;
}

const localTip = ({ runBranches }: Project, tips: Tips, branch: string) =>
  runBranches ? runBranches.tip(branch) : tips.local(branch);

function whyDisplaced({ phase, pull, record }: PhaseView, foreign: string[]): string | undefined {
  if (foreign.length > 0) return `${phase.branch} holds commits of ${someOf(foreign)}`;
  const isBuiltAgain = record?.isReopened && phase.status !== 'closed' && pull?.state === 'merged';
  return isBuiltAgain ? `#${pull.number} has merged` : undefined;
}

function describesOtherPhases({ pull }: PhaseView, phases: StackedPhase[]): boolean {
  const described = pull?.record?.phases ?? [];
  const isSame = (phase: StackedPhase, index: number) => {
    const { label, title = '', branch, base } = described[index] ?? {};
    // In the record a long title is cut, and a secret is masked.
    const hasTitle = /…$|\[masked\]/.test(title) || title === phase.title;
    return hasTitle && label === phase.label && branch === phase.branch && base === phase.base;
  };
  return pull?.state === 'open' && (described.length !== phases.length || !phases.every(isSame));
}

/** A branch name can be used again, so an ended pull request counts for an open phase only if it says it is this one's. */
function pullOf({ planTitle }: Stack, phase: StackedPhase, pulls: TrackedPull[]): TrackedPull | undefined {
  if (phase.pr) return namedPull(phase, pulls);
  const pull = pullOfBranch(pulls, phase.branch);
  if (!pull || pull.state === 'open' || phase.status === 'closed') return pull;
  const { record } = pull;
  return pull.state === 'merged' && record?.plan === planTitle && record?.phase === phase.label ? pull : undefined;
}

/** With a mistyped number, yah would write the phase's record on someone else's pull request. */
function namedPull({ label, pr, branch }: StackedPhase, pulls: TrackedPull[]): TrackedPull | undefined {
  const pull = pulls.find(({ number }) => number === pr);
  if (pull?.state !== 'open' || (pull.head.name === branch && !pull.fork)) return pull;
  throw new Refusal(
    `${label} names PR #${pr}, which is of ${pull.fork ? 'a fork' : pull.head.name} and not of ${branch}. Correct the phase's branch or its number.`,
  );
}

async function readPhase(
  project: Project,
  { tips, records, trunkTips }: { tips: Tips; records: BranchRecord[]; trunkTips: string[] },
  phase: StackedPhase,
  pull: TrackedPull | undefined,
  viewOf: (branch: string) => Promise<PhaseView> | undefined,
): Promise<PhaseView> {
  const merged = pull?.state === 'merged';
  const recordOf = (name?: string) => records.find(({ branch }) => branch === name);
  // A person may aim the bottom pull request elsewhere. One on another phase's branch is from before a revision.
  const followsPull = merged || (!phase.parent && !recordOf(pull?.base.name));
  let base = pull && followsPull ? pull.base.name : phase.base;
  let parent = phase.parent ? await viewOf(phase.base) : undefined;
  if (parent?.landed && base === phase.base) ({ base, parent } = parent);
  else if (base !== phase.base) parent = undefined;

  const local = localTip(project, tips, phase.branch);
  const pushed = tips.pushed(phase.branch);
  const record = recordOf(phase.branch);
  const view = { phase, pull, base, parent, local, pushed, trunkTips, record, incoming: [], hasChanges: false };
  // Origin's copy, so that a person's unpushed commits are not pushed with the phase.
  const baseTip = parent ? parent.head : (tips.pushed(base) ?? tips.local(base));
  if (merged) {
    await fetchHeadOf(project, pull);
    const stranded = await strandedTip(
      project,
      pull,
      [project.runBranches?.toMerge(phase.branch), local, pushed],
      baseTip,
    );
    return { ...view, baseTip, head: pull.head.sha, landed: true, stranded };
  }
  const head = local ?? pushed;
  // A spike's code is thrown away, so what stood on it stands on its base.
  if (phase.kind === 'spike' && phase.status === 'closed')
    return { ...view, pull: undefined, baseTip, head, landed: true };
  const mergeBase = head && baseTip && (await project.history.mergeBase(head, baseTip));
  const hasChanges = head !== undefined && (!baseTip || (await project.history.changes(head, baseTip)));
  // After two phases swap places, the lower branch still has the upper one's commits, which then only looks empty.
  const below = record && baseTip ? await project.history.between([baseTip], trunkTips) : [];
  const isHeldBelow = below.some((commit) => record?.commits.includes(commit));
  const isEmpty = !hasChanges && !pull && !isHeldBelow && !workToTakeOver({ record, head });
  return { ...view, baseTip, head, mergeBase, hasChanges, landed: phase.status === 'closed' && isEmpty };
}

/** The landed phases between a phase and what it stands on now, nearest first. */
function landedBelow({ phase }: PhaseView, all: PhaseView[]): PhaseView[] {
  const below = all.find((view) => view.phase.label === phase.parent);
  return below?.landed ? [below, ...landedBelow(below, all)] : [];
}
