import type { Policy } from '../../../../action/src/rails/policy.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import type { WorkingState } from '../../base/git/files.ts';
import { readRepoCache, writeRepoCache } from '../cache.ts';
import { keyOf, readRepository, stampOf } from '../map/load.ts';
import type { RepoMap } from '../map/map.ts';
import type { Tree } from '../map/tree.ts';
import type { RepoChecks } from './list.ts';

export interface MappedChecks {
  map: RepoMap;
  list: RepoChecks;
}

export type ReadChecks = MappedChecks & { tree: Tree };

type PolicyCommands = Pick<Policy, 'commands'>;

/** The checks of a commit, or without one of the working tree. Nothing stored is used. */
export async function readChecks(checkout: Checkout, policy: PolicyCommands, commit?: string): Promise<ReadChecks> {
  const [{ tree, map }, { listChecks }] = await Promise.all([readRepository(checkout, commit), import('./list.ts')]);
  return { tree, map, list: listChecks(tree, map, policy.commands) };
}

interface StoredChecks extends MappedChecks {
  /** The script files that the checks start, and how each stood on disk when it was read. */
  scripts: string[];
  stamps: string[];
}

/** The working tree's checks, for anything but a proof. They are stored until a manifest or a script that they start changes. */
export async function loadChecks(
  checkout: Checkout,
  state: WorkingState,
  policy: PolicyCommands,
): Promise<StoredChecks> {
  const key = keyOf(checkout, state) + JSON.stringify(policy.commands);
  const cached = readRepoCache<StoredChecks>(checkout, 'checks.json', key);
  if (cached?.scripts.every((path, index) => stampOf(checkout, path) === cached.stamps[index])) return cached;
  const { tree, map, list } = await readChecks(checkout, policy);
  const scripts = tree.scriptsRead;
  const stored = { map, list, scripts, stamps: scripts.map((path) => stampOf(checkout, path)) };
  writeRepoCache(checkout, 'checks.json', stored, key);
  return stored;
}
