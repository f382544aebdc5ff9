// Finding the plan file, which a phase's branch may not have.

import { resolve } from 'node:path';
import { writeCache } from '../base/files/cache.ts';
import { expandHome } from '../base/files/home.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import { type BoundedFile, readFileUpTo } from '../base/files/stat.ts';
import { decodeText } from '../base/files/text.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import { pathFromTop } from '../base/git/paths.ts';
import { readLive } from './home.ts';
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

/** The run's copy while one is live, then this checkout's, then the main one's. */
export function findPlanFile(checkout: Checkout, file: string): BoundedFile | undefined {
  const path = pathInRepo(checkout, file);
  if (path === undefined) return readFileUpTo(absolute(checkout, file), MAX_BYTES);
  for (const each of [readLive(checkout)?.runsIn ?? checkout, checkout, mainCheckout(checkout)]) {
    const found = readWorkingFile(each, path, MAX_BYTES);
    if (found) return found;
  }
  return undefined;
}

const copiesPath = (checkout: Checkout) => repoData(checkout, 'plan-files.json');
const readCopies = (checkout: Checkout) => (readJsonIfSound(copiesPath(checkout)) ?? {}) as Record<string, string>;

/** The text that `keepPlanFile` last saw. */
export const keptPlanFile = (checkout: Checkout, file: string): string | undefined => readCopies(checkout)[file];

export function keepPlanFile(checkout: Checkout, file: string | undefined): void {
  const bytes = file && findPlanFile(checkout, file)?.bytes;
  if (!bytes) return;
  const [copies, text] = [readCopies(checkout), decodeText(bytes)];
  if (copies[file] !== text) writeCache(copiesPath(checkout), { ...copies, [file]: text });
}
