// Finding the plan file, which a phase's branch may not have.

import { resolve } from 'node:path';
import { expandHome, pathFromTop } from '../base/files/paths.ts';
import { type BoundedFile, readFileUpTo } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { MAX_BYTES } from './markdown/limits.ts';
import { mainCheckout, readWorkingFile } from './places.ts';
import type { State } from './state.ts';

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
