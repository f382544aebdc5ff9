import { POLICY_PATH } from '../../../../action/src/rails/names.ts';
import { readConfig } from '../../base/config/config.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import { ask } from './branches.ts';
import { withDistances } from './distances.ts';
import type { FullView } from './full.ts';
import { readParsed } from './parsed-cache.ts';
import { readPullCache } from './pull-cache.ts';
import { freshPulls, VIEW_PATIENCE_MS } from './refresh.ts';
import { mapWithFiles } from './tree.ts';
import { readWhere, type Where } from './where.ts';

export async function readWhereNow(checkout: Checkout, askGitHub: boolean): Promise<Where> {
  const [github, parsed] = await Promise.all([
    askGitHub ? freshPulls(checkout, VIEW_PATIENCE_MS) : readPullCache(checkout),
    readParsed(checkout),
  ]);
  return readWhere(checkout, parsed, github);
}

export async function readFullView(checkout: Checkout, askGitHub: boolean): Promise<FullView> {
  const status = ask(checkout, ['status', '--porcelain']);
  const near = await readWhereNow(checkout, askGitHub);
  const hasGreenPull = near.github?.pulls.some(({ state, checks }) => state === 'open' && checks === 'pass');
  const [where, map, autoMerge] = await Promise.all([
    withDistances(checkout, near),
    near.state.plan && mapWithFiles(checkout, near, near.phase),
    hasGreenPull ? isAutoMergeOn(checkout) : false,
  ]);
  return { where, map, autoMerge, uncommitted: (await status)?.split('\n').filter(Boolean).length ?? 0 };
}

/** A policy file always wins over the user's config, and one that cannot be read merges nothing. */
async function isAutoMergeOn(checkout: Checkout): Promise<boolean> {
  const trunk = await findTrunk(checkout);
  if (!trunk || !(await ask(checkout, ['ls-tree', trunk.ref, '--', POLICY_PATH]))) return readConfig().auto_merge;
  const { readTrunkPolicy } = await import('../../repo/policy.ts');
  return (await readTrunkPolicy(checkout).catch(() => undefined))?.auto_merge ?? false;
}
