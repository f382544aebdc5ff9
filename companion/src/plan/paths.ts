// Where the plan's files may be. The statusline uses this, so it starts no process and loads no library.
import { join, resolve } from 'node:path';
import { expandHome, pathFromTop } from '../base/files/paths.ts';
import { type BoundedFile, readFileUpTo, statIfPresent } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import { signsOfChange } from './beads/folder.ts';
import { MAX_BYTES } from './markdown/limits.ts';
import type { State } from './state.ts';

export const STATE_NAMES = ['STATE.md', 'NOW.md'] as const;

export const approvedPlansPath = (checkout: Checkout) => repoData(checkout, 'approved-plans.json');
export const runCopyPath = (checkout: Checkout) => repoData(checkout, 'state-of-run.json');
export const oldLivePlanPath = (checkout: Checkout) => repoData(checkout, 'live-plan.json');
export const excludePath = ({ commonDir }: Checkout) => join(commonDir, 'info', 'exclude');
export const lockPath = (checkout: Checkout) => repoData(checkout, 'plan');

/** Where a working copy's file waits while git switches or merges branches. */
export const asidePath = ({ gitDir }: Checkout, ...path: string[]) => join(gitDir, 'yah', 'aside', ...path);

export function mainCheckout(checkout: Checkout): Checkout {
  const { root, mainRoot, commonDir } = checkout;
  return root === mainRoot ? checkout : { root: mainRoot, mainRoot, commonDir, gitDir: commonDir };
}

/** A person's copy of a file, wherever it is at the moment: its `path` is the working copy, or its place aside. */
export function readWorkingFile(checkout: Checkout, name: string, maxBytes: number): BoundedFile | undefined {
  const aside = () => readFileUpTo(asidePath(checkout, name), maxBytes);
  // Readers take no lock, so the file may move aside between two looks.
  const early = aside();
  const inPlace = early ? undefined : readFileUpTo(join(checkout.root, name), maxBytes);
  return early ?? aside() ?? inPlace;
}

/** Every file whose change can change what `readState` answers. */
export function stateSources(checkout: Checkout): string[] {
  const roots = new Set([checkout.root, checkout.mainRoot]);
  const files = [...roots].flatMap((root) => STATE_NAMES.map((name) => join(root, name)));
  return [oldLivePlanPath(checkout), ...files, ...signsOfChange(checkout)];
}

interface FileStats {
  ino?: number;
  size: number;
  mtimeMs: number;
}

/** Changes when any of the files does. */
export const stampOf = (paths: string[]) => stampFrom(paths.map(statIfPresent));

/** Pure, for the mod too. */
export function stampFrom(files: (FileStats | undefined)[]): string {
  return files.map((stats) => (stats ? `${stats.ino ?? 0}:${stats.size}:${stats.mtimeMs}` : '')).join();
}

const absolute = ({ root }: Checkout, file: string) => resolve(root, expandHome(file.replaceAll('\\', '/')));

/** As git spells it, or undefined for a file outside the working tree. */
export function pathInRepo(checkout: Checkout, file: string): string | undefined {
  return pathFromTop(checkout, absolute(checkout, file));
}

export function planPathsOf(checkout: Checkout, { file: name, plan }: State): string[] {
  const file = plan?.file && pathInRepo(checkout, plan.file);
  return file && file !== name ? [name, file] : [name];
}

/** This checkout's copy, else the main one's. */
export function findPlanFile(checkout: Checkout, file: string): BoundedFile | undefined {
  const path = pathInRepo(checkout, file);
  if (path === undefined) return readFileUpTo(absolute(checkout, file), MAX_BYTES);
  for (const each of [checkout, mainCheckout(checkout)]) {
    const found = readWorkingFile(each, path, MAX_BYTES);
    if (found) return found;
  }
  return undefined;
}
