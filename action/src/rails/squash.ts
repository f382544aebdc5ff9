// Git cannot see that a squash holds the commits that it replaced. So a plain merge of the trunk, such as GitHub's
// "Update branch", takes the parent's changes for new ones, and puts back whatever the child had taken out of them.
import { type Answer, listOf, MERGE_BY_HAND, refuse, wait } from './gate.ts';
import type { PullOutline } from './pull-request.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';

/** One file in a merge that git made from the wrong base, as five `<commit>:<path>`. */
type Versions = Record<'rightBase' | 'ours' | 'theirs' | 'merged' | 'now', string>;

export interface Doubt {
  path: string;
  versions: Versions;
}

export function undoneObjection(pull: InspectedPull, snapshot: Snapshot): Answer | undefined {
  if (pull.undone?.length) {
    return refuse(
      `Merging the trunk in after a squash undid its changes to ${listOf(pull.undone)}.`,
      `Make those changes again and push. Or: ${MERGE_BY_HAND}`,
    );
  }
  if (pull.undone || blindMergesIn(pull, snapshot).length === 0) return undefined;
  return { ...wait('What its merge of the trunk kept is checked last.', 'The other gates.'), next: 'read-undone' };
}

/** The merged pull requests whose commits it still has as its own. */
export function carriedBy(pull: InspectedPull, { outlines, pulls }: Snapshot): PullOutline[] {
  const own = new Set(pull.commits.map(({ sha }) => sha));
  return [...outlines.values()].filter(
    ({ state, merge, number, head }) =>
      state === 'merged' &&
      !merge?.keptHead &&
      (own.has(head.sha) || pulls.get(number)?.commits.some(({ sha }) => own.has(sha))),
  );
}

export function doubtsAbout(pull: InspectedPull, snapshot: Snapshot): Doubt[] {
  const files = carriedBy(pull, snapshot).flatMap(({ number }) => snapshot.pulls.get(number)?.files ?? []);
  return blindMergesIn(pull, snapshot).flatMap(({ rightBase, ours, theirs, merged }) =>
    [...new Set(files.map(({ path }) => path))].map((path) => {
      const at = (commit: string) => `${commit}:${path}`;
      const versions = { rightBase: at(rightBase), ours: at(ours), theirs: at(theirs), merged: at(merged) };
      return { path, versions: { ...versions, now: at(pull.head.sha) } };
    }),
  );
}

/** Whether the right merge would have kept the child's version, this one did not, and nobody has touched it since. */
export function isUndone({ versions }: Doubt, ids: ReadonlyMap<string, string | undefined>): boolean {
  const id = (version: keyof Versions) => ids.get(versions[version]);
  const isOursAlone = id('theirs') === id('rightBase') || id('ours') === undefined;
  return id('ours') !== id('rightBase') && isOursAlone && id('merged') !== id('ours') && id('now') === id('merged');
}

/** The merges in which one side lacks the squashed commit that the other stands on. `yah restack` makes none. */
function blindMergesIn(pull: InspectedPull, snapshot: Snapshot) {
  const theirCommits = carriedBy(pull, snapshot).flatMap(({ number }) => snapshot.pulls.get(number)?.commits ?? []);
  const squashed = new Set(theirCommits.map(({ sha }) => sha));
  if (squashed.size === 0) return [];
  const ancestorsOf = (commit: string) => {
    const found = new Set([commit]);
    for (const each of found) for (const parent of pull.parents.get(each) ?? []) found.add(parent);
    return found;
  };
  return [...pull.parents].flatMap(([merged, parents]) => {
    if (parents.length < 2 || squashed.has(merged)) return [];
    return [parents, parents.toReversed()].flatMap(([ours = '', theirs = '']) => {
      const below = ancestorsOf(ours);
      const rightBase = pull.commits.findLast(({ sha }) => squashed.has(sha) && below.has(sha))?.sha;
      const isBlind = rightBase && rightBase !== ours && !ancestorsOf(theirs).has(rightBase);
      return isBlind ? { rightBase, ours, theirs, merged } : [];
    });
  });
}
