import picomatch from 'picomatch';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import type { Change } from '../../base/git/files.ts';
import { isDoc } from '../areas.ts';
import { loadImportGraph } from '../imports/graph.ts';
import { loadMap } from '../map/load.ts';
import { labelOf, type Package, type Problem, type RepoMap } from '../map/map.ts';
import { isInside } from '../paths.ts';
import { readWorkingStateQuickly } from '../quick-state.ts';
import { findAffected } from './affected.ts';
import { type ChangeOptions, type ChangeSet, readChanges } from './changes.ts';
import { checksForLeftOut } from './left-out.ts';
import { type Plan, planChecks } from './plan.ts';
import { readPolicyCommands } from './policy-commands.ts';
import { importingChanged } from './python-path.ts';
import { reachOf } from './reach.ts';
import { siteBuildsFor } from './sites.ts';
import { assessRisk, isSensitive, type Risk, type RiskPolicy, TIERS, type Tier } from './tier.ts';

export interface ImpactOptions extends ChangeOptions {
  policy: RiskPolicy & Pick<Policy, 'commands'>;
  /** Raises the tier to this one. It never lowers it. */
  tier?: Tier;
}

export interface Impact extends Risk, Plan {
  base?: ChangeSet['base'];
  changes: Change[];
  /** The packages that hold the changed code. */
  packages: Pick<Package, 'name' | 'path' | 'installs'>[];
  dependents: {
    /** Those that import a changed file. */
    files: string[];
    /** Those that use a changed package, however indirectly, by a manifest or by imports. */
    packages: Pick<Package, 'name' | 'path'>[];
  };
  problems: Problem[];
}

/** What changed, what depends on it, how risky that is and what to run. Throws UnknownBase. */
export async function impact(checkout: Checkout, options: ImpactOptions): Promise<Impact> {
  const changeSet = await readChanges(checkout, options, readWorkingStateQuickly);
  return impactOf(checkout, changeSet, await loadMap(checkout, changeSet.state), options);
}

export async function impactOf(
  checkout: Checkout,
  { base, changes }: ChangeSet,
  map: RepoMap,
  options: ImpactOptions,
): Promise<Impact> {
  const { policy } = options;
  const graph = base && changes.length > 0 ? await loadImportGraph(checkout, base.commit, map) : undefined;
  const sensitive = isSensitive(policy);
  const isDoctest = doctestsOf(map);
  const isPage = (path: string) => siteBuildsFor(map, [path]).length > 0;
  // A document that a program imports, embeds, compiles or runs is code.
  const code = changes.filter(
    ({ path }) => !isDoc(path) || sensitive(path) || isDoctest(path) || isPage(path) || graph?.importersOf(path).length,
  );
  const paths = code.map(({ path }) => path);
  const reach = reachOf(code, graph);
  const affected = findAffected(map, paths, reach);

  // With no difference to go by, the tree itself is in question.
  const unscoped = !base || changes.length === 0;
  const assessed = assessRisk(
    paths,
    [...affected.changed].map(([each, users]) => ({ name: labelOf(each), users })),
    policy,
  );
  const why = base ? `nothing differs from ${base.name}` : 'there is no trunk to compare with';
  const found = unscoped ? higher({ tier: 'standard', reason: `${why}, so every check applies` }, assessed) : assessed;
  const risk = options.tier ? higher(found, { tier: options.tier, reason: 'asked for' }) : found;
  const policyCommands = await readPolicyCommands(policy, base?.commit);
  const plan =
    risk.tier === 'docs'
      ? { checks: [], withheld: [] }
      : planChecks({ map, code: unscoped ? [] : code, tier: risk.tier, affected, reach }, policyCommands, (checked) => [
          ...checksForLeftOut(checkout.root, map, code, checked),
          ...siteBuildsFor(map, paths),
        ]);

  const brief = ({ name, path, installs }: Package) => ({ name, path, ...(installs && { installs }) });
  return {
    base,
    ...risk,
    changes,
    packages: [...affected.changed.keys()].map(brief),
    dependents: { files: reach.direct, packages: affected.dependents.map(brief) },
    ...plan,
    checks: importingChanged(plan.checks, [...affected.changed.keys()]),
    problems: map.problems,
  };
}

function doctestsOf({ projects, packages }: RepoMap): (path: string) => boolean {
  const runners = [...projects, ...packages].flatMap(({ commands }) =>
    commands.flatMap(({ cwd, documents }) =>
      documents ? { cwd, runs: picomatch(documents, { basename: true }) } : [],
    ),
  );
  return (path) => runners.some(({ cwd, runs }) => isInside(path, cwd) && runs(path));
}

function higher(first: Risk, second: Risk): Risk {
  return TIERS.indexOf(second.tier) > TIERS.indexOf(first.tier) ? second : first;
}
