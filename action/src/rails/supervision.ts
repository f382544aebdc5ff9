// Which pull requests yah looks at. Any other is never read in full and never written to.
import { readMemory } from '../map/memory.ts';
import { readSection } from '../map/section.ts';
import { AUTO_MERGE_LABEL } from './names.ts';
import { eventsOf, type PullOutline } from './pull-request.ts';
import { endedWithin, isOffered, type Snapshot } from './snapshot.ts';
import { isLongLived, isStacked, openChildrenOf, parentOf, wasSetBack } from './stack.ts';
import { isSameActor } from './trust.ts';

/** Past this, an ended pull request is history: nobody wants it reopened or commented on. */
export const DAYS_OF_AFTERCARE = 7;
/** How many ended pull requests are looked at again, in case the run that saw them end died. */
const LAST_ENDED = 3;
const LAST_UNDRAWN = 20;

/** Standing in for the Action, a person's token acts on that person's pull requests. */
export function isInScope(pull: PullOutline, { rules, repository }: Snapshot): boolean {
  return !rules.user || isSameActor(pull.author, repository.viewer);
}

export function isSupervised(pull: PullOutline, snapshot: Snapshot): boolean {
  return isInScope(pull, snapshot) && (isOffered(pull) || isStacked(pull, snapshot));
}

/** It may have a map or a status comment from a time when it was supervised. */
function wasSupervised(pull: PullOutline): boolean {
  const wasLabelled = eventsOf(pull, 'labeled').some(({ label }) => label === AUTO_MERGE_LABEL);
  return wasLabelled || (!pull.fork && readSection(pull.body, 'map') !== undefined);
}

/** Only a hint that its last status was written, since that takes the comments to know. */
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
export function isStranded(pull: PullOutline, snapshot: Snapshot): boolean {
  const parent = pull.state === 'closed' && pull.head.tip && mergedParentOf(pull, snapshot);
  if (!parent) return false;
  const isSuccessor = ({ head, fork, number }: PullOutline) =>
    !fork && head.name === pull.head.name && number > pull.number;
  if (!pull.fork && [...snapshot.outlines.values()].some(isSuccessor)) return false;
  // What this run's own deletion closed needs no word from the timeline, which can lag.
  const isNewlyClosed = snapshot.closedBeforeDeletion.get(pull.base.name)?.includes(pull.number) === false;
  const { head, aftermath } = snapshot.pulls.get(parent.number) ?? {};
  if (isNewlyClosed && !head?.tip && aftermath?.closedOnBranch.includes(pull.number)) return true;

  const last = pull.events.findLast(({ kind }) => kind === 'base-deleted' || kind === 'reopened');
  const delay = (pull.closedAt ?? 0) - (last?.at ?? 0);
  const isCause = last?.kind === 'base-deleted' && delay >= -1000 && delay < 60_000;
  return isCause && endedWithin(DAYS_OF_AFTERCARE, pull, snapshot);
}

/** Its branch is one that yah should delete, once nothing stands on it. */
export function hasSpentBranch(pull: PullOutline, snapshot: Snapshot): boolean {
  const { rules, repository } = snapshot;
  const isWantedBack = eventsOf(pull, 'branch-restored').some(
    ({ actor }) => rules.user || !isSameActor(actor, repository.viewer),
  );
  return (
    pull.state === 'merged' &&
    !pull.fork &&
    isOffered(pull) &&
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
    (pull) => isStranded(pull, snapshot) || hasSpentBranch(pull, snapshot) || openChildrenOf(pull, snapshot).length > 0,
  );
  const latest = ended
    .filter((pull) => endedWithin(DAYS_OF_AFTERCARE, pull, snapshot) && (isSupervised(pull, snapshot) || isKnown(pull)))
    .sort((a, b) => (b.closedAt ?? 0) - (a.closedAt ?? 0))
    .filter((pull, index) => index < (isDrawnAsEnded(pull) ? LAST_ENDED : LAST_UNDRAWN));
  return [...new Set([...open, ...unfinished, ...latest].map(({ number }) => number))];
}
