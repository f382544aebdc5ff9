// A person may also delete or move a phase in the state file itself. Nothing there says what it was before, so yah
// remembers each plan's stack, and treats a change to it as the revision that `yah plan adopt` would have made.
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import { decodeText } from '../base/files/text.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import { readBlobs } from '../base/git/files.ts';
import { gitLine } from '../base/git/git.ts';
import { someOf } from '../base/text/wording.ts';
import type { PhaseChange } from '../plan/adopt.ts';
import { resolveStack, type StackedPhase } from '../plan/stack.ts';
import { NO_LINE, type Plan, type State } from '../plan/state.ts';
import { openStateFile, stateOf } from '../plan/state-file.ts';
import { withThoseBelow } from './ownership.ts';
import { describeOutcome, holdRevisedPulls, type Revision, readRevision, recordRevision } from './revision.ts';

/** How many committed versions of the state file are searched for the remembered stack. */
const MOST_VERSIONS = 50;

const pathOf = (checkout: Checkout) => repoData(checkout, 'known-stacks.json');

function readKnown(checkout: Checkout): Plan[] {
  const known = readJsonIfSound(pathOf(checkout));
  return Array.isArray(known) ? known : [];
}

const branchesOf = (plan: Plan) => resolveStack(plan, '').map(({ branch }) => branch);

const shapeOf = (plan: Plan) => JSON.stringify(resolveStack(plan, '').map(({ branch, base }) => [branch, base]));

/** A title or a file can be used again for other work, so the two must also have a branch in common. */
const isSamePlan = (a: Plan, b: Plan) =>
  (a.title === b.title || a.file === b.file) && branchesOf(a).some((branch) => branchesOf(b).includes(branch));

/** Only what says how the phases stand, with each branch and parent spelled out. */
function stackOnly(plan: Plan): Plan {
  const phases = resolveStack(plan, '').map(({ label, title, branch, base, pr, kind, status, waitsOnYou }) => {
    return { label, title, branch, base: base || undefined, pr, kind, status, waitsOnYou, subtasks: [], line: NO_LINE };
  });
  return JSON.parse(JSON.stringify({ title: plan.title, file: plan.file, line: NO_LINE, phases }));
}

export function rememberStacks(checkout: Checkout, { plans }: Pick<State, 'plans'>): void {
  const known = readKnown(checkout);
  const isReplaced = (old: Plan) => plans.some((plan) => plan.title === old.title || isSamePlan(plan, old));
  const now = [...plans.map(stackOnly), ...known.filter((old) => !isReplaced(old))];
  if (!isDeepStrictEqual(known, now)) writeCache(pathOf(checkout), now);
}

/**
 * The revisions that edits by hand amount to, and the plans that are only out of date. It changes nothing, and refuses
 * if the plan whose title is `workedOn` is so out of date that it misplaces unmerged work.
 */
export async function readHandEdits(checkout: Checkout, state: State, workedOn?: string) {
  const known = readKnown(checkout);
  const revisions: Revision[] = [];
  const outOfDate: Plan[] = [];
  for (const plan of state.plans) {
    const remembered = known.find((each) => isSamePlan(each, plan));
    const old = remembered && withBranchesOf(plan, remembered);
    if (!old || shapeOf(old) === shapeOf(plan)) continue;
    const isOlder = await isOlderVersion(checkout, old, plan);
    if (isOlder) outOfDate.push(plan);
    if (isOlder && plan.title !== workedOn) continue;
    const revision = await revisionBetween(checkout, state, old, plan);
    if (revision && isOlder) {
      throw new Refusal(
        `${state.name} has the phases of an older commit, and not those that "${plan.title}" was last built with. Bring the newer file back, with \`git stash pop\` or by switching branches. To drop or move a phase, put the lines back as they were and adopt a revised plan file.`,
      );
    }
    if (revision) revisions.push(revision);
  }
  return { revisions, outOfDate };
}

/** Call it before anything is built on the plan or published. Answers with what becomes of each phase that an edit touched. */
export async function followHandEdits(checkout: Checkout, state: State, workedOn?: string): Promise<string[]> {
  if (state.doubts.some(({ blocksRun }) => blocksRun)) return [];
  const { revisions, outOfDate } = await readHandEdits(checkout, state, workedOn);
  for (const revision of revisions) {
    await recordRevision(revision);
    await holdRevisedPulls(revision);
  }
  rememberStacks(checkout, { plans: state.plans.filter((plan) => !outOfDate.includes(plan)) });
  return describeHandEdits(state, revisions);
}

/**
 * A stash, another branch or another worktree can show a committed file from before the plan changed. Its stack is then
 * that of HEAD, and no commit that led to HEAD had the remembered one.
 */
async function isOlderVersion(checkout: Checkout, remembered: Plan, plan: Plan): Promise<boolean> {
  const opened = openStateFile(checkout);
  const { root } = opened.owner;
  const lastChanges = ['rev-list', `--max-count=${MOST_VERSIONS}`, '--ignore-missing', 'HEAD', '--', opened.name];
  const commits = (await gitLine(root, lastChanges)).split('\n').filter(Boolean);
  const versions = await readBlobs(
    root,
    commits.map((commit) => `${commit}:${opened.name}`),
  );
  const shapes = versions.map((bytes) => {
    const committed = stateOf({ ...opened, text: decodeText(bytes) }).plans.find((each) => isSamePlan(each, plan));
    return committed && shapeOf(withBranchesOf(plan, stackOnly(committed)));
  });
  return shapes[0] === shapeOf(plan) && !shapes.includes(shapeOf(remembered));
}

export const describeHandEdits = ({ name }: State, revisions: Revision[]) =>
  revisions.flatMap(({ outcomes }) => outcomes.map((outcome) => `${name} was edited. ${describeOutcome(outcome)}`));

/** A phase whose branch was renamed or replaced is still the same phase. */
function withBranchesOf(plan: Plan, old: Plan): Plan {
  const fresh = resolveStack(plan, '').filter(({ branch }) => !branchesOf(old).includes(branch));
  const nameNow = (name?: string) => {
    const was = old.phases.find(({ branch }) => name && branch === name && !branchesOf(plan).includes(name));
    return (was && fresh.find(({ title, pr }) => title === was.title || (pr && pr === was.pr))?.branch) ?? name;
  };
  const phases = old.phases.map((phase) => ({ ...phase, branch: nameNow(phase.branch), base: nameNow(phase.base) }));
  return { ...old, phases };
}

async function revisionBetween(checkout: Checkout, state: State, old: Plan, plan: Plan) {
  const [before, now] = [resolveStack(old, ''), resolveStack(plan, '')];
  const below = (stack: StackedPhase[], name: string) =>
    stack.flatMap((phase) => (phase.branch === name ? withThoseBelow(phase, stack).map(({ branch }) => branch) : []));
  const inAnyPlan = state.plans.flatMap(branchesOf);
  const dropped = before.filter(({ branch }) => !inAnyPlan.includes(branch));
  const onPurpose = now.flatMap(({ base, parent }) => (parent ? [] : below(before, base)));
  const movedAway = now.flatMap(({ branch }) =>
    below(before, branch).filter((each) => !below(now, branch).includes(each) && !onPurpose.includes(each)),
  );
  const gone = [...dropped.map(({ branch }) => branch), ...movedAway];
  const changes = before
    .filter(({ branch }) => gone.includes(branch))
    .map((was): PhaseChange => {
      const { label, title, branch } = was;
      return { change: dropped.includes(was) ? 'removed' : 'changed', label, title, branch, details: [] };
    });
  // A phase that went to another plan is not dropped.
  const elsewhere = old.phases.filter(
    ({ branch = '' }) => inAnyPlan.includes(branch) && !branchesOf(plan).includes(branch),
  );
  const revised = { ...plan, phases: [...plan.phases, ...elsewhere] };
  const revision = await readRevision(checkout, { revises: old, plan: revised, changes });
  // Deleting the line of a phase that has landed, or that has no work yet, is only tidying.
  const unlanded = revision?.views.filter(({ phase, head, landed }) => gone.includes(phase.branch) && head && !landed);
  if (!unlanded?.length) return undefined;
  // After a squash, only GitHub can tell that a phase has landed.
  if (revision?.problem) {
    const labels = someOf(unlanded.map(({ phase }) => phase.label));
    throw new Refusal(
      `${state.name} was edited, and what that means depends on whether ${labels} has merged. Origin could not be asked, so nothing was changed. ${revision.problem}`,
    );
  }

  const isDropped = (name: string) => !inAnyPlan.includes(name) && unlanded.some(({ phase }) => phase.branch === name);
  // Someone who clears the ticked lines away deletes the first of them too, and does not mean to drop that work.
  const first = revision?.views.find(({ landed }) => !landed);
  if (first?.pull?.state === 'open' && isDropped(first.phase.branch)) {
    throw new Refusal(
      `${first.phase.label} was deleted from ${state.name}, but #${first.pull.number} has not merged. To keep its work, put the line back until it has. To drop it, close #${first.pull.number} and run this again.`,
    );
  }
  const stranded = now.find(({ base }) => isDropped(base));
  if (!stranded) return revision;
  throw new Refusal(
    `${stranded.label} builds on ${stranded.base}, whose phase was deleted from ${state.name}. To drop that phase, take the base off ${stranded.label}'s line. To keep it, put its line back.`,
  );
}
