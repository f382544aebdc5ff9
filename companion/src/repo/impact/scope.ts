import type { Change } from '../../base/git/files.ts';
import { isTest } from '../areas.ts';
import { isManifest } from '../map/manifest-names.ts';
import { linksOf, type Package, packagesOf, type RepoMap } from '../map/map.ts';
import { isInside } from '../paths.ts';
import { type Affected, isPlainSource } from './affected.ts';
import type { Reach } from './reach.ts';
import type { RiskTier } from './tier.ts';

/** All that is known of a change before its checks are chosen. */
export interface ChangeFacts {
  map: RepoMap;
  /** The changes that are not documentation. With none, everything is checked. */
  code: Change[];
  /** The commit that they are changes to. */
  base: string;
  tier: RiskTier;
  affected: Affected;
  reach: Reach;
}

/** The part of the repository that a change calls for checking. */
export interface Scope {
  /** Folders in which every check runs in full. */
  whole: string[];
  packages: Package[];
  /** Those, and the packages whose output they may load. */
  built: Package[];
}

const END_TO_END = /(^|[/_-])(tests?|e2e|integration|acceptance|smoke)([/_-]|$)/;

export function scopeOf({ map, code, tier, affected, reach }: ChangeFacts): Scope {
  const ownersOf = packagesOf(map);
  // Imports do not show who reads data or settings, and an edited manifest may hide who used the package before.
  const wholeFor = ({ path, status }: Change) => {
    const owners = ownersOf(path);
    const bearsOnProject = (owner: Package) =>
      tier === 'critical' ||
      isManifest(path) ||
      (owner.path === owner.project && status === 'deleted') ||
      ((owner.path === owner.project || owner.stack !== 'node') && !isPlainSource(path, owner));
    return owners.length === 0 ? '.' : owners.filter(bearsOnProject).map(({ project }) => project);
  };
  const whole = code.length === 0 ? ['.'] : [...new Set(code.flatMap(wholeFor))];
  // A test that starts programs uses packages without importing them. In JavaScript many do, so the name must say so too.
  const startingPrograms = (code.every(({ path }) => isTest(path)) ? [] : reach.opaque)
    .flatMap(ownersOf)
    .filter(({ stack, path, project }) => stack !== 'node' || path === project || END_TO_END.test(path))
    .filter(({ stack, project }) =>
      [...affected.changed.keys()].some((each) => each.stack === stack && each.project === project),
    );
  const packages = new Set([
    ...affected.changed.keys(),
    ...affected.dependents,
    ...startingPrograms,
    ...map.packages.filter(({ path }) => whole.some((folder) => isInside(path, folder))),
  ]);

  const { dependenciesOf } = linksOf(map);
  const built = new Set(packages);
  for (const each of built) for (const used of dependenciesOf(each)) built.add(used);
  return { whole, packages: [...packages], built: [...built] };
}
