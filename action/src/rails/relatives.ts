// The pull requests that one was built on, by the commits that they share or by what it once targeted.
import { HOLD_LABEL } from './names.ts';
import { eventsOf, hasLabel, type PullOutline } from './pull-request.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { carrierOf, namedParentsOf } from './stack.ts';

/** A pull request that this one was built on, with the commits that git needs to look at. */
export interface Relative {
  number: number;
  state: PullOutline['state'];
  head: string;
  /** The heads that force pushes replaced, oldest first. GitHub may no longer know one. */
  discarded: { sha?: string; at: number }[];
  /** Its merge commit and, if it merged into the branch of another pull request, that one's. */
  landings: string[];
  into: string;
  baseSha: string;
}

const discardedBy = (pull: PullOutline) =>
  eventsOf(pull, 'force-pushed').map(({ before, at }) => ({ sha: before, at }));
const discardedHeadsOf = (pull: PullOutline) => discardedBy(pull).flatMap(({ sha }) => sha ?? []);

/** Each pull request is compared with every other, and an outline never changes. */
const knownCommits = new WeakMap<PullOutline, readonly string[]>();

/** As many of its commits, present and past, as its outline shows. */
export function knownCommitsOf(pull: PullOutline): readonly string[] {
  const known = knownCommits.get(pull);
  if (known) return known;
  const commits = [pull.head.sha, ...pull.firstCommits, ...discardedHeadsOf(pull)];
  knownCommits.set(pull, commits);
  return commits;
}

/** An open pull request that has to land first, because this one has commits of it. */
export function openParentOf(pull: InspectedPull, snapshot: Snapshot): PullOutline | undefined {
  const carried = sharingWith(pull, snapshot).filter((other) => carrierOf(other, snapshot).state === 'open');
  const isLeftToGit = carried.length > 0 && hasUnlistedCommits(familyOf(pull, snapshot));
  const parent = carried.findLast(({ state }) => !isLeftToGit || state !== 'open');
  return parent && carrierOf(parent, snapshot);
}

/**
 * GitHub names only the last of the commits that a force push removed. Once such a pull request has ended, two of its
 * children can share the earlier ones, and only git can tell that neither is built on the other.
 */
const hasUnlistedCommits = (family: PullOutline[]) =>
  family.some((member) => member.state !== 'open' && discardedBy(member).length > 0);

/** The pull requests below it that have ended or were rewritten, newest first. Only git can tell what it has of them. */
export function relativesOf(pull: InspectedPull, snapshot: Snapshot): Relative[] {
  const family = familyOf(pull, snapshot);
  const isUnclear = hasUnlistedCommits(family);
  const mayShare = isUnclear ? possiblyBelow(pull, snapshot).filter(({ state }) => state === 'open') : [];
  const needsGit = (member: PullOutline) => {
    if (member.state !== 'open') return carrierOf(member, snapshot).state !== 'open';
    // A parent that was moved on top of its child is none any more.
    if (member.base.name === pull.head.name) return false;
    // After a force push to an open parent, the child may have commits that GitHub no longer lists there. After one
    // to the child, it may have copies of the parent's.
    return isUnclear || [member, pull].some((each) => discardedBy(each).length > 0);
  };
  return [...new Set([...family, ...mayShare])]
    .filter(needsGit)
    .sort((a, b) => b.number - a.number)
    .map((member) => ({
      number: member.number,
      state: member.state,
      head: member.head.sha,
      discarded: discardedBy(member),
      landings: [...new Set([member, carrierOf(member, snapshot)].flatMap(({ merge }) => merge?.sha ?? []))],
      into: member.base.name,
      baseSha: member.base.sha,
    }));
}

/** Every pull request that it was built on, directly or through others. */
function familyOf(pull: InspectedPull, snapshot: Snapshot): PullOutline[] {
  // Once a merge commit has landed a parent, the child lists none of its commits, and only starts from one.
  const starts = [...snapshot.outlines.values()].filter(
    (other) =>
      other.state === 'merged' &&
      other.base.name === pull.base.name &&
      knownCommitsOf(other).includes(pull.startsFrom ?? ''),
  );
  const cutFrom = starts.filter((other) => ownCommitsOf(other, starts, snapshot).includes(pull.startsFrom ?? ''));
  const numbers = new Set([pull, ...cutFrom, ...sharingWith(pull, snapshot)].map(({ number }) => number));
  const family: PullOutline[] = [];
  for (const number of numbers) {
    const member = snapshot.outlines.get(number) ?? pull;
    for (const next of [carrierOf(member, snapshot), ...namedParentsOf(member, snapshot)]) numbers.add(next.number);
    if (number !== pull.number) family.push(member);
  }
  return family;
}

/** The pull requests below it whose own commits, present or past, it has. */
export function sharingWith(pull: InspectedPull, snapshot: Snapshot): PullOutline[] {
  const ours = new Set(pull.commits.map(({ sha }) => sha));
  const candidates = possiblyBelow(pull, snapshot);
  return candidates.filter((other) => ownCommitsOf(other, candidates, snapshot).some((sha) => ours.has(sha)));
}

/** Those that list a commit of it and are not above it. The commit may still be a third one's. */
function possiblyBelow(pull: InspectedPull, snapshot: Snapshot): PullOutline[] {
  const ours = new Set(pull.commits.map(({ sha }) => sha));
  return [...snapshot.outlines.values()].filter(
    (other) =>
      other.number !== pull.number &&
      knownCommitsOf(other).some((sha) => ours.has(sha)) &&
      // A fork can copy anyone's commits, and so could hold up any pull request.
      (!other.fork || other.state === 'merged') &&
      !snapshot.rules.longLived.includes(other.head.name) &&
      isBelow(other, pull, snapshot),
  );
}

/** Two children of a squashed parent both list its commits, and neither stands on the other for that. */
function ownCommitsOf(pull: PullOutline, others: PullOutline[], snapshot: Snapshot): string[] {
  const lower = others.filter(
    (other) => other !== pull && isBelow(other, pull, snapshot) && !isBelow(pull, other, snapshot),
  );
  const lastDiscarded = pull.firstCommits.findLastIndex((sha) => lower.flatMap(discardedHeadsOf).includes(sha));
  const inherited = new Set([...lower.flatMap(knownCommitsOf), ...pull.firstCommits.slice(0, lastDiscarded + 1)]);
  return knownCommitsOf(pull).filter((sha) => !inherited.has(sha));
}

/** Two pull requests have commits in common. True if the commits belong to `other`, so that `pull` is built on it. */
function isBelow(other: PullOutline, pull: PullOutline, snapshot: Snapshot): boolean {
  // What targets its branch, or was merged into it, is above it.
  const carrier = carrierOf(other, snapshot);
  if (carrier.number === pull.number || [other, carrier].some(({ base }) => base.name === pull.head.name)) return false;
  // The same work, opened again or offered to another branch, matters only once it has landed here.
  if (other.head.name === pull.head.name) return other.state === 'merged' && other.base.name === pull.base.name;
  const [isParent, isChild] = [standsOn(pull, other, snapshot), standsOn(other, pull, snapshot)];
  if (isParent !== isChild) return isParent;

  const isHeld = other.state === 'open' && hasLabel(other, HOLD_LABEL);
  const hasHeadOf = (holder: PullOutline, { head, restackedFrom }: PullOutline) =>
    [head.sha, ...restackedFrom].some((sha) => knownCommitsOf(holder).includes(sha));
  if (other.head.sha === pull.head.sha) return isHeld;
  if (hasHeadOf(other, pull)) return false;
  return hasHeadOf(pull, other) || other.number < pull.number || isHeld;
}

function standsOn(child: PullOutline, { number }: PullOutline, snapshot: Snapshot): boolean {
  const below = new Map(namedParentsOf(child, snapshot).map((parent) => [parent.number, parent]));
  for (const each of below.values())
    for (const parent of namedParentsOf(each, snapshot)) below.set(parent.number, parent);
  return below.has(number);
}
