import type { Policy } from '../../../../action/src/rails/policy.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import type { Change } from '../../base/git/files.ts';
import { isDoc } from '../areas.ts';
import type { RepoChecks } from '../checks/list.ts';
import { loadChecks, type MappedChecks } from '../checks/load.ts';
import { loadImportGraph } from '../imports/graph.ts';
import { isLockfile, isManifest } from '../map/manifest-names.ts';
import { labelOf, type Package, type Problem } from '../map/map.ts';
import { readWorkingStateQuickly } from '../quick-state.ts';
import { findAffected } from './affected.ts';
import { type ChangeOptions, type ChangeSet, readChanges } from './changes.ts';
import { type ChosenChecks, planChecks } from './plan.ts';
import { reachOf } from './reach.ts';
import { assessRisk, isSensitive, type Risk, type RiskPolicy, type RiskTier, TIERS } from './tier.ts';

export interface ImpactOptions extends ChangeOptions {
  policy: RiskPolicy & Pick<Policy, 'commands'>;
  /** Raises the tier to this one. It never lowers it. */
  tier?: RiskTier;
  /** Plans every check, whatever changed. */
  all?: boolean;
}

export interface Impact extends Risk, ChosenChecks, Pick<RepoChecks, 'withheld' | 'notRun'> {
  base?: ChangeSet['base'];
  changes: Change[];
  /** The packages that hold the changed code. */
  packages: Pick<Package, 'name' | 'path'>[];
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
  return impactOf(checkout, changeSet, await loadChecks(checkout, changeSet.state, options.policy), options);
}

export async function impactOf(
  checkout: Checkout,
  { base, changes }: ChangeSet,
  { map, list }: MappedChecks,
  options: ImpactOptions,
): Promise<Impact> {
  const { policy } = options;
  const graph = base && changes.length > 0 ? await loadImportGraph(checkout, base.commit, map) : undefined;
  const sensitive = isSensitive(policy);
  // A document that a program imports, embeds or reads is code.
  const code = changes.filter(({ path }) => !isDoc(path) || sensitive(path) || graph?.importersOf(path).length);
  const paths = code.map(({ path }) => path);
  const reach = reachOf(code, graph);
  const affected = findAffected(map, paths, reach);

  // With no change to narrow them by, all checks apply.
  const unscoped = !base || changes.length === 0;
  const assessed = assessRisk(
    paths,
    [...affected.changed].map(([each, users]) => ({ name: labelOf(each), users })),
    policy,
  );
  const why = base ? `nothing differs from ${base.name}` : 'there is no trunk to compare with';
  const found = unscoped ? higher({ tier: 'standard', reason: `${why}, so every check applies` }, assessed) : assessed;
  const asked = options.tier ?? (options.all && 'standard');
  const risk = asked ? higher(found, { tier: asked, reason: 'asked for' }) : found;
  const findings = {
    map,
    code: unscoped || options.all ? [] : code,
    tier: risk.tier,
    affected,
    reach,
    base: base?.commit ?? 'HEAD',
  };

  const brief = ({ name, path }: Package) => ({ name, path });
  return {
    base,
    ...risk,
    changes,
    packages: [...affected.changed.keys()].map(brief),
    dependents: { files: reach.direct, packages: affected.dependents.map(brief) },
    ...planChecks(list.checks, findings),
    withheld: risk.tier === 'docs' ? [] : list.withheld,
    notRun:
      list.setup && paths.some((path) => isManifest(path) || isLockfile(path))
        ? [{ step: list.setup, reason: 'dependencies changed, and only a proof installs them anew' }, ...list.notRun]
        : list.notRun,
    problems: map.problems,
  };
}

function higher(first: Risk, second: Risk): Risk {
  return TIERS.indexOf(second.tier) > TIERS.indexOf(first.tier) ? second : first;
}
