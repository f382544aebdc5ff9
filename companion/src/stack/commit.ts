// Committing what a working tree holds, less what must stay out of the repository.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { lstatIfPresent } from '../base/files/stat.ts';
import { type Checkout, isMerging, repoData } from '../base/git/checkout.ts';
import { type GitOptions, gitLine, gitRecords, tryGit } from '../base/git/git.ts';
import { unstageForbidden } from '../workspace/guard/never-commit.ts';
import { conflictedFiles } from './branch.ts';

export type Committed = { kind: 'committed' | 'nothing'; leftOut: string[] } | { kind: 'refused'; why: string };

/** Commits everything but `.env*` files and `neverCommit`. The repository's own hooks run, and may refuse. */
export async function commitAll(
  checkout: Checkout,
  message: string,
  neverCommit: string[],
  options?: GitOptions,
): Promise<Committed> {
  const { root } = checkout;
  const why = isMerging(checkout) && (await whyUnsettled(checkout, neverCommit));
  if (why) return { kind: 'refused', why };
  await stageAll(checkout);
  const leftOut = unstageForbidden(root, neverCommit);
  if (!(await hasSomethingToCommit(checkout))) return { kind: 'nothing', leftOut };
  const result = await tryGit(root, ['commit', '--cleanup=whitespace', '--file=-'], { ...options, input: message });
  if (result.exitCode === 0) return { kind: 'committed', leftOut };
  return { kind: 'refused', why: `git commit failed:\n${`${result.stdout}\n${result.stderr}`.trim()}` };
}

async function whyUnsettled(checkout: Checkout, neverCommit: string[]): Promise<string | undefined> {
  const marked = await withConflictMarkers(checkout);
  if (marked.length > 0) return `Conflict markers remain in ${marked.join(', ')}.`;
  // In a binary file, or one that a side deleted, git marks nothing. Adding it unseen would drop one side's change.
  const stoppedAt = statSync(join(checkout.gitDir, 'MERGE_HEAD')).ctimeMs;
  const isUntouched = (path: string) => (lstatIfPresent(join(checkout.root, path))?.ctimeMs ?? Infinity) <= stoppedAt;
  const unseen = (await conflictedFiles(checkout)).filter((path) => !neverCommit.includes(path) && isUntouched(path));
  if (unseen.length === 0) return undefined;
  return `The conflict in ${unseen.join(', ')} has no markers, and is not settled. Choose what stays, with \`git add\` or \`git rm\`.`;
}

async function withConflictMarkers({ root }: Checkout): Promise<string[]> {
  const report = await gitLine(root, ['diff', '--check', 'HEAD'], { accept: [2], env: { LC_ALL: 'C' } });
  const marked = [...report.matchAll(/^(.+):\d+: leftover conflict marker$/gm)].map(([, path = '']) => path);
  // A Markdown underline looks like the middle marker, so only a file with the first one counts.
  if (marked.length === 0) return [];
  return gitRecords(root, ['grep', '-lzE', '--no-color', '^<{7,} ', '--', ...new Set(marked)], { accept: [1] });
}

/** For unfinished work, which would pass no hook and may hold conflict markers: commits the index as it is. */
export async function keepStaged(checkout: Checkout, message: string, neverCommit: string[]): Promise<void> {
  unstageForbidden(checkout.root, neverCommit);
  if (!(await hasSomethingToCommit(checkout))) return;
  const inert = ['-c', `core.hooksPath=${repoData(checkout, 'no-hooks')}`];
  await gitLine(checkout.root, [...inert, 'commit', '--quiet', '--no-gpg-sign', '--message', message]);
}

export async function stageAll(checkout: Checkout): Promise<void> {
  const nested = (await nestedRepositories(checkout)).map((path) => `:(exclude,literal)${path}`);
  await gitLine(checkout.root, ['add', '--all', '--', '.', ...nested]);
}

/** Untracked clones and working trees inside this one. `git add` would take each for a submodule, or fail on it. */
export async function nestedRepositories({ root }: Checkout): Promise<string[]> {
  const untracked = await gitRecords(root, ['ls-files', '-z', '--others', '--exclude-standard']);
  return untracked.flatMap((path) => (path.endsWith('/') ? path.slice(0, -1) : []));
}

async function hasSomethingToCommit(checkout: Checkout): Promise<boolean> {
  return isMerging(checkout) || (await gitLine(checkout.root, ['diff', '--cached', '--name-only'])) !== '';
}
