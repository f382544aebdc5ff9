import { join } from 'node:path';
import { lstatIfPresent } from '../../../base/files/read.ts';
import type { Checkout } from '../../../base/git/checkout.ts';
import type { RepoFile } from '../../../base/git/files.ts';
import { cachePath } from '../../cache.ts';
import { readPacked, writePacked } from './packed.ts';
import { FileRecord } from './record.ts';

interface IndexLabel {
  paths: string[];
  /** The blob that each record was made from. For a file that is edited or was not there, its state on disk. */
  versions: string[];
  starts: number[];
}

export interface IndexCache {
  own: string;
  /** Read while there is none of its own. */
  seed?: string;
}

export interface FileIndex {
  records: FileRecord[];
  /** How many files had to be read, because the cache did not have them as they are now. */
  read: number;
  /** The paths that are edited or untracked. */
  uncommitted: string[];
}

/** A new worktree starts from the main one's index. */
export function indexCache(checkout: Checkout): IndexCache {
  const main = { ...checkout, gitDir: checkout.commonDir };
  return { own: cachePath(checkout, 'files.bin'), seed: cachePath(main, 'files.bin') };
}

/** The records of the files as they are on disk. The cache loads while git lists them, and only those that it lacks are read. */
export async function loadFileIndex(
  root: string,
  list: () => Promise<RepoFile[]>,
  cache?: IndexCache,
): Promise<FileIndex> {
  const [own, files] = await Promise.all([cache && readPacked<IndexLabel>(cache.own), list()]);
  const stored = own ?? (cache?.seed ? await readPacked<IndexLabel>(cache.seed) : undefined);
  const places = new Map<string, number>();
  stored?.label.paths.forEach((path, place) => void places.set(path, place));

  const uncommitted = files.filter(({ blob }) => !blob).map(({ path }) => path);
  const versions: string[] = [];
  const known = files.map(({ path, blob }, index) => {
    const place = places.get(path);
    if (!stored || place === undefined) return undefined;
    const version = stored.label.versions[place] ?? '';
    if (version !== blob && version !== stateOnDisk(root, path)) return undefined;
    versions[index] = version;
    return new FileRecord(path, stored.words, stored.label.starts[place]);
  });
  if (known.every((record) => record !== undefined)) return { records: known, read: 0, uncommitted };

  const { extractFile, extractText } = await import('./extract.ts');
  const records = files.map(({ path, blob }, index) => {
    if (known[index]) return known[index];
    versions[index] = blob ?? stateOnDisk(root, path);
    const record = extractFile(root, path);
    if (record) return record;
    versions[index] = stateOnDisk(root, path);
    return extractText(path, '', 'asset');
  });
  const runs = records.map((record) => record.packed);
  const starts = [0];
  for (const run of runs) starts.push((starts.at(-1) ?? 0) + run.length);
  if (cache)
    writePacked(cache.own, { paths: files.map(({ path }) => path), versions, starts } satisfies IndexLabel, runs);
  return { records, read: known.filter((record) => !record).length, uncommitted };
}

function stateOnDisk(root: string, path: string): string {
  const stats = lstatIfPresent(join(root, path));
  return stats ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : 'absent';
}
