import type { Policy } from '../../../../action/src/rails/policy.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import type { WorkingState } from '../../base/git/files.ts';
import { readRepoCache, writeRepoCache } from '../cache.ts';
import { keyOf, readRepository } from '../map/load.ts';
import type { RepoMap } from '../map/map.ts';
import type { Tree } from '../map/tree.ts';
import type { CheckList } from './list.ts';

export interface MappedChecks {
  map: RepoMap;
  list: CheckList;
}

export type ReadChecks = MappedChecks & { tree: Tree };

type Commands = Pick<Policy, 'commands'>;

/** The checks of a commit, or without one of the working tree. Nothing stored is used. */
export async function readChecks(checkout: Checkout, policy: Commands, commit?: string): Promise<ReadChecks> {
  const [{ tree, map }, { listChecks }] = await Promise.all([readRepository(checkout, commit), import('./list.ts')]);
  return { tree, map, list: listChecks(tree, map, policy.commands) };
}

/** The working tree's checks, for a report. The stored answer does not notice an edit to a script file. */
export async function loadChecks(checkout: Checkout, state: WorkingState, policy: Commands): Promise<MappedChecks> {
  const key = keyOf(checkout, state) + JSON.stringify(policy.commands);
  const cached = readRepoCache<MappedChecks>(checkout, 'checks.json', key);
  if (cached) return cached;
  const { map, list } = await readChecks(checkout, policy);
  writeRepoCache(checkout, 'checks.json', { map, list }, key);
  return { map, list };
}
