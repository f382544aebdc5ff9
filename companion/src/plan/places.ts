// Where the plan's files may be. The statusline uses this, so it starts no process and loads no library.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Checkout, repoData } from '../git/checkout.ts';
import { signsOfChange } from './beads/folder.ts';

export const STATE_NAMES = ['STATE.md', 'NOW.md'] as const;

export const livePath = (checkout: Checkout) => repoData(checkout, 'live-plan.json');
export const lockPath = (checkout: Checkout) => repoData(checkout, 'plan');

/** Where a working copy's file waits while git switches or merges branches. */
export const asidePath = ({ gitDir }: Checkout, ...path: string[]) => join(gitDir, 'yah', 'aside', ...path);

export function mainCheckout(checkout: Checkout): Checkout {
  const { root, mainRoot, commonDir } = checkout;
  return root === mainRoot ? checkout : { root: mainRoot, mainRoot, commonDir, gitDir: commonDir };
}

export interface WorkingFile {
  /** Where to write it: the working copy, or its place aside. */
  path: string;
  size: number;
  /** Undefined when it is larger than the reader allows. */
  bytes?: Buffer;
}

/** A person's copy of a file, wherever it is at the moment. */
export function readWorkingFile(checkout: Checkout, name: string, maxBytes: number): WorkingFile | undefined {
  const aside = () => readFileUpTo(asidePath(checkout, name), maxBytes);
  // Readers take no lock, so the file may move aside between two looks.
  const early = aside();
  const inPlace = early ? undefined : readFileUpTo(join(checkout.root, name), maxBytes);
  return early ?? aside() ?? inPlace;
}

export function readFileUpTo(path: string, maxBytes: number): WorkingFile | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return undefined;
    return { path, size: stats.size, bytes: stats.size > maxBytes ? undefined : readFileSync(path) };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Every file whose change can change what `readState` answers. */
export function stateSources(checkout: Checkout): string[] {
  const roots = new Set([checkout.root, checkout.mainRoot]);
  const files = [...roots].flatMap((root) => STATE_NAMES.map((name) => join(root, name)));
  return [livePath(checkout), ...files, ...signsOfChange(checkout)];
}

/** Changes when any of the files does. */
export function stampOf(paths: string[]): string {
  const stamps = paths.map((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}` : '';
  });
  return stamps.join();
}
