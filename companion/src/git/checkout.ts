// Reads git's own files and starts no process, so the statusline and hooks can use it.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readIfPresent } from '../files/read.ts';
import { Refusal } from '../refusal.ts';

export const USUAL_TRUNKS = ['main', 'master', 'develop', 'dev'];

export interface Checkout {
  /** The top of this working tree. */
  root: string;
  /** This working tree's own git folder, which holds its HEAD. */
  gitDir: string;
  /** The git folder that all working trees of the repository share. */
  commonDir: string;
  /** The top of the main working tree; `root` when the repository has none. */
  mainRoot: string;
}

export function findCheckout(cwd: string): Checkout | undefined {
  if (!existsSync(cwd)) return undefined;
  for (let root = realpathSync.native(cwd); ; root = dirname(root)) {
    const gitDir = gitDirOf(root);
    if (gitDir) {
      const commonDir = resolve(gitDir, readIfPresent(join(gitDir, 'commondir'))?.trim() ?? '.');
      return { root, gitDir, commonDir, mainRoot: basename(commonDir) === '.git' ? dirname(commonDir) : root };
    }
    if (dirname(root) === root) return undefined;
  }
}

export function requireCheckout(cwd: string): Checkout {
  const checkout = findCheckout(cwd);
  if (!checkout) throw new Refusal(`${resolve(cwd)} is not in a git repository. Go to one, or pass --cwd <folder>.`);
  return checkout;
}

/** The checked-out branch, or undefined on a detached HEAD. */
export function currentBranch({ gitDir }: Checkout): string | undefined {
  return readIfPresent(join(gitDir, 'HEAD'))?.match(/^ref: refs\/heads\/(.+)/)?.[1];
}

/** Where yah keeps a repository's own data: shared by its working trees, and never seen by `git status`. */
export function repoData({ commonDir }: Checkout, ...names: string[]): string {
  return join(commonDir, 'yah', ...names);
}

function gitDirOf(folder: string): string | undefined {
  const dotGit = join(folder, '.git');
  const stats = statSync(dotGit, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isDirectory()) return existsSync(join(dotGit, 'HEAD')) ? dotGit : undefined;
  const target = readIfPresent(dotGit)?.match(/^gitdir: (.+)/)?.[1];
  return target === undefined ? undefined : resolve(folder, target);
}
