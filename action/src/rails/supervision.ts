// Which pull requests yah looks at. Any other is never read in full and never written to.
import { readMemory } from '../map/memory.ts';
import { readSection } from '../map/section.ts';
import { AUTO_MERGE_LABEL } from './names.ts';
import { eventsOf, type PullOutline } from './pull-request.ts';
import { endedWithin, isMergeRequested, type Snapshot } from './snapshot.ts';
import { isLongLived, isStacked, openChildrenOf, parentOf, wasSetBack } from './stack.ts';
import { isSameActor } from './trust.ts';

/** A pull request that ended longer ago than this is neither reopened nor commented on. */
export const DAYS_TO_REVISIT = 7;
/** How many ended pull requests are looked at again, in case the run that saw them end died. */
const LAST_ENDED = 3;
const LAST_UNDRAWN = 20;

/** Standing in for the Action, a person's token acts on that person's pull requests. */
export function isInScope(pull: PullOutline, { rules, repository }: Snapshot): boolean {
  return !rules.user || isSameActor(pull.author, repository.viewer);
}

export function isSupervised(pull: PullOutline, snapshot: Snapshot): boolean {
  return isInScope(pull, snapshot) && (isMergeRequested(pull) || isStacked(pull, snapshot));
}

/** It may have a map or a status comment from a time when it was supervised. */
function wasSupervised(pull: PullOutline): boolean {
  const wasLabelled = eventsOf(pull, 'labeled').some(({ label }) => label === AUTO_MERGE_LABEL);
  return wasLabelled || (!pull.fork && readSection(pull.body, 'map') !== undefined);
}

/**
 * Whether its map shows it as ended. That suggests that its status comment does too, without a read of the comments.
 */
function isDrawnAsEnded({ body, number }: PullOutline): boolean {
  return readMemory(body).some(({ pr, fate }) => pr === number && fate);
}

/** The merged pull request that it still stands on, if yah may move it off. */
export function mergedParentOf(pull: PullOutline, snapshot: Snapshot): PullOutline | undefined {
  const parent = parentOf(pull, snapshot);
  const isOurs = parent?.state === 'merged' && (isInScope(pull, snapshot) || isInScope(parent, snapshot));
  return isOurs && !(pull.state === 'open' && wasSetBack(pull, parent)) ? parent : undefined;
}

/** GitHub closed it because its base branch was deleted, and nobody has touched it since. */
export function isClosedByBaseDeletion(pull: PullOutline, snapshot: Snapshot): boolean {
  const parent = pull.state === 'closed' && pull.head.tip && mergedParentOf(pull, snapshot);
  if (!parent) return false;
  const isSuccessor = ({ head, fork, number }: PullOutline) =>
    !fork && head.name === pull.head.name && number > pull.number;
  if (!pull.fork && [...snapshot.outlines.values()].some(isSuccessor)) return false;
  // The timeline can lag, so it is not needed for a pull request that this run's own deletion has just closed.
  const isNewlyClosed = snapshot.closedBeforeDeletion.get(pull.base.name)?.includes(pull.number) === false;
  const { head, afterMerge } = snapshot.pulls.get(parent.number) ?? {};
  if (isNewlyClosed && !head?.tip && afterMerge?.closedOnBranch.includes(pull.number)) return true;

  const last = pull.events.findLast(({ kind }) => kind === 'base-deleted' || kind === 'reopened');
  const delay = (pull.closedAt ?? 0) - (last?.at ?? 0);
  const isCause = last?.kind === 'base-deleted' && delay >= -1000 && delay < 60_000;
  return isCause && endedWithin(DAYS_TO_REVISIT, pull, snapshot);
}

/** Its branch is one that yah should delete, once nothing stands on it. */
export function hasBranchToDelete(pull: PullOutline, snapshot: Snapshot): boolean {
  const { rules, repository } = snapshot;
  const isWantedBack = eventsOf(pull, 'branch-restored').some(
    ({ actor }) => rules.user || !isSameActor(actor, repository.viewer),
  );
  return (
    pull.state === 'merged' &&
    !pull.fork &&
    isMergeRequested(pull) &&
    isInScope(pull, snapshot) &&
    pull.head.tip === pull.head.sha &&
    !isLongLived(pull.head.name, snapshot) &&
    !isWantedBack
  );
}

/** The numbers of all that has to be read in full, open ones first. */
export function watchedIn(snapshot: Snapshot): number[] {
  const all = [...snapshot.outlines.values()].sort((a, b) => a.number - b.number);
  const isKnown = (pull: PullOutline) => isInScope(pull, snapshot) && wasSupervised(pull);
  const open = all.filter(
    (pull) =>
      pull.state === 'open' && (isSupervised(pull, snapshot) || isKnown(pull) || mergedParentOf(pull, snapshot)),
  );
  const ended = all.filter((pull) => pull.state !== 'open');
  const unfinished = ended.filter(
    (pull) =>
      isClosedByBaseDeletion(pull, snapshot) ||
      hasBranchToDelete(pull, snapshot) ||
      openChildrenOf(pull, snapshot).length > 0,
  );
  const latest = ended
    .filter((pull) => endedWithin(DAYS_TO_REVISIT, pull, snapshot) && (isSupervised(pull, snapshot) || isKnown(pull)))
    .sort((a, b) => (b.closedAt ?? 0) - (a.closedAt ?? 0))
    .filter((pull, index) => index < (isDrawnAsEnded(pull) ? LAST_ENDED : LAST_UNDRAWN));
  return [...new Set([...open, ...unfinished, ...latest].map(({ number }) => number))];
}
