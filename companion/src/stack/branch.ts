// Switching, merging and committing in a working tree.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Checkout, currentBranch } from '../git/checkout.ts';
import { gitLine, gitRecords } from '../git/direct.ts';
import { GitFailure, type GitOptions, tryGit } from '../git/git.ts';
import { unstageForbidden } from '../guard/never-commit.ts';
import { withPlanFilesAside } from '../plan/aside.ts';
import { Refusal } from '../refusal.ts';
import { EXIT } from '../run/stop.ts';
import type { Incoming } from './incoming.ts';
import type { PhaseView } from './view.ts';

export const headOf = ({ root }: Checkout) => gitLine(root, ['rev-parse', 'HEAD']);
export const isMerging = ({ gitDir }: Checkout) => existsSync(join(gitDir, 'MERGE_HEAD'));

/** The commit that a phase's branch starts from when there is no local one. */
export function startOf({ phase, pushed, base, baseTip, parent }: PhaseView): string {
  const start = pushed ?? baseTip;
  if (start) return start;
  const advice = parent ? `Run ${parent.phase.label} first.` : 'Correct its base in the plan.';
  throw new Refusal(`${phase.label} builds on ${base}, and there is no such branch. ${advice}`, EXIT.refused);
}

export async function switchTo(checkout: Checkout, view: PhaseView): Promise<void> {
  const { branch } = view.phase;
  if (currentBranch(checkout) === branch) return;
  if (!currentBranch(checkout)) await refuseToOrphan(checkout);
  const target = view.local ? [branch] : ['--no-track', '--create', branch, startOf(view)];
  // Git would otherwise replace an ignored file, such as a person's .env, with the branch's.
  await withPlanFilesAside(checkout, () =>
    gitLine(checkout.root, ['switch', '--quiet', '--no-overwrite-ignore', ...target]),
  );
  await updateSubmodules(checkout);
}

async function refuseToOrphan({ root }: Checkout): Promise<void> {
  const [orphan] = (await gitLine(root, ['rev-list', '--abbrev-commit', 'HEAD', '--not', '--glob=refs/*'])).split('\n');
  if (!orphan) return;
  throw new Refusal(
    `Commit ${orphan} is on no branch, and a switch would lose it. Keep it with \`git branch <name>\`, and try again.`,
    EXIT.refused,
  );
}

/** Git leaves a submodule where it was, and the next commit would then undo the branch's move of it. */
async function updateSubmodules({ root }: Checkout): Promise<void> {
  if (existsSync(join(root, '.gitmodules'))) await gitLine(root, ['submodule', 'update', '--quiet', '--recursive']);
}

/** Untracked clones and working trees inside this one. `git add` would take each for a submodule, or fail on it. */
export async function nestedRepositories({ root }: Checkout): Promise<string[]> {
  const untracked = await gitRecords(root, ['ls-files', '-z', '--others', '--exclude-standard']);
  return untracked.flatMap((path) => (path.endsWith('/') ? path.slice(0, -1) : []));
}

/** Merges each into the checked-out branch. Answers false when it stops at a conflict, which it leaves in place. */
export function takeIn(checkout: Checkout, incoming: Incoming[], options?: GitOptions): Promise<boolean> {
  const { root } = checkout;
  return withPlanFilesAside(checkout, async () => {
    for (const each of incoming) {
      if (isMerging(checkout)) return false;
      const message = `Merge ${each.name} into ${currentBranch(checkout)}`;
      const args =
        each.kind === 'follow'
          ? ['reset', '--keep', each.commit]
          : ['merge', '--ff', '--no-autostash', '--message', message, await commitToMerge(root, each)];
      const result = await tryGit(root, args, options);
      if (result.exitCode !== 0 && !isMerging(checkout)) throw new GitFailure(args, result);
      await updateSubmodules(checkout);
    }
    return !isMerging(checkout);
  });
}

/**
 * Git cannot see that a squash holds the parent's commits, so a plain merge conflicts, or brings back files that this
 * branch deleted. A commit with both as parents and the squash's tree tells it, and the merge is then exact.
 */
function commitToMerge(root: string, incoming: Incoming): Promise<string> | string {
  if (incoming.kind !== 'squashed') return incoming.commit;
  const { commit, original } = incoming;
  const message = `Record that ${original.slice(0, 7)} landed as ${commit.slice(0, 7)}`;
  return gitLine(root, ['commit-tree', '-p', commit, '-p', original, '-m', message, `${commit}^{tree}`]);
}

export function conflictedFiles({ root }: Checkout): Promise<string[]> {
  return gitRecords(root, ['diff', '--name-only', '--diff-filter=U', '-z']);
}

export type Committed = { kind: 'committed' | 'nothing'; leftOut: string[] } | { kind: 'refused'; why: string };

/** Commits everything but `.env*` files and `neverCommit`. The repository's own hooks run, and may refuse. */
export async function commitAll(
  checkout: Checkout,
  message: string,
  neverCommit: string[],
  options?: GitOptions,
): Promise<Committed> {
  const { root } = checkout;
  const unresolved = isMerging(checkout) ? await withConflictMarkers(checkout) : [];
  if (unresolved.length > 0) return { kind: 'refused', why: `Conflict markers remain in ${unresolved.join(', ')}.` };
  const nested = (await nestedRepositories(checkout)).map((path) => `:(exclude,literal)${path}`);
  await gitLine(root, ['add', '--all', '--', '.', ...nested]);
  const leftOut = unstageForbidden(root, neverCommit);
  const staged = await gitLine(root, ['diff', '--cached', '--name-only']);
  if (staged === '' && !isMerging(checkout)) return { kind: 'nothing', leftOut };
  const result = await tryGit(root, ['commit', '--cleanup=whitespace', '--file=-'], { ...options, input: message });
  if (result.exitCode === 0) return { kind: 'committed', leftOut };
  return { kind: 'refused', why: `git commit failed:\n${`${result.stdout}\n${result.stderr}`.trim()}` };
}

async function withConflictMarkers({ root }: Checkout): Promise<string[]> {
  const report = await gitLine(root, ['diff', '--check', 'HEAD'], { accept: [2], env: { LC_ALL: 'C' } });
  const marked = [...report.matchAll(/^(.+):\d+: leftover conflict marker$/gm)].map(([, path = '']) => path);
  // A Markdown underline looks like the middle marker, so only a file with the first one counts.
  if (marked.length === 0) return [];
  return gitRecords(root, ['grep', '-lz', '^<<<<<<< ', '--', ...new Set(marked)], { accept: [1] });
}
