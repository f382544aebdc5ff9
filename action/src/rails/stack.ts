// Which pull request stands on which.
import { eventsOf, type PullOutline } from './pull-request.ts';
import { isOffered, type Snapshot } from './snapshot.ts';

/** The pull requests from a branch that can carry a stack, newest first. A fork can use any name, so it has none. */
function pullsFrom(branch: string, { outlines, rules }: Snapshot): PullOutline[] {
  if (rules.longLived.includes(branch)) return [];
  const found: PullOutline[] = [];
  for (const pull of outlines.values()) if (pull.head.name === branch && !pull.fork) found.push(pull);
  return found.sort((a, b) => b.number - a.number);
}

const isOpen = (pull: PullOutline) => pull.state === 'open';

/** The pull request whose branch is this one's base. */
export function parentOf(pull: PullOutline, snapshot: Snapshot): PullOutline | undefined {
  const candidates = pullsFrom(pull.base.name, snapshot).filter(({ number }) => number !== pull.number);
  const parent = candidates.find(isOpen) ?? candidates[0];
  if (!parent || pull.createdAt <= (parent.closedAt ?? Number.POSITIVE_INFINITY)) return parent;
  // Opened on the branch of an ended pull request: a phase that came just too late, or a branch with a new life.
  const isUnchanged = (pull.base.tip ?? parent.head.sha) === parent.head.sha;
  const isPlanned = pull.record?.phases.some(({ branch }) => branch === parent.head.name) === true;
  return isPlanned || (isUnchanged && (isOffered(pull) || isOffered(parent))) ? parent : undefined;
}

export function openChildrenOf(parent: PullOutline, snapshot: Snapshot): PullOutline[] {
  return [...snapshot.outlines.values()].filter(
    (pull) => pull.base.name === parent.head.name && isOpen(pull) && parentOf(pull, snapshot)?.number === parent.number,
  );
}

/** The branch that it was stacked on before it had its present base, by its timeline or else by its record. */
export function formerBaseOf(pull: PullOutline, { rules }: Snapshot) {
  const counts = (branch: string) => ![...rules.longLived, pull.base.name, pull.head.name, ''].includes(branch);
  const event = eventsOf(pull, 'retargeted').findLast(({ from }) => counts(from));
  if (event) return { branch: event.from, until: event.at };

  const phases = pull.record?.phases ?? [];
  const index = phases.findIndex(({ label }) => label === pull.record?.phase);
  const branch = phases[index]?.base ?? (index > 0 ? phases[index - 1]?.branch : undefined);
  return branch && counts(branch) ? { branch, until: pull.createdAt } : undefined;
}

/** The pull request that it was built on, which has to be accounted for before it may land. */
export function formerParentOf(pull: PullOutline, snapshot: Snapshot): PullOutline | undefined {
  const former = formerBaseOf(pull, snapshot);
  const candidates = former ? pullsFrom(former.branch, snapshot).filter(({ number }) => number !== pull.number) : [];
  const named = candidates.find(({ createdAt }) => createdAt <= (former?.until ?? 0)) ?? candidates.at(-1);
  const parent = named ?? squashedWithin(pull, snapshot);
  return parent && carrierOf(parent, snapshot);
}

/** A branch can be cut from another without its pull request ever saying so. Its commits still tell. */
function squashedWithin(pull: PullOutline, { pulls, outlines }: Snapshot): PullOutline | undefined {
  const commits = new Set(pulls.get(pull.number)?.commits.map(({ sha }) => sha));
  return [...outlines.values()]
    .filter(({ state, base, head }) => state === 'merged' && base.name === pull.base.name && commits.has(head.sha))
    .sort((a, b) => (b.closedAt ?? 0) - (a.closedAt ?? 0))[0];
}

/** A pull request that merged into the branch of another travels on with that one. */
function carrierOf(pull: PullOutline, snapshot: Snapshot): PullOutline {
  const seen = new Set<number>();
  let carrier = pull;
  while (carrier.state === 'merged' && !seen.has(carrier.number)) {
    seen.add(carrier.number);
    carrier = parentOf(carrier, snapshot) ?? carrier;
  }
  return carrier;
}

/** Where the children of a merged pull request belong. */
export function landingOf(parent: PullOutline, snapshot: Snapshot): string {
  const carrier = carrierOf(parent, snapshot);
  return carrier.state === 'merged' ? carrier.base.name : carrier.head.name;
}

export function isStacked(pull: PullOutline, snapshot: Snapshot): boolean {
  if (pull.fork || snapshot.rules.longLived.includes(pull.head.name)) return false;
  return (
    parentOf(pull, snapshot) !== undefined ||
    openChildrenOf(pull, snapshot).some((child) => !child.fork) ||
    (eventsOf(pull, 'retargeted').length > 0 && formerParentOf(pull, snapshot)?.state === 'merged')
  );
}
