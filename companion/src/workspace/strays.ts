// What checks leave in a proof clone: all that is neither in the commit, nor given to the clone, nor made by setup.

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeCache } from '../base/files/cache.ts';
import { gitRecords } from '../base/git/git.ts';
import { asPattern } from './copied-files.ts';
import { type CloneRecord, cloneAt } from './records.ts';

/** Reports with the time in their names would otherwise make the record grow for ever. */
const MOST_PATHS_NOTED = 2_000;

async function findStrays(record: CloneRecord): Promise<string[]> {
  const clone = cloneAt(record);
  const placed = [...Object.keys(record.given), ...record.installed];
  // Cargo tracks what its folder was built from, and building every dependency again would take minutes.
  const cargo = existsSync(join(clone.root, 'Cargo.toml')) ? ['/target/'] : [];
  const spared = join(clone.gitDir, 'info', 'spared');
  writeCache(spared, [...placed.map(asPattern), '.env*', ...cargo].join('\n'));
  const list = (...args: string[]) =>
    gitRecords(clone.root, ['--literal-pathspecs', 'ls-files', '-z', '--others', `--exclude-from=${spared}`, ...args]);

  // Git names a folder with nothing tracked in it as a whole, even if it holds something that is spared.
  const found = await list('--directory');
  const mixed = found.filter((path) => path.endsWith('/') && placed.some((each) => each.startsWith(path)));
  return [...found.filter((path) => !mixed.includes(path)), ...(mixed.length > 0 ? await list('--', ...mixed) : [])];
}

/** Remembers the strays, so that the same paths in a build clone are known for build output. Answers with them. */
export async function noteCheckOutput(record: CloneRecord): Promise<string[]> {
  const strays = await findStrays(record);
  record.checkOutput = [...new Set([...strays, ...record.checkOutput])].slice(0, MOST_PATHS_NOTED);
  return strays;
}

/** So that no check passes because of what an earlier one wrote. */
export async function removeStrays(record: CloneRecord): Promise<void> {
  for (const path of await noteCheckOutput(record)) rmSync(join(record.path, path), { recursive: true, force: true });
}
