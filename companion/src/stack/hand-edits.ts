// A person may also delete or move a phase in the state file itself. Nothing there says what it was before, so yah
// remembers each plan's stack, and treats a change to it as the revision that `yah plan adopt` would have made.
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import type { PhaseChange } from '../plan/adopt.ts';
import { resolveStack, type StackedPhase } from '../plan/stack.ts';
import { NO_LINE, type Plan, type State } from '../plan/state.ts';
import { withThoseBelow } from './ownership.ts';
import { describeOutcome, holdRevisedPulls, type Revision, readRevision, recordRevision } from './revision.ts';

const pathOf = (checkout: Checkout) => repoData(checkout, 'known-stacks.json');

function readKnown(checkout: Checkout): Plan[] {
  const known = readJsonIfSound(pathOf(checkout));
  return Array.isArray(known) ? known : [];
}

const branchesOf = (plan: Plan) => resolveStack(plan, '').map(({ branch }) => branch);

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

/** The revisions that edits by hand amount to. It changes nothing. */
export async function readHandEdits(checkout: Checkout, state: State): Promise<Revision[]> {
  const known = readKnown(checkout);
  const revisions = state.plans.map((plan) => {
    const old = known.find((each) => isSamePlan(each, plan));
    return old && revisionBetween(checkout, state, withBranchesOf(plan, old), plan);
  });
  return (await Promise.all(revisions)).flatMap((revision) => revision ?? []);
}

/** Call it before anything is built on the plan or published. Answers with what becomes of each phase that an edit touched. */
export async function followHandEdits(checkout: Checkout, state: State): Promise<string[]> {
  if (state.doubts.some(({ blocksRun }) => blocksRun)) return [];
  const revisions = await readHandEdits(checkout, state);
  for (const revision of revisions) {
    await recordRevision(revision);
    await holdRevisedPulls(revision);
  }
  rememberStacks(checkout, state);
  return describeHandEdits(state, revisions);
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

  const isDropped = (name: string) => !inAnyPlan.includes(name) && unlanded.some(({ phase }) => phase.branch === name);
  const stranded = now.find(({ base }) => isDropped(base));
  if (!stranded) return revision;
  throw new Refusal(
    `${stranded.label} builds on ${stranded.base}, whose phase was deleted from ${state.name}. To drop that phase, take the base off ${stranded.label}'s line. To keep it, put its line back.`,
  );
}
