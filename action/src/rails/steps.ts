// What is to be done, worked out afresh from each snapshot. Nothing here remembers an earlier step, which is why
// a run can finish what another left half done.
import { memoOf } from './memo.ts';
import { gatesOf, objectionsIn } from './merge-rules.ts';
import { methodFor } from './mergeability.ts';
import type { MergeMethod, PullOutline } from './pull-request.ts';
import { endedWithin, type InspectedPull, isOffered, type Snapshot } from './snapshot.ts';
import { landingOf } from './stack.ts';
import { hasSpentBranch, isInScope, isStranded, mergedParentOf } from './supervision.ts';
import { isActionsBot, isSameActor } from './trust.ts';

/** Long enough for the daily run to make up for one that died between a merge and its dispatch. */
const DAYS_TO_DISPATCH = 2;

export type Step = { pull: InspectedPull } & (
  | { kind: 'restore'; baseSha: string }
  | { kind: 'retarget'; to: string }
  | { kind: 'merge'; method: MergeMethod }
  | { kind: 'enqueue' | 'dequeue' | 'delete' | 'read-again' | 'read-renames' | 'read-merge-base' | 'read-undone' }
  | { kind: 'dispatch'; workflow: string }
);

/** Most urgent first. Only the first can be taken without another read. */
export function* dueSteps(snapshot: Snapshot, mergedNow: ReadonlySet<number>): Generator<Step> {
  if (snapshot.rules.policyError) return;
  const pulls = [...snapshot.pulls.values()].sort((a, b) => a.number - b.number);
  for (const pull of pulls) yield* repairOf(pull, snapshot);

  const undecided: Step[] = [];
  for (const pull of pulls) {
    const step = landingStepOf(pull, snapshot);
    if (step?.kind === 'read-again') undecided.push(step);
    else if (step) yield step;
  }
  yield* undecided;

  for (const pull of pulls.toReversed()) yield* dispatchesOf(pull, snapshot, mergedNow);
  for (const pull of pulls) if (isDeletable(pull, snapshot)) yield { kind: 'delete', pull };
}

function repairOf(pull: InspectedPull, snapshot: Snapshot): Step[] {
  // GitHub moves the members of its own stacks, and refuses anyone else.
  if (pull.nativeStack || pull.state === 'merged') return [];
  const parent = mergedParentOf(pull, snapshot);
  if (!parent) return [];
  if (pull.state === 'closed') {
    return isStranded(pull, snapshot) ? [{ kind: 'restore', pull, baseSha: parent.head.sha }] : [];
  }
  // A protected branch that nobody brought to yah is most likely a release line, and its pull requests belong on it.
  const isReleaseLine = snapshot.pulls.get(parent.number)?.headProtected && !isOffered(parent) && !isOffered(pull);
  const to = landingOf(parent, snapshot);
  const isCircular = to === pull.base.name || (!pull.fork && to === pull.head.name);
  return isReleaseLine || isCircular ? [] : [{ kind: 'retarget', pull, to }];
}

function landingStepOf(pull: InspectedPull, snapshot: Snapshot): Step | undefined {
  if (pull.state !== 'open' || !isInScope(pull, snapshot)) return undefined;
  const isOurs = !snapshot.rules.user && isSameActor(pull.queued?.by, snapshot.repository.viewer);
  if (!isOurs && !(isOffered(pull) && snapshot.rules.trunks.includes(pull.base.name))) return undefined;

  const objections = objectionsIn(gatesOf(pull, snapshot));
  const isHeld = objections.some(({ next }) => !next);
  if (pull.queued) {
    // The queue knows nothing of a hold or a block that came after yah put it there.
    const isWithdrawn = objections.some(({ name, next }) => name !== 'mergeable' && !next);
    return isOurs && isWithdrawn ? { kind: 'dequeue', pull } : undefined;
  }
  if (isHeld) return undefined;
  const [open] = objections;
  if (open) return open.next && { kind: open.next, pull };
  if (pull.baseRules.mergeQueue) return { kind: 'enqueue', pull };
  const method = methodFor(pull, snapshot);
  return method && { kind: 'merge', pull, method };
}

function dispatchesOf(pull: InspectedPull, snapshot: Snapshot, mergedNow: ReadonlySet<number>): Step[] {
  const { rules, repository, access } = snapshot;
  const { aftermath, merge } = pull;
  if (!aftermath || rules.policy.after_merge.length === 0 || !rules.trunks.includes(pull.base.name)) return [];
  const wasOurs =
    !rules.user && isOffered(pull) && (isActionsBot(merge?.by) || isSameActor(merge?.by, repository.viewer));
  const isLeftOver = wasOurs && endedWithin(DAYS_TO_DISPATCH, pull, snapshot) && !memoOf(pull, access).ended;
  if (!mergedNow.has(pull.number) && !isLeftOver) return [];
  return rules.policy.after_merge
    .map((path) => path.replace(/^.*\//, ''))
    .filter((workflow) => !aftermath.dispatched.includes(workflow))
    .map((workflow) => ({ kind: 'dispatch', pull, workflow }));
}

function isDeletable(pull: InspectedPull, snapshot: Snapshot): boolean {
  if (!hasSpentBranch(pull, snapshot) || pull.headProtected || pull.aftermath?.openOnBranch.length !== 0) return false;
  const needsIt = (other: PullOutline) => other.base.name === pull.head.name && isStranded(other, snapshot);
  return snapshot.rules.trunks.includes(landingOf(pull, snapshot)) && ![...snapshot.outlines.values()].some(needsIt);
}
