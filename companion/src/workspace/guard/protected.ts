import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { commitOf, git } from '../../base/git/git.ts';
import { longLivedBranches } from '../../base/git/long-lived.ts';
import { cutFrom, type History } from './lineage.ts';

// Bounds the cost in a large repository. A branch was cut from recent history.
const RECENT_COMMITS = 5_000;

interface Work {
  /** The plan's phase bases, and the base of the PR that the run follows. */
  bases: string[];
  /** The branch that the slice pushes. It is left out even where a later phase stacks on it, unless it is long-lived. */
  work?: string;
}

export async function inferProtectedBranches(checkout: Checkout, { bases, work }: Work): Promise<string[]> {
  const longLived = await longLivedBranches(checkout);
  const branch = currentBranch(checkout);
  const history = branch && !longLived.includes(branch) ? await readHistory(checkout, branch) : undefined;
  const inferred = [...bases, ...(history ? cutFrom(history, longLived) : [])].filter((name) => name !== work);
  return [...new Set([...longLived, ...inferred])];
}

async function readHistory({ root }: Checkout, branch: string): Promise<History | undefined> {
  const head = await commitOf(root, 'HEAD');
  if (!head) return undefined;
  const [refs, commits] = await Promise.all([
    git(root, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes']),
    git(root, ['rev-list', '--parents', `--max-count=${RECENT_COMMITS}`, '--branches', '--remotes', '--']),
  ]);
  const rows = (text: string) => text.split('\n').map((line) => line.split(' '));
  const tips = rows(refs)
    .map(([commit = '', ref = '']) => ({ commit, branch: ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '') }))
    .filter((tip) => tip.branch !== branch && tip.branch !== 'HEAD');
  return { head, tips, parents: new Map(rows(commits).map(([commit = '', ...parents]) => [commit, parents])) };
}
