// What is to be done, worked out afresh from each snapshot. Nothing here remembers an earlier step, which is why
// a run can finish what another left half done.
import type { Content } from './content.ts';
import type { Gate, GateObjection } from './gate.ts';
import { memoOf } from './memo.ts';
import { gatesOf, objectionsIn } from './merge-rules.ts';
import { methodFor } from './mergeability.ts';
import type { CommitStatus, MergeMethod, PullOutline } from './pull-request.ts';
import { isFinished, statusesToCarry, wantsRestack } from './restacking.ts';
import { endedWithin, type InspectedPull, isMergeRequested, type Snapshot } from './snapshot.ts';
import { newBaseAfter, parentOf } from './stack.ts';
import { contentOf, freshContentOf, needsContent } from './stack-gate.ts';
import { hasBranchToDelete, isClosedByBaseDeletion, isInScope, isSupervised, mergedParentOf } from './supervision.ts';
import { isActionsBot, isSameActor } from './trust.ts';

/** Long enough for the daily run to make up for one that died between a merge and its dispatch. */
const DAYS_TO_DISPATCH = 2;

export type PullStep = { pull: InspectedPull } & (
  | { kind: 'restore'; baseSha: string }
  | { kind: 'retarget'; to: string }
  | { kind: 'merge'; method: MergeMethod }
  | { kind: 'enqueue' | 'dequeue' | 'delete' | 'read-again' | 'read-renames' | 'read-merge-base' | 'read-workflows' }
  | { kind: 'read-content'; needsGit: boolean }
  | { kind: 'restack'; result: NonNullable<Content['result']> }
  /** Posts on a restacked head the statuses that hold for it, where GitHub's rules ask for them there. */
  | { kind: 'carry'; statuses: CommitStatus[] }
  /** Puts it on top of its parent in one of GitHub's own stacks, or starts one. */
  | { kind: 'link'; parent: number; stack?: number }
  | { kind: 'dispatch'; workflow: string }
);

/** Most urgent first. Taking one changes the repository, so the others need a new read. */
export function* dueSteps(snapshot: Snapshot, mergedNow: ReadonlySet<number>): Generator<PullStep> {
  if (snapshot.rules.policyError) return;
  const pulls = [...snapshot.pulls.values()].sort((a, b) => a.number - b.number);
  for (const pull of pulls) yield* repairOf(pull, snapshot);

  const undecided: PullStep[] = [];
  for (const pull of pulls) {
    const step = nextStepToMerge(pull, snapshot);
    if (step?.kind === 'read-again') undecided.push(step);
    else if (step) yield step;
  }
  yield* undecided;

  for (const pull of pulls) yield* linkOf(pull, snapshot);
  for (const pull of pulls.toReversed()) yield* dispatchesOf(pull, snapshot, mergedNow);
  for (const pull of pulls) if (isDeletable(pull, snapshot)) yield { kind: 'delete', pull };
}

function repairOf(pull: InspectedPull, snapshot: Snapshot): PullStep[] {
  // GitHub moves the members of its own stacks, and refuses anyone else.
  if (pull.nativeStack || pull.state === 'merged') return [];
  const parent = mergedParentOf(pull, snapshot);
  if (!parent) return [];
  if (pull.state === 'closed') {
    return isClosedByBaseDeletion(pull, snapshot) ? [{ kind: 'restore', pull, baseSha: parent.head.sha }] : [];
  }
  const to = newBaseAfter(parent, snapshot);
  const isCircular = to === pull.base.name || (!pull.fork && to === pull.head.name);
  return isCircular ? [] : [{ kind: 'retarget', pull, to }];
}

function nextStepToMerge(pull: InspectedPull, snapshot: Snapshot): PullStep | undefined {
  const { rules, repository } = snapshot;
  if (pull.state !== 'open' || !isInScope(pull, snapshot)) return undefined;
  const isOurs = !rules.user && isSameActor(pull.queued?.by, repository.viewer);
  // The status comment of a plain stack tells its content too, and keeps the answer for the next run.
  const isShown = ['both', 'comment'].includes(rules.policy.map) && isSupervised(pull, snapshot);
  if (!isOurs && !((isMergeRequested(pull) || isShown) && rules.trunks.includes(pull.base.name))) return undefined;

  const objections = objectionsIn(gatesOf(pull, snapshot));
  if (objections.some(({ next }) => next === 'read-content')) return { kind: 'read-content', pull, needsGit: false };
  if (pull.queued) {
    // The queue knows nothing of a hold or a block that came after yah put it there.
    const isWithdrawn = objections.some(({ name, next }) => name !== 'mergeable' && !next);
    return isOurs && isWithdrawn ? { kind: 'dequeue', pull } : undefined;
  }
  const preparation = isFinished(objections, contentOf(pull, snapshot))
    ? preparationOf(pull, objections, snapshot)
    : undefined;
  if (preparation || objections.some(({ next }) => !next)) return preparation;

  const [open] = objections;
  if (open) return open.next && open.next !== 'read-content' ? { kind: open.next, pull } : undefined;
  if (needsContent(pull, snapshot) && !freshContentOf(pull, snapshot))
    return { kind: 'read-content', pull, needsGit: false };
  if (pull.baseRules.mergeQueue) return { kind: 'enqueue', pull };
  const method = methodFor(pull, snapshot);
  return method && { kind: 'merge', pull, method };
}

/** What the Action can do itself for a finished pull request that a gate holds. */
function preparationOf(
  pull: InspectedPull,
  objections: (Gate & GateObjection)[],
  snapshot: Snapshot,
): PullStep | undefined {
  if (objections.some(({ name }) => name === 'reading')) return { kind: 'read-again', pull };
  if (objections.some(({ mayBeDisabled }) => mayBeDisabled) && !snapshot.disabledWorkflows) {
    return { kind: 'read-workflows', pull };
  }
  const fresh = freshContentOf(pull, snapshot);
  const askGit: PullStep = { kind: 'read-content', pull, needsGit: true };
  if (wantsRestack(pull, objections, snapshot, contentOf(pull, snapshot))) {
    return fresh?.result ? { kind: 'restack', pull, result: fresh.result } : askGit;
  }
  const statuses = objections.every(({ name }) => name === 'mergeable') ? statusesToCarry(pull, snapshot) : [];
  if (statuses.length === 0 || snapshot.rules.user) return undefined;
  return fresh ? { kind: 'carry', pull, statuses } : askGit;
}

function linkOf(pull: InspectedPull, snapshot: Snapshot): PullStep[] {
  if (!snapshot.rules.policy.native_stacks || pull.nativeStack || !isInScope(pull, snapshot)) return [];
  const parent = snapshot.pulls.get(parentOf(pull, snapshot)?.number ?? 0);
  if (!parent || ![pull, parent].every((each) => each.state === 'open' && !each.fork && isMergeRequested(each)))
    return [];
  const isRoomOnTop = parent.nativeStack ? parent.nativeStack.isTop : snapshot.rules.trunks.includes(parent.base.name);
  return isRoomOnTop ? [{ kind: 'link', pull, parent: parent.number, stack: parent.nativeStack?.number }] : [];
}

function dispatchesOf(pull: InspectedPull, snapshot: Snapshot, mergedNow: ReadonlySet<number>): PullStep[] {
  const { rules, repository, access } = snapshot;
  const { afterMerge, merge } = pull;
  if (!afterMerge || rules.policy.after_merge.length === 0 || !rules.trunks.includes(pull.base.name)) return [];
  const wasOurs =
    !rules.user && isMergeRequested(pull) && (isActionsBot(merge?.by) || isSameActor(merge?.by, repository.viewer));
  const isLeftOver = wasOurs && endedWithin(DAYS_TO_DISPATCH, pull, snapshot) && !memoOf(pull, access).ended;
  if (!mergedNow.has(pull.number) && !isLeftOver) return [];
  return rules.policy.after_merge
    .map((path) => path.replace(/^.*\//, ''))
    .filter((workflow) => !afterMerge.dispatched.includes(workflow))
    .map((workflow) => ({ kind: 'dispatch', pull, workflow }));
}

function isDeletable(pull: InspectedPull, snapshot: Snapshot): boolean {
  if (!hasBranchToDelete(pull, snapshot) || pull.headProtected || pull.afterMerge?.openOnBranch.length !== 0)
    return false;
  const needsIt = (other: PullOutline) => other.base.name === pull.head.name && isClosedByBaseDeletion(other, snapshot);
  return snapshot.rules.trunks.includes(newBaseAfter(pull, snapshot)) && ![...snapshot.outlines.values()].some(needsIt);
}
