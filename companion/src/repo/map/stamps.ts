// In a large repository, asking git what has changed is most of `yah map`'s time. The map rests only on the manifests
// and on which files exist, so the modification times of those files and of the folders show whether a stored map is current.
import { readdirSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Checkout } from '../../base/git/checkout.ts';
import { gitRecords } from '../../base/git/git.ts';
import { readRepoCache, writeRepoCache } from '../cache.ts';
import { folderOf, nameOf, upwardFrom } from '../paths.ts';
import { isLarge } from '../quick-state.ts';
import { isCi, shapesMap } from './manifest-names.ts';

interface Stamped<T> {
  paths: string[];
  times: number[];
  value: T;
}

const FILE = 'map-stamps.json';
/** A JVM module's sources, resources and tests. They are most of its folders, and no manifest there heads a project. */
const JVM_SOURCES = /(?<=(^|\/)src\/)(\w+\/(java|kotlin|groovy|scala|resources)|\w+Test)\/.*/;
/** The coarsest clock of a common file system. A later write within it would leave the same time. */
const CLOCK_TICK_MS = 2000;

/**
 * The stored value while nothing that shapes the map has changed, and else a new one.
 * `compute` says whether its value may be stored, and which other files it read.
 */
export async function whileUnchanged<T>(
  checkout: Checkout,
  key: string,
  compute: () => Promise<{ value: T; isLasting: boolean; alsoRestsOn: string[] }>,
): Promise<T> {
  const timeOf = (path: string) => {
    try {
      return statSync(`${checkout.root}/${path}`).ctimeMs;
    } catch {
      return 0;
    }
  };
  const stored = readRepoCache<Stamped<T>>(checkout, FILE, key);
  if (stored?.paths.every((path, index) => timeOf(path) === stored.times[index])) return stored.value;

  const started = Date.now();
  const [{ value, isLasting, alsoRestsOn }, watched] = await Promise.all([
    compute(),
    isLarge(checkout) && watchedPaths(checkout).catch(() => undefined),
  ]);
  if (!isLasting || !watched) return value;
  const paths = [...watched, ...alsoRestsOn];
  const times = paths.map(timeOf);
  if (times.every((time) => time < started - CLOCK_TICK_MS))
    writeRepoCache(checkout, FILE, { paths, times, value }, key);
  return value;
}

async function watchedPaths({ root, commonDir }: Checkout): Promise<string[]> {
  const listed = await gitRecords(root, [
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--directory',
    '--exclude-standard',
  ]);
  // git names only the top of an untracked folder, and a manifest may yet be put into an empty one below it.
  const inside = (folder: string) =>
    readdirSync(join(root, folder), { recursive: true, withFileTypes: true }).map(
      (entry) =>
        `${relative(root, join(entry.parentPath, entry.name)).replaceAll('\\', '/')}${entry.isDirectory() ? '/' : ''}`,
    );
  const paths = listed
    .flatMap((path) => (path.endsWith('/') ? [path, ...inside(path)] : path))
    .map((path) => path.replace(JVM_SOURCES, (rest) => (rest.startsWith('main/') ? 'main/' : '')));
  const holders = new Set(paths.map(folderOf));
  return [
    relative(root, join(commonDir, 'info/exclude')),
    ...new Set([...holders].flatMap(upwardFrom)),
    ...paths.filter((path) => shapesMap(path) || isCi(path) || nameOf(path) === '.gitignore'),
  ];
}
