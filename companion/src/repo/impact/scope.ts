import type { Change } from '../../base/git/files.ts';
import { isTest } from '../areas.ts';
import { isManifest } from '../map/manifest-names.ts';
import { isSourceOf, membersOf, type Package, type Project, packagesOf, type RepoMap } from '../map/map.ts';
import { folderOf, isInside } from '../paths.ts';
import { type Affected, isPlainSource } from './affected.ts';
import type { Reach } from './reach.ts';
import type { Tier } from './tier.ts';
import { isJavaScript, isReachedUnseen } from './unseen.ts';

/** All that is known of a change before its checks are chosen. */
export interface Findings {
  map: RepoMap;
  /** The changes that are not documentation. With none, everything is checked. */
  code: Change[];
  tier: Tier;
  affected: Affected;
  reach: Reach;
}

/** The part of one project that must be checked. */
export interface Scope {
  project: Project;
  whole: boolean;
  /** Each comes after those that it depends on. */
  packages: Package[];
}

/** Schemas and data in a folder of their own, which any project may read. */
const SHARED_DATA =
  /^(?!\.|(src|lib|app|tests?|public|static|assets)\/).*\/.*\.(proto|graphql|gql|sql|json|ya?ml|csv)$/;
const END_TO_END = /(^|[/_-])(tests?|e2e|integration|acceptance|smoke)([/_-]|$)/;

export function wholeRepository(map: RepoMap): Scope[] {
  return map.projects.map((project) => ({ project, whole: true, packages: inBuildOrder(membersOf(map, project)) }));
}

export function scopesOf({ map, code, tier, affected, reach }: Findings): Scope[] {
  const ownersOf = packagesOf(map);
  const isEveryones = ({ path }: Change) =>
    ownersOf(path).every((owner) => owner.path === '.' && SHARED_DATA.test(path) && !isManifest(path));
  if (code.length === 0 || code.some(isEveryones)) return wholeRepository(map);
  const opaque = new Set(code.every(({ path }) => isTest(path)) ? [] : reach.opaque.flatMap(ownersOf));
  const touched = new Set([...affected.changed.keys(), ...affected.dependents]);

  return map.projects.flatMap((project) => {
    const members = membersOf(map, project);
    const root = members.find(({ path }) => path === project.path);
    const own = code.filter(({ path }) => ownersOf(path).some((owner) => members.includes(owner)));
    // A manifest can rename or remove a package, and with it the edges that lead to its users.
    // What lies at the root is shared settings, or belonged to a package that is gone.
    const bearsOnAll = ({ path, status }: Change) =>
      isManifest(path) ||
      (root &&
        ownersOf(path).includes(root) &&
        (status === 'deleted' || root.commands.length === 0 || !isPlainSource(path, root)));
    const isCritical =
      tier === 'critical' &&
      (members.some((each) => touched.has(each)) || code.some(({ path }) => isInside(path, project.path)));
    // What only the root asks for, such as shared settings or a linter's plugin, is installed for every member.
    const servesAll = (each: Package) =>
      project.stack === 'node' &&
      touched.has(each) &&
      root?.dependsOn.includes(each.path) &&
      !members.some((user) => user !== root && user.dependsOn.includes(each.path));
    const reachesSettings = () =>
      project.stack === 'node' &&
      root !== undefined &&
      [...reach.all].some(
        (path) => folderOf(path) === root.path && isSourceOf('node', path) && !isPlainSource(path, root),
      );
    const whole =
      isCritical ||
      isReachedUnseen(project, members, code, ownersOf) ||
      (members.length > 1 && (own.some(bearsOnAll) || members.some(servesAll) || reachesSettings()));

    const reached = new Set(members.filter((each) => whole || touched.has(each)));
    if (reached.size === 0) return [];
    // End-to-end tests, at the root or in a package of their own, use the members without importing them.
    // Outside JavaScript few tests start programs, so each that does is taken for one.
    const isEndToEnd = (each: Package) =>
      !isJavaScript(project) || (each === root ? each.commands.length === 0 : END_TO_END.test(each.path));
    for (const each of members) if (opaque.has(each) && isEndToEnd(each)) reached.add(each);
    return [{ project, whole, packages: inBuildOrder([...reached]) }];
  });
}

export function inBuildOrder(packages: Package[]): Package[] {
  const waiting = new Map(packages.map((each) => [each.path, each]));
  const visit = (path: string): Package[] => {
    const each = waiting.get(path);
    return each && waiting.delete(path) ? [...each.dependsOn.flatMap(visit), each] : [];
  };
  return packages.flatMap(({ path }) => visit(path));
}
