import { basename } from 'node:path';
import { POLICY_PATH } from '../../../../action/src/rails/names.ts';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import { readPolicyCommands } from '../impact/policy-commands.ts';
import { goPackageKey } from '../imports/go.ts';
import { loadImportGraph } from '../imports/graph.ts';
import { readWorkingStateQuickly } from '../quick-state.ts';
import { loadMap } from './load.ts';
import { packagesOf, type RepoCommand, type RepoMap } from './map.ts';
import type { MapReport } from './render.ts';

/** The map with what no manifest holds: the branch, the policy's commands, and the edges of Go packages. */
export async function describeRepo(checkout: Checkout, policy: Pick<Policy, 'commands'>): Promise<MapReport> {
  const [state, trunk, named] = await Promise.all([
    readWorkingStateQuickly(checkout),
    findTrunk(checkout),
    readPolicyCommands(policy),
  ]);
  const map = await loadMap(checkout, state);
  if (state.head && map.projects.some(({ stack }) => stack === 'go')) await addGoEdges(checkout, state.head, map);

  const replaced = new Set(named.map(({ replaces }) => replaces));
  for (const owner of [...map.projects, ...map.packages])
    owner.commands = owner.commands.filter(({ kind }) => !replaced.has(kind));
  const commands = named
    .filter(({ run }) => run)
    .map(
      ({ name, kind, publishes }): RepoCommand => ({
        kind,
        run: policy.commands[name] ?? '',
        cwd: '.',
        source: POLICY_PATH,
        publishes,
      }),
    );
  return { name: basename(checkout.mainRoot), branch: currentBranch(checkout), trunk: trunk?.name, commands, ...map };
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
