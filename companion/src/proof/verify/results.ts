import type { Checkout } from '../../base/git/checkout.ts';
import { readRepoCache, writeRepoCache } from '../../repo/cache.ts';
import { isSameCommand } from '../../repo/checks/check.ts';
import type { CheckResult } from './check.ts';

type Stored = { tree: string; results: CheckResult[] }[];

const FILE = 'verify.json';
const KEPT_TREES = 10;

/** The latest result of each command that has run on exactly this tree. */
export function resultsOn(checkout: Checkout, tree: string): CheckResult[] {
  return readRepoCache<Stored>(checkout, FILE)?.find((each) => each.tree === tree)?.results ?? [];
}

export function storeResults(checkout: Checkout, tree: string, latest: CheckResult[]): void {
  const earlier = resultsOn(checkout, tree).filter((old) => !latest.some((result) => isSameCommand(old, result)));
  const others = (readRepoCache<Stored>(checkout, FILE) ?? []).filter((each) => each.tree !== tree);
  writeRepoCache(checkout, FILE, [{ tree, results: [...earlier, ...latest] }, ...others].slice(0, KEPT_TREES));
}
