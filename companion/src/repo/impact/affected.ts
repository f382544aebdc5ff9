import { isTestCase } from '../areas.ts';
import { isManifest } from '../map/manifest-names.ts';
import { isSourceOf, type Package, packagesOf, type RepoMap } from '../map/map.ts';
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
  const declaring = new Map<string, Package[]>();
  for (const each of map.packages) {
    for (const path of each.dependsOn) {
      const key = `${each.stack} ${path}`;
      if (!declaring.get(key)?.push(each)) declaring.set(key, [each]);
    }
  }
  const usersOf = ({ stack, path }: Package) => declaring.get(`${stack} ${path}`) ?? [];
  const shipping = (paths: Iterable<string>) =>
    new Set([...paths].filter((path) => !isTestCase(path)).flatMap(ownersOf));

  // A package whose tests alone are reached passes nothing on to those that use it.
  const spreading = shipping(reach.all);
  for (const each of spreading) for (const user of usersOf(each)) spreading.add(user);

  const holders = new Set(code.flatMap(ownersOf));
  const shipped = shipping(code);
  const importers = [...new Set(reach.direct.flatMap(ownersOf))].filter((each) => !holders.has(each));
  const users = (each: Package) =>
    shipped.has(each) ? new Set([...usersOf(each), ...(shipped.size === 1 ? importers : [])]).size : 0;
  const reached = new Set([...spreading, ...[...reach.all].flatMap(ownersOf)]);
  return {
    changed: new Map([...holders].map((each) => [each, users(each)])),
    dependents: map.packages.filter((each) => reached.has(each) && !holders.has(each)),
  };
}
