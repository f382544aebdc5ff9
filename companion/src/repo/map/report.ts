import { basename } from 'node:path';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import { loadChecks } from '../checks/load.ts';
import { goPackageKey } from '../imports/go.ts';
import { loadImportGraph } from '../imports/graph.ts';
import { readWorkingStateQuickly } from '../quick-state.ts';
import { packagesOf, type RepoMap } from './map.ts';
import type { MapReport } from './render.ts';
import { whileUnchanged } from './stamps.ts';

/** The map with what no manifest holds: the branch, the checks, and the edges of Go packages. */
export async function describeRepo(checkout: Checkout, policy: Pick<Policy, 'commands'>): Promise<MapReport> {
  const read = async () => {
    const state = await readWorkingStateQuickly(checkout);
    const { map, list, scripts } = await loadChecks(checkout, state, policy);
    const hasGo = map.projects.some(({ stack }) => stack === 'go');
    if (state.head && hasGo) await addGoEdges(checkout, state.head, map);
    // Go's edges are imports, which any source file can change.
    return { value: { map, list }, isLasting: !hasGo, alsoRestsOn: scripts };
  };
  const [{ map, list }, trunk] = await Promise.all([
    whileUnchanged(checkout, JSON.stringify(policy.commands), read),
    findTrunk(checkout),
  ]);
  const checks = list.checks.flatMap(({ name, kind, command, cwd, isBackup }) =>
    isBackup ? [] : { name, kind, command, cwd },
  );
  return { name: basename(checkout.mainRoot), branch: currentBranch(checkout), trunk: trunk?.name, checks, ...map };
}

async function addGoEdges(checkout: Checkout, head: string, map: RepoMap): Promise<void> {
  const graph = await loadImportGraph(checkout, head, map);
  const ownersOf = packagesOf(map);
  for (const used of map.packages.filter(({ stack }) => stack === 'go')) {
    for (const user of graph.wanting(goPackageKey(used.name)).flatMap(ownersOf)) {
      if (user !== used && !user.dependsOn.includes(used.path)) user.dependsOn.push(used.path);
    }
  }
}
