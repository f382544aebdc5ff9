// Reads git's own files, so that the push guard and the session-start hook start no process for it.
import { join } from 'node:path';
import { readIfPresent } from '../files/read.ts';
import { isFile } from '../files/stat.ts';
import { quietly } from '../quietly.ts';
import type { Checkout } from './checkout.ts';
import { askGit } from './git.ts';

function hasRef({ root, commonDir }: Checkout, ref: string): boolean {
  if (isFile(join(commonDir, 'reftable', 'tables.list'))) {
    return askGit(root, ['show-ref', '--verify', '--quiet', ref]) !== undefined;
  }
  // The name may be any word of a command, and too long for a path.
  return (
    quietly(() => isFile(join(commonDir, ref))) ||
    Boolean(readIfPresent(join(commonDir, 'packed-refs'))?.includes(` ${ref}\n`))
  );
}

/** Whether the branch exists here or on origin. */
export function hasBranch(checkout: Checkout, name: string): boolean {
  return hasRef(checkout, `refs/heads/${name}`) || hasRef(checkout, `refs/remotes/origin/${name}`);
}
