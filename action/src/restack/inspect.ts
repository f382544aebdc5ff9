// What merging a pull request should put on the trunk, and whether GitHub's own merge would.
import type { Content } from '../rails/content.ts';
import { type GateObjection, listOf, MERGE_BY_HAND, refuse, restack, unknown } from '../rails/gate.ts';
import type { Relative } from '../rails/relatives.ts';
import { CommitGraph } from './commit-graph.ts';
import { abandonedWork, revertedParent, wrongPlainMerge, wrongReplay } from './hazards.ts';
import { headsOf, Lineage } from './lineage.ts';
import { type Merged, merge } from './merge.ts';
import { fetchCommits, GitProblem, lineOf, linesOf, type Objects } from './objects.ts';

export interface PullToInspect {
  head: string;
  trunk: string;
  /** The heads from which this one is said to differ only by a restack, newest first. */
  earlierHeads: string[];
  relatives: Relative[];
  openedAt: number;
  /** GitHub will rebase it, and not merge it. */
  isReplayed: boolean;
}

export async function inspect(objects: Objects, subject: PullToInspect): Promise<Omit<Content, 'key'>> {
  const { git } = objects;
  const { head, trunk } = subject;
  const { history, earlierHeads, relatives } = await gather(objects, subject);
  const lineage = new Lineage(git, history, trunk, relatives);

  const replaced = lineage.replacedIn(head, trunk);
  const plain = await merge(git, head, trunk);
  const joined = await lineage.joined(head, trunk);
  const right = joined === trunk ? plain : await merge(git, head, joined);
  const isPlainRight = plain.isClean && plain.tree === right.tree;

  const heads: Content['heads'] = [];
  for (const sha of [head, ...earlierHeads]) {
    const theirs = sha === head ? joined : await lineage.joined(sha, trunk);
    const result = sha === head ? right : await merge(git, sha, theirs);
    if (sha !== head && !(result.isClean && result.tree === right.tree)) continue;
    const tree = history.commits.get(sha)?.tree ?? (await lineOf(git, ['rev-parse', `${sha}^{tree}`]));
    const hasFinalParents = tree === right.tree || lineage.changedSince(sha).length === 0;
    const bases: string[] = [];
    for (const other of new Set([theirs, trunk]))
      bases.push(...(await linesOf(git, ['merge-base', '--all', sha, other])));
    heads.push({ sha, hasFinalParents, bases });
  }

  const objection =
    (await abandonedWork(lineage, head)) ??
    unclearOwnership(lineage, subject, isPlainRight) ??
    (await revertedParent(lineage, head, right.tree)) ??
    conflict(right) ??
    (await wrongPlainMerge(lineage, head)) ??
    (subject.isReplayed && lineage.landed.length > 0 ? await wrongReplay(lineage, head, right.tree) : undefined);
  const outdated = heads[0]?.hasFinalParents ? undefined : lineage.changedSince(head)[0]?.number;
  return {
    heads,
    objection,
    outdated,
    isPlainRight,
    seemsToConflict: !plain.isClean,
    showsParent: replaced.length > 0,
    hasTrunk: history.contains(head, trunk),
    result: { tree: right.tree, trunk },
  };
}

async function gather(objects: Objects, { head, trunk, ...subject }: PullToInspect) {
  const needed = [trunk, head, ...subject.relatives.flatMap((relative) => [relative.head, ...relative.landings])];
  const wanted = [...needed, ...subject.earlierHeads, ...subject.relatives.flatMap(headsOf)];
  const missing = await fetchCommits(objects, wanted);
  const lost = needed.find((commit) => missing.includes(commit));
  if (lost) throw new GitProblem(`The commit ${lost.slice(0, 7)} could not be fetched.`);

  const history = await CommitGraph.read(objects.git, [
    ...new Set(wanted.filter((commit) => !missing.includes(commit))),
  ]);
  const earlierHeads = subject.earlierHeads.filter((commit) => !missing.includes(commit));
  const original = earlierHeads.at(-1) ?? head;
  const relatives = subject.relatives.map((relative) => ({
    ...relative,
    discarded: relative.discarded
      .map((each) => (each.sha && missing.includes(each.sha) ? { ...each, sha: undefined } : each))
      // A pull request that consists of commits which were taken out of another was split off it.
      .filter(({ sha }) => !sha || !history.contains(sha, original)),
  }));
  return { history, earlierHeads, relatives };
}

/** A force push below it leaves open whether some of its commits are its own, or ones that the parent dropped. */
function unclearOwnership(
  lineage: Lineage,
  { head, openedAt }: PullToInspect,
  isPlainRight: boolean,
): GateObjection | undefined {
  const { history, trunk } = lineage;
  const clears = `Rebase it onto the trunk, with only the commits that it should have. Or: ${MERGE_BY_HAND}`;
  const isPlainMerge = (commit: string) =>
    history.parentsOf(commit).length > 1 && history.commits.get(commit)?.restackedFrom.length === 0;
  for (const relative of lineage.landed) {
    const { number, discarded } = relative;
    const own = history.only(head, [trunk, relative.head]);
    const isRebased = !lineage.changedSince(head).includes(relative) && !own.some(isPlainMerge);
    if (discarded.some(({ sha }) => !sha) && !isRebased) {
      return unknown(`GitHub no longer shows what a force push took out of #${number}.`, clears);
    }
    const droppedEarlier = discarded.flatMap(({ sha, at }) => (sha && at < openedAt ? sha : []));
    if (!isPlainRight && own.some((commit) => droppedEarlier.some((sha) => history.contains(sha, commit)))) {
      return refuse(`It has commits that were taken out of #${number} before it was opened.`, clears);
    }
  }
  return undefined;
}

function conflict({ isClean, conflicts }: Merged): GateObjection | undefined {
  if (isClean) return undefined;
  const clears = 'Run `yah restack` and resolve the conflict, or let `yah run` do it.';
  return {
    ...restack(`It conflicts with the trunk${conflicts.length > 0 ? ` in ${listOf(conflicts)}` : ''}.`),
    clears,
  };
}
