// Reads git's own files, so the statusline and hooks can use it. Only refs in reftable format take a process.

import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { Refusal } from '../errors.ts';
import { readIfPresent, statIfPresent } from '../files/read.ts';
import { askGit } from './git.ts';

export const USUAL_TRUNKS = ['main', 'master', 'develop', 'dev'];

/** Where refs are kept in reftable format, the HEAD file always names this branch. */
const REFTABLE_PLACEHOLDER = '.invalid';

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
      // A bare repository can be named .git too, and has no index.
      const hasMainTree =
        gitDir !== commonDir && basename(commonDir) === '.git' && existsSync(join(commonDir, 'index'));
      return { root, gitDir, commonDir, mainRoot: hasMainTree ? dirname(commonDir) : root };
    }
    if (dirname(root) === root) return undefined;
  }
}

export function requireCheckout(cwd: string): Checkout {
  const checkout = findCheckout(cwd);
  if (!checkout) throw new Refusal(`${resolve(cwd)} is not in a git repository. Go to one, or pass --cwd <folder>.`);
  return checkout;
}

/** `head` is the text of a HEAD file. */
export const branchNamedIn = (head?: string) => head?.match(/^ref: refs\/heads\/(.+)/)?.[1];

/** The checked-out branch, or undefined on a detached HEAD. */
export function currentBranch({ root, gitDir }: Checkout): string | undefined {
  const branch = branchNamedIn(readIfPresent(join(gitDir, 'HEAD')));
  if (branch !== REFTABLE_PLACEHOLDER) return branch;
  return askGit(root, [`--git-dir=${gitDir}`, 'branch', '--show-current'])?.trim() || undefined;
}

export const isMerging = ({ gitDir }: Checkout) => existsSync(join(gitDir, 'MERGE_HEAD'));

/** Where yah keeps a repository's own data: shared by its working trees, and never seen by `git status`. */
export function repoData({ commonDir }: Checkout, ...names: string[]): string {
  return join(commonDir, 'yah', ...names);
}

function gitDirOf(folder: string): string | undefined {
  const dotGit = join(folder, '.git');
  const stats = statIfPresent(dotGit);
  if (!stats) return undefined;
  if (stats.isDirectory()) return existsSync(join(dotGit, 'HEAD')) ? dotGit : undefined;
  const target = readIfPresent(dotGit)?.match(/^gitdir: (.+)/)?.[1];
  return target === undefined ? undefined : resolve(folder, target);
}
