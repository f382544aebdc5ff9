// Splits a broad task into parts in a workable order, so that each part can be looked up by itself.
import { groupBy } from '../../base/collections.ts';
import { someOf } from '../../base/text/wording.ts';
import { type Package, packagesOf, type RepoMap } from '../map/map.ts';
import { folderOf, isInside, seenFrom, within } from '../paths.ts';

const MOST_PHASES = 8;

export interface TaskPart {
  title: string;
  paths: string[];
  /** How many source files they hold. */
  files: number;
}

/**
 * Foundations first: the packages of the `matching` files and those they depend on, by depth.
 * Within one package, its folders of source. `sources` holds every source file that the task may touch.
 */
export function phasesOf(map: Pick<RepoMap, 'packages'>, sources: string[], matching: string[]): TaskPart[] {
  const owners = packagesOf(map);
  const sizes = new Map<Package, number>();
  for (const each of sources.flatMap(owners)) sizes.set(each, (sizes.get(each) ?? 0) + 1);
  const depths = new Map<Package, number>();
  const depthOf = (each: Package): number => {
    const known = depths.get(each);
    if (known !== undefined) return known;
    // Set before descending, so that a cycle ends.
    depths.set(each, 0);
    const below = map.packages.filter(({ path, stack }) => stack === each.stack && each.dependsOn.includes(path));
    const depth = Math.max(-1, ...below.map(depthOf)) + 1;
    depths.set(each, depth);
    return depth;
  };
  for (const each of new Set(matching.flatMap(owners))) depthOf(each);

  const packages = [...depths.keys()].filter((each) => sizes.has(each)).sort((a, b) => depthOf(a) - depthOf(b));
  const [only] = packages;
  const phases =
    packages.length > 1
      ? packages.map((each) => ({
          title: each.name,
          files: sizes.get(each) ?? 0,
          paths: pathsOf(each.path, sources, (path) => owners(path).includes(each)),
        }))
      : byFolder(sources.filter((path) => !only || owners(path).includes(only)));
  return phases.length > 1 ? merged(phases) : [];
}

/** Joins the smallest neighbours, which keeps the order, until there are few enough. */
function merged(phases: TaskPart[]): TaskPart[] {
  const groups = phases.map((phase) => [phase]);
  const size = (group: TaskPart[] = []) => group.reduce((sum, { files }) => sum + files, 0);
  while (groups.length > MOST_PHASES) {
    const pairs = groups.slice(1).map((group, before) => size(groups[before]) + size(group));
    const at = pairs.indexOf(Math.min(...pairs));
    groups.splice(at, 2, groups.slice(at, at + 2).flat());
  }
  return groups.map((group) => ({
    title: someOf(group.map(({ title }) => title)),
    paths: group.flatMap(({ paths }) => paths),
    files: size(group),
  }));
}

/** The fewest paths that hold the phase's files and none of another's. */
function pathsOf(folder: string, sources: string[], belongs: (path: string) => boolean): string[] {
  const inside = sources.filter((path) => isInside(path, folder));
  if (inside.every(belongs)) return [folder];
  const children = new Set(inside.filter(belongs).map((path) => childOf(folder, path)));
  return [...children].flatMap((child) => pathsOf(child, inside, belongs));
}

const childOf = (folder: string, path: string) => within(folder, seenFrom(folder, path).split('/')[0] ?? '');

/** Splits below the deepest folder that holds most of the files. The loose files beside the folders come last. */
function byFolder(files: string[], folder = '.'): TaskPart[] {
  const isLoose = (path: string) => folderOf(path) === folder;
  const loose = files.filter(isLoose);
  const inFolders = files.filter((path) => !isLoose(path));
  const groups = groupBy(inFolders, (path) => childOf(folder, path));
  const phases = [...groups]
    .sort(([, a], [, b]) => a.length - b.length)
    .flatMap(([child, held]) => {
      const inner = held.length > 0.6 * files.length ? byFolder(held, child) : [];
      return inner.length > 1 ? inner : { title: child, paths: [child], files: held.length };
    });
  return loose.length > 0
    ? [...phases, { title: `the files in ${folder}`, paths: loose, files: loose.length }]
    : phases;
}
