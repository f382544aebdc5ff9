import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../../git/checkout.ts';
import { cachePath } from '../../cache.ts';
import type { RepoFile } from '../../files.ts';
import { readPacked, writePacked } from './packed.ts';
import { FileRecord } from './record.ts';

interface Label {
  paths: string[];
  versions: string[];
  starts: number[];
}

export const indexCache = (checkout: Checkout) => cachePath(checkout, 'files.bin');

export interface FileIndex {
  records: FileRecord[];
  /** How many files had to be read, because the cache did not have them as they are now. */
  read: number;
}

/** The records of the files as they are on disk. Only those that changed since `cacheFile` was written are read. */
export async function loadFileIndex(root: string, files: RepoFile[], cacheFile?: string): Promise<FileIndex> {
  const stored = cacheFile ? readPacked<Label>(cacheFile) : undefined;
  const places = new Map<string, number>();
  stored?.label.paths.forEach((path, place) => void places.set(path, place));

  const versions = files.map(({ path, blob }) => blob ?? versionOnDisk(join(root, path)));
  const known = files.map(({ path }, index) => {
    const place = places.get(path);
    if (!stored || place === undefined || stored.label.versions[place] !== versions[index]) return undefined;
    return new FileRecord(path, stored.words, stored.label.starts[place]);
  });
  if (known.every((record) => record !== undefined)) return { records: known, read: 0 };

  const { extractFile } = await import('./extract.ts');
  const records = files.map(({ path }, index) => known[index] ?? extractFile(root, path));
  const runs = records.map((record) => record.packed);
  const starts = [0];
  for (const run of runs) starts.push((starts.at(-1) ?? 0) + run.length);
  if (cacheFile)
    writePacked(cacheFile, { paths: files.map(({ path }) => path), versions, starts } satisfies Label, runs);
  return { records, read: known.filter((record) => !record).length };
}

function versionOnDisk(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
}
