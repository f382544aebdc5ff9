// Reads what `yah where`, `yah tree` and `yah auto` show. Unlike the session-start block, these may wait for GitHub.
import { POLICY_PATH } from '../../../../action/src/rails/names.ts';
import { readConfig } from '../../base/config/config.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import { tryGitForDisplay } from './branches.ts';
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
  const status = tryGitForDisplay(checkout, ['status', '--porcelain']);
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
  if (!trunk || !(await tryGitForDisplay(checkout, ['ls-tree', trunk.ref, '--', POLICY_PATH])))
    return readConfig().auto_merge;
  const { readTrunkPolicy } = await import('../../repo/policy.ts');
  return (await readTrunkPolicy(checkout).catch(() => undefined))?.auto_merge ?? false;
}

/** Adds how many commits each phase is ahead of and behind its base, merges aside. One git call serves the whole stack. */
export async function withDistances(checkout: Checkout, where: Where): Promise<Where> {
  const { branches, trunk } = where;
  const commitsOf = (name?: string) => (branches && name ? branches.refsOf(name).map(branches.commitAt) : []);
  const ends = where.stack.map((phase) => {
    const [tip] = phase.pull?.state === 'merged' ? [] : commitsOf(phase.branch);
    return { phase, tip, bases: commitsOf(phase.base) };
  });
  const starts = new Set(ends.flatMap(({ tip, bases }) => (tip ? [tip, ...bases] : [])));
  if (starts.size === 0) return where;
  const listed = await tryGitForDisplay(checkout, [
    'rev-list',
    '--parents',
    ...starts,
    '--not',
    ...commitsOf(trunk),
    '--',
  ]);
  if (listed === undefined) return where;

  const count = counterOver(listed);
  const stack = ends.map(({ phase, tip, bases }) => {
    if (!tip || !bases[0]) return phase;
    return { ...phase, ahead: count(tip, bases), behind: phase.parent ? count(bases[0], [tip]) : undefined };
  });
  return { ...where, stack, phase: stack.find(({ line }) => line === where.phase?.line) };
}

/** Counts the listed commits that `tip` has and `others` lack. Each line is a commit, then its parents. */
function counterOver(listed: string): (tip: string, others: string[]) => number {
  const lines = listed.split('\n').map((line) => line.split(' '));
  const parentsOf = new Map(lines.map(([commit, ...parents]) => [commit, parents]));
  const reachedFrom = (commits: string[]) => {
    const reached = new Set(commits);
    for (const commit of reached) for (const parent of parentsOf.get(commit) ?? []) reached.add(parent);
    return reached;
  };
  return (tip, others) => {
    const theirs = reachedFrom(others);
    const own = [...reachedFrom([tip])].filter((commit) => !theirs.has(commit));
    return own.filter((commit) => parentsOf.has(commit) && !parentsOf.get(commit)?.[1]).length;
  };
}
