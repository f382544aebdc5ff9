import { isTestCase } from '../areas.ts';
import { isManifest } from '../map/manifest-names.ts';
import { isSourceOf, linksOf, type Package, packagesOf, type RepoMap } from '../map/map.ts';
import type { Reach } from './reach.ts';

export interface Affected {
  /** The packages that hold the changed files, each with how many others use it directly. */
  changed: Map<Package, number>;
  dependents: Package[];
}

const SHARED_SETTINGS = /(^|\/)(buildSrc|build-logic|\.[^/]+)\/|(^|\/)\.[^/]+$|[.-](config|setup|workspace)\.\w+$/;

/** A source file, unlike the settings and data that any file of a package may depend on without importing them. */
export function isPlainSource(path: string, { stack }: Package): boolean {
  return isSourceOf(stack, path) && !isManifest(path) && !SHARED_SETTINGS.test(path);
}

export function findAffected(map: RepoMap, code: string[], reach: Reach): Affected {
  const ownersOf = packagesOf(map);
  const links = linksOf(map);
  // A crate that shares its folder with another ecosystem's package is that package's native module.
  const hostsOf = ({ stack, path }: Package) =>
    stack === 'rust' ? map.packages.filter((each) => each.path === path && /node|python|ruby/.test(each.stack)) : [];
  const usersOf = (used: Package) => [...links.usersOf(used), ...hostsOf(used)];
  const holdersOf = (paths: Iterable<string>) => {
    const all = new Set<Package>();
    const shipping = new Set<Package>();
    for (const path of paths) {
      for (const owner of ownersOf(path)) {
        all.add(owner);
        if (!shipping.has(owner) && !isTestCase(path)) shipping.add(owner);
      }
    }
    return { all, shipping };
  };

  // A package whose tests alone are reached passes nothing on to those that use it.
  const { all: importing, shipping: spreading } = holdersOf(reach.all);
  for (const each of spreading) for (const user of usersOf(each)) spreading.add(user);

  const { all: holders, shipping: shipped } = holdersOf(code);
  const importers = [...holdersOf(reach.direct).all].filter((each) => !holders.has(each));
  const users = (each: Package) =>
    shipped.has(each) ? new Set([...usersOf(each), ...(shipped.size === 1 ? importers : [])]).size : 0;
  const reached = new Set([...spreading, ...importing]);
  return {
    changed: new Map([...holders].map((each) => [each, users(each)])),
    dependents: map.packages.filter((each) => reached.has(each) && !holders.has(each)),
  };
}
