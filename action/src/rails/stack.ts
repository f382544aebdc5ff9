// Which pull request stands on which, by the branches that they target and once targeted.
import { eventsOf, type PullOutline } from './pull-request.ts';
import { isMergeRequested, type Snapshot } from './snapshot.ts';

const USUALLY_LONG_LIVED =
  /^(staging|stage|preprod|prod|production|qa|uat|next|beta|canary|stable|trunk|development|integration|releases?([/-].*)?)$/i;

/** The pull requests with this head branch, newest first. Forks are left out, since a fork can use any branch name. */
function pullsFrom(branch: string, { outlines }: Snapshot): PullOutline[] {
  const found: PullOutline[] = [];
  for (const pull of outlines.values()) if (pull.head.name === branch && !pull.fork) found.push(pull);
  return found.sort((a, b) => b.number - a.number);
}

/**
 * Whether work is based on the branch for its own sake, so that a pull request from it is a release and no parent.
 * Such a branch is never deleted or pushed to, and what targets it stays there.
 */
export function isLongLived(branch: string, snapshot: Snapshot): boolean {
  return snapshot.rules.longLived.includes(branch) || areReleases(pullsFrom(branch, snapshot), branch, snapshot);
}

function areReleases(releases: PullOutline[], branch: string, { outlines, pulls, workflows }: Snapshot): boolean {
  const oldest = releases.at(-1);
  if (!oldest || releases.some(({ record }) => record)) return false;
  const targetedItFirst = (pull: PullOutline) =>
    pull.base.name === branch &&
    pull.number < oldest.number &&
    !pull.record &&
    eventsOf(pull, 'retargeted').length === 0;
  return (
    USUALLY_LONG_LIVED.test(branch) ||
    [...workflows.values()]
      .flat()
      .some(({ on }) => [on.push, on.pull_request].some((event) => event?.branches?.includes(branch))) ||
    releases.some(({ number }) => pulls.get(number)?.headProtected) ||
    releases.slice(1).some(({ state }) => state === 'merged') ||
    [...outlines.values()].some(targetedItFirst)
  );
}

/** The other pull requests with this head branch, unless it is a long-lived branch. */
function possibleParents(branch: string, pull: PullOutline, snapshot: Snapshot): PullOutline[] {
  if (snapshot.rules.longLived.includes(branch)) return [];
  const found = pullsFrom(branch, snapshot);
  return areReleases(found, branch, snapshot) ? [] : found.filter(({ number }) => number !== pull.number);
}

const isOpen = (pull: PullOutline) => pull.state === 'open';

/** The pull request whose branch is this one's base. */
export function parentOf(pull: PullOutline, snapshot: Snapshot): PullOutline | undefined {
  const candidates = possibleParents(pull.base.name, pull, snapshot);
  const parent = candidates.find(isOpen) ?? candidates[0];
  if (!parent || pull.createdAt <= (parent.closedAt ?? Number.POSITIVE_INFINITY)) return parent;
  // It was opened after that pull request ended. Either it is the next phase, or the branch now serves other work.
  const isUnchanged = (pull.base.tip ?? parent.head.sha) === parent.head.sha;
  const isPlanned = pull.record?.phases.some(({ branch }) => branch === parent.head.name) === true;
  return isPlanned || (isUnchanged && (isMergeRequested(pull) || isMergeRequested(parent))) ? parent : undefined;
}

export function openChildrenOf(parent: PullOutline, snapshot: Snapshot): PullOutline[] {
  return [...snapshot.outlines.values()].filter(
    (pull) => pull.base.name === parent.head.name && isOpen(pull) && parentOf(pull, snapshot)?.number === parent.number,
  );
}

/** It was moved off its base after the parent had merged, and somebody moved it back. */
export function wasSetBack(pull: PullOutline, parent: PullOutline): boolean {
  return eventsOf(pull, 'retargeted').some(({ from, at }) => from === pull.base.name && at >= (parent.closedAt ?? 0));
}

/**
 * The branches that it was stacked on before it had its present base: by its timeline, newest first, then by its
 * record.
 */
export function formerBasesOf(pull: PullOutline, { rules }: Snapshot): { branch: string; until: number }[] {
  const phases = pull.record?.phases ?? [];
  const index = phases.findIndex(({ label }) => label === pull.record?.phase);
  const planned = phases[index]?.base ?? (index > 0 ? phases[index - 1]?.branch : undefined);
  const moves = eventsOf(pull, 'retargeted').map(({ from, at }) => ({ branch: from, until: at }));
  return [...moves.toReversed(), { branch: planned ?? '', until: pull.createdAt }].filter(
    ({ branch }) => ![...rules.longLived, pull.base.name, pull.head.name, ''].includes(branch),
  );
}

function formerParentsOf(pull: PullOutline, snapshot: Snapshot): PullOutline[] {
  return formerBasesOf(pull, snapshot).flatMap(({ branch, until }) => {
    const candidates = possibleParents(branch, pull, snapshot);
    return candidates.find(({ createdAt }) => createdAt <= until) ?? candidates.at(-1) ?? [];
  });
}

/** Every pull request that it targets, once targeted, or was planned on. */
export function namedParentsOf(pull: PullOutline, snapshot: Snapshot): PullOutline[] {
  return [parentOf(pull, snapshot) ?? [], formerParentsOf(pull, snapshot)].flat();
}

/** The pull request that it was last stacked on. */
export function formerParentOf(pull: PullOutline, snapshot: Snapshot): PullOutline | undefined {
  const [parent] = formerParentsOf(pull, snapshot);
  return parent && carrierOf(parent, snapshot);
}

/** The pull request that now holds its commits: itself, or the one into whose branch it was merged, and so on. */
export function carrierOf(pull: PullOutline, snapshot: Snapshot): PullOutline {
  const seen = new Set<number>();
  let carrier = pull;
  while (carrier.state === 'merged' && !seen.has(carrier.number)) {
    seen.add(carrier.number);
    carrier = parentOf(carrier, snapshot) ?? carrier;
  }
  return carrier;
}

/** Where the children of a merged pull request belong. */
export function newBaseAfter(parent: PullOutline, snapshot: Snapshot): string {
  const carrier = carrierOf(parent, snapshot);
  return carrier.state === 'merged' ? carrier.base.name : carrier.head.name;
}

export function isStacked(pull: PullOutline, snapshot: Snapshot): boolean {
  if (pull.fork || isLongLived(pull.head.name, snapshot)) return false;
  return (
    parentOf(pull, snapshot) !== undefined ||
    openChildrenOf(pull, snapshot).some((child) => !child.fork) ||
    (eventsOf(pull, 'retargeted').length > 0 && formerParentOf(pull, snapshot)?.state === 'merged')
  );
}
