// Whether a checkout uses beads, and which files are bd's. No process and no library.

import { join, resolve } from 'node:path';
import { isWithin, realPathOf } from '../../base/files/paths.ts';
import { isFolder } from '../../base/files/read.ts';
import { type Checkout, repoData } from '../../base/git/checkout.ts';

/** As git spells it. */
export const BEADS_FOLDER = '.beads/';

export interface BeadsHome {
  /** Where bd runs. Linked worktrees share the main checkout's database. */
  root: string;
  /** BEADS_DIR names another project's database, which yah must neither show nor change. */
  turnedOff: boolean;
}

export function findBeads({ root, mainRoot }: Checkout): BeadsHome | undefined {
  const roots = [mainRoot, root];
  const found = roots.find((each) => isFolder(join(each, '.beads')));
  if (!found) return undefined;
  const named = process.env.BEADS_DIR;
  const isOutside = (path: string) =>
    !roots.some((each) => isWithin(realPathOf(each), realPathOf(resolve(found, path))));
  return { root: found, turnedOff: Boolean(named && isOutside(named)) };
}

/** yah rewrites it after each edit, for the other yah processes. */
export const editMarkPath = (checkout: Checkout) => repoData(checkout, 'beads-edited');

/** Files that change with most edits of the beads. The data is in a server, and a pull touches neither. */
export function signsOfChange(checkout: Checkout): string[] {
  return [editMarkPath(checkout), join(checkout.mainRoot, BEADS_FOLDER, 'last-touched')];
}
