// Merges that need no working tree. The Action and the companion both restack with these.
import { type Git, GitProblem, lineOf, recordsOf } from './objects.ts';

export interface Merged {
  /** Where there are conflicts, it holds their markers. */
  tree: string;
  isClean: boolean;
  conflicts: string[];
}

/**
 * Git cannot see that a squash holds the commits that it replaced, so a plain merge conflicts, or brings back what the
 * child took out. This makes a commit with the tree of `landed` that also has the `originals` as parents. A merge with
 * it takes the last of them that the child has as its base, and is exact.
 */
export async function withLanded(git: Git, landed: string, originals: string[]): Promise<string> {
  if (originals.length === 0) return landed;
  const short = (commit: string) => commit.slice(0, 7);
  const message = `Record that ${originals.map(short).join(', ')} landed as ${short(landed)}`;
  return commitTree(git, landed, [landed, ...originals], message);
}

export function commitTree(git: Git, content: string, parents: string[], message = 'Merge base'): Promise<string> {
  const lineage = parents.flatMap((parent) => ['-p', parent]);
  return lineOf(git, ['commit-tree', ...lineage, '-m', message, `${content}^{tree}`]);
}

export async function merge(git: Git, ours: string, theirs: string): Promise<Merged> {
  // GitHub does not follow renamed folders either.
  const command = ['-c', 'merge.directoryRenames=false', 'merge-tree', '--write-tree', '--name-only', '-z'];
  const [tree, ...rest] = await recordsOf(git, [...command, ours, theirs]).catch((error: Error) => {
    const isTooOld = /usage: git merge-tree|unknown rev --write-tree/.test(error.message);
    throw isTooOld ? new GitProblem('That takes git 2.38 or later.') : error;
  });
  if (!tree) throw new GitProblem(`git could not merge ${ours} and ${theirs}.`);
  // After a conflict come the names of the files, an empty record, and git's messages.
  const end = rest.includes('') ? rest.indexOf('') : rest.length;
  return { tree, isClean: rest.length === 0, conflicts: rest.slice(0, end) };
}

/** Makes the change that leads `from` one commit `to` another on `target`. The last two may be trees. */
export async function applyChange(git: Git, from: string, to: string, target: string): Promise<Merged> {
  return merge(git, await commitTree(git, target, [from]), await commitTree(git, to, [from]));
}

export async function differingPaths(git: Git, one: string, other: string): Promise<string[]> {
  return one === other ? [] : recordsOf(git, ['diff-tree', '-r', '--name-only', '--no-renames', '-z', one, other]);
}
