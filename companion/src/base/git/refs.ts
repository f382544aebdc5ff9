// Reads refs from git's own files. Hooks cannot afford a process for that, and a run asks many times at each step.
import { join } from 'node:path';
import { quietly } from '../errors.ts';
import { isFile, readIfPresent } from '../files/read.ts';
import type { Checkout } from './checkout.ts';
import { askGit } from './git.ts';

export const hasReftable = ({ commonDir }: Checkout) => isFile(join(commonDir, 'reftable', 'tables.list'));

/** The id that a ref holds, by its full name, or undefined when there is no such ref. */
export function readRef(checkout: Checkout, ref: string): string | undefined {
  const { root, commonDir } = checkout;
  // The name may be any word of a command, and too long for a path.
  const loose = quietly(() => isFile(join(commonDir, ref))) ? readIfPresent(join(commonDir, ref)) : undefined;
  if (loose && !loose.startsWith('ref:')) return loose.trim();
  // Only git can follow a symbolic ref or read a reftable. It answers in the format of packed-refs.
  const listing =
    loose || hasReftable(checkout)
      ? askGit(root, ['show-ref', '--', ref])
      : readIfPresent(join(commonDir, 'packed-refs'));
  const end = listing?.indexOf(` ${ref}\n`) ?? -1;
  return end < 0 ? undefined : listing?.slice(listing.lastIndexOf('\n', end) + 1, end);
}
