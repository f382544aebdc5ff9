// The working copy as a git tree, and the results of the checks that have run on that tree.
import { join } from 'node:path';
import { withScratchFolder } from '../../base/files/write.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import type { WorkingState } from '../../base/git/files.ts';
import { gitLine } from '../../base/git/git.ts';
import { readRepoCache, writeRepoCache } from '../../repo/cache.ts';
import { isSameCommand } from '../../repo/checks/check.ts';
import type { CheckResult } from './check.ts';

type GitOnIndex = (args: string[], input?: string) => Promise<string>;

/**
 * Calls `use` with the id of the tree that committing everything would give, and a git that can read that tree.
 * The user's index and object store are not written to, so an untracked secret never ends up in them.
 * The tree lasts only for the call, unless its objects are given a folder of their own in `keepIn`.
 */
export function withWorkingTree<T>(
  { root, commonDir }: Checkout,
  { head, changes }: WorkingState,
  use: (tree: string, git: GitOnIndex) => T | Promise<T>,
  keepIn?: string,
): Promise<T> {
  return withScratchFolder(async (scratch) => {
    const env = {
      GIT_INDEX_FILE: join(scratch, 'index'),
      GIT_OBJECT_DIRECTORY: keepIn ?? scratch,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(commonDir, 'objects')),
    };
    const git: GitOnIndex = (args, input) => gitLine(root, args, { env, input });

    if (head && changes.length === 0) return await use(await git(['rev-parse', `${head}^{tree}`]), git);
    if (head) await git(['read-tree', head]);
    const paths = changes.map(({ path }) => `${path}\0`).join('');
    await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], paths);
    return await use(await git(['write-tree']), git);
  });
}

export function workingTree(checkout: Checkout, state: WorkingState): Promise<string> {
  return withWorkingTree(checkout, state, (tree) => tree);
}

type Stored = { tree: string; results: CheckResult[] }[];

const FILE = 'verify.json';
const KEPT_TREES = 10;

/** The latest result of each command that has run on exactly this tree. */
export function resultsOn(checkout: Checkout, tree: string): CheckResult[] {
  return readRepoCache<Stored>(checkout, FILE)?.find((each) => each.tree === tree)?.results ?? [];
}

export function storeResults(checkout: Checkout, tree: string, latest: CheckResult[]): void {
  const earlier = resultsOn(checkout, tree).filter((old) => !latest.some((result) => isSameCommand(old, result)));
  const others = (readRepoCache<Stored>(checkout, FILE) ?? []).filter((each) => each.tree !== tree);
  writeRepoCache(checkout, FILE, [{ tree, results: [...earlier, ...latest] }, ...others].slice(0, KEPT_TREES));
}
