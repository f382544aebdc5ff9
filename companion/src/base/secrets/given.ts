import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isFile } from '../files/stat.ts';
import type { Checkout } from '../git/checkout.ts';
import { gitRecords } from '../git/git.ts';
import { quietly } from '../quietly.ts';

const INCLUDE_FILE = '.worktreeinclude';

/** The private files that a workspace gets copies of: untracked `.env*` files, and what `.worktreeinclude` names. */
export async function filesToGive({ root }: Checkout): Promise<string[]> {
  const untracked = (...flags: string[]) => gitRecords(root, ['ls-files', '-z', '--others', ...flags]);
  const [ignored, unignored, included] = await Promise.all([
    // With --directory an ignored folder such as node_modules is not walked, and only its top is looked at.
    untracked('--exclude-standard', '--ignored', '--directory'),
    untracked('--exclude-standard', '--', ':(glob)**/.env*'),
    isFile(join(root, INCLUDE_FILE)) ? untracked('--ignored', `--exclude-from=${INCLUDE_FILE}`) : [],
  ]);
  const withEntries = (path: string) =>
    path.endsWith('/') ? (quietly(() => readdirSync(join(root, path))) ?? []).map((name) => path + name) : path;
  const envFiles = [...ignored.flatMap(withEntries), ...unignored].filter((path) => basename(path).startsWith('.env'));
  return [...new Set([...envFiles, ...included])].filter((path) => isFile(join(root, path)));
}
