// The ways in which a merge can be clean and still wrong. Each is found by content, so mending the content clears it.
import { type GateObjection, listOf, MERGE_BY_HAND, refuse } from '../rails/gate.ts';
import { waitFor } from '../rails/stack-gate.ts';
import { headsOf, type Landed, type Lineage } from './lineage.ts';
import { applyChange, differingPaths, merge } from './merge.ts';
import { linesOf } from './objects.ts';

/** How many of a branch's commits are searched for the one that took a closed pull request's changes out. */
const MOST_SEARCHED = 20;

/** The branch still has the changes of a pull request that has not reached the trunk. */
export async function abandonedWork(lineage: Lineage, head: string): Promise<GateObjection | undefined> {
  const { history, trunk } = lineage;
  // Those that have ended come first, since an open sibling may merely have the same commits of one.
  const endedFirst = lineage.unlanded.toSorted((a, b) => Number(a.state === 'open') - Number(b.state === 'open'));
  for (const relative of endedFirst) {
    const theirs = headsOf(relative).flatMap((each) => history.only(each, [trunk, ...lineage.landedHeads]));
    const carried = theirs.filter((commit) => history.contains(head, commit));
    for (const last of history.newest([...carried, ...(await copiesOf(lineage, theirs, head))])) {
      if (await wasTakenOut(lineage, last, head)) continue;
      if (relative.state === 'open') return waitFor(relative.number);
      const fate = relative.state === 'closed' ? 'was closed without merging' : `merged only into \`${relative.into}\``;
      const clears = `Revert those commits, or rebase without them. Or: ${MERGE_BY_HAND}`;
      return refuse(`It carries commits of #${relative.number}, which ${fate}.`, clears);
    }
  }
  return undefined;
}

/** The branch's commits that a rebase or a cherry-pick made of these: they have the same stamp and make the same change. */
async function copiesOf({ git, history, trunk, landedHeads }: Lineage, originals: string[], head: string) {
  const isPlain = (commit: string) => history.parentsOf(commit).length === 1;
  const elsewhere = [...new Set(originals)].filter((commit) => isPlain(commit) && !history.contains(head, commit));
  const copies: string[] = [];
  for (const commit of history.only(head, [trunk, ...landedHeads]).filter(isPlain)) {
    const { stamp, tree } = history.commits.get(commit) ?? {};
    for (const original of elsewhere.filter((other) => history.commits.get(other)?.stamp === stamp)) {
      const picked = await applyChange(git, `${original}^`, original, `${commit}^`);
      if (picked.isClean && picked.tree === tree) copies.push(commit);
    }
  }
  return copies;
}

async function wasTakenOut(lineage: Lineage, last: string, head: string): Promise<boolean> {
  const { git, history } = lineage;
  const [start] = await linesOf(git, ['merge-base', last, await lineage.joined(last, lineage.trunk)]);
  if (!start) return false;
  // Later work on the same lines hides a revert, so the commits before the head are asked too.
  const since = history.only(head, [last]).filter((commit) => history.contains(commit, last));
  for (const commit of since.slice(0, MOST_SEARCHED)) {
    const without = await applyChange(git, last, start, commit);
    if (without.isClean && without.tree === history.commits.get(commit)?.tree) return true;
  }
  return false;
}

/** The trunk has taken back a change that the branch was built on and tested with. */
export async function revertedParent(
  lineage: Lineage,
  head: string,
  result: string,
): Promise<GateObjection | undefined> {
  const { git, trunk, landed } = lineage;
  const arriving = new Set(landed.length > 0 ? await differingPaths(git, head, result) : []);
  if (arriving.size === 0) return undefined;
  const changes = new Map<Landed, string[]>();
  for (const relative of landed) changes.set(relative, await differingPaths(git, relative.before, relative.after));

  const changed = lineage.changedSince(head);
  for (const [relative, paths] of changes) {
    // A late fix to one phase may undo part of an earlier one. That calls for a restack, and is no revert.
    const fixed = changed.flatMap((other) => (other === relative ? [] : (changes.get(other) ?? [])));
    const suspects = paths.filter((path) => arriving.has(path) && !fixed.includes(path));
    const gone = await withoutItsChange(lineage, relative, trunk, suspects);
    const neverHad = changed.includes(relative) ? [] : await withoutItsChange(lineage, relative, head, gone);
    const reverted = gone.filter((path) => !neverHad.includes(path));
    if (reverted.length === 0) continue;
    return refuse(
      `It was built on #${relative.number}, whose changes to ${listOf(reverted)} have since been taken back.`,
      `Land those changes again. Or run \`yah restack --with-trunk\`, so that it is tested without them.`,
    );
  }
  return undefined;
}

/** Those of the paths in which `commit` lacks the pull request's change: undoing it there would change nothing. */
async function withoutItsChange({ git }: Lineage, { before, after }: Landed, commit: string, paths: string[]) {
  if (paths.length === 0) return [];
  const undone = await applyChange(git, after, before, commit);
  const present = [...undone.conflicts, ...(await differingPaths(git, commit, undone.tree))];
  return paths.filter((path) => !present.includes(path));
}

/**
 * A plain merge, such as GitHub's "Update branch", takes a parent's replaced commits for the branch's own. It keeps
 * what the parent has since dropped, and puts back what the branch took out.
 */
export async function wrongPlainMerge(lineage: Lineage, head: string): Promise<GateObjection | undefined> {
  const { history, trunk } = lineage;
  for (const commit of history.only(head, [trunk, ...lineage.landedHeads])) {
    const [one, other] = history.parentsOf(commit);
    const paths = one && other ? await wrongIn(lineage, commit, [one, other], head) : [];
    if (paths.length === 0) continue;
    return refuse(
      `A plain merge, \`${commit.slice(0, 7)}\`, brought back changes to ${listOf(paths)} that had been taken out.`,
      `Take them out again and push. Or: ${MERGE_BY_HAND}`,
    );
  }
  return undefined;
}

async function wrongIn(lineage: Lineage, commit: string, [one, other]: [string, string], head: string) {
  const { git, history } = lineage;
  const [ours, theirs] = lineage.replacedIn(one, other).length > 0 ? [one, other] : [other, one];
  if (lineage.replacedIn(ours, theirs).length === 0) return [];
  const right = await lineage.rightMerge(ours, theirs);
  if (right.isClean && right.tree === history.commits.get(commit)?.tree) return [];

  // Where the merge commit differs from what git would make, a person resolved it, and that is accepted.
  const plain = await merge(git, ours, theirs);
  const decided = [...plain.conflicts, ...(await differingPaths(git, plain.tree, commit))];
  const wrong = [...new Set([...right.conflicts, ...(await differingPaths(git, right.tree, commit))])];
  const suspects = wrong.filter((path) => !decided.includes(path));
  if (suspects.length === 0) return [];

  const edited = await differingPaths(git, commit, head);
  const mended = await applyChange(git, commit, right.tree, head);
  const mendable = (await differingPaths(git, head, mended.tree)).filter(
    (path) => !mended.conflicts.includes(path) && !right.conflicts.includes(path),
  );
  return suspects.filter((path) => !edited.includes(path) || mendable.includes(path));
}

/**
 * GitHub's rebase replays every commit that is not a merge, the parent's too, so no merge commit can put it right.
 * Its documentation does not say whether it skips a commit that the trunk has a copy of, so both ways are tried.
 */
export async function wrongReplay(
  { git, trunk }: Lineage,
  head: string,
  right: string,
): Promise<GateObjection | undefined> {
  const results: string[] = [];
  for (const choice of [[], ['--cherry-pick']]) {
    const list = ['rev-list', '--reverse', '--topo-order', '--no-merges', '--right-only', ...choice];
    let tree: string | undefined = trunk;
    for (const commit of await linesOf(git, [...list, `${trunk}...${head}`])) {
      const next: { tree: string; isClean: boolean } = await applyChange(git, `${commit}^`, commit, tree);
      tree = next.isClean ? next.tree : undefined;
      if (!tree) break;
    }
    if (tree) results.push(tree);
  }
  if (results.length > 0 && results.every((tree) => tree === right)) return undefined;
  return refuse(
    'A rebase would replay the old commits of the pull request below it, and not give the right content.',
    'Rebase the branch onto the trunk yourself, or allow squash merges.',
  );
}
