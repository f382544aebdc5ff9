// The parsed plan, kept for every view. The Markdown parser loads only when the plan has changed.
import { checkoutKey, dataPath } from '../../base/config/data-folder.ts';
import { quietly } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { buildStamp } from '../../base/plugin-files.ts';
import { findBeads } from '../../plan/beads/folder.ts';
import { stampOf, stateSources } from '../../plan/paths.ts';
import { withSharedPlan } from '../../plan/slice-state.ts';
import { savePlanSummary } from '../../plan/summary.ts';
import type { Parsed } from './where.ts';

type Parser = typeof import('./parsed.ts');

export const readParsed = (checkout: Checkout) => readParsedWith(() => import('./parsed.ts'), checkout);

export async function readParsedWith(loadParser: () => Parser | Promise<Parser>, checkout: Checkout): Promise<Parsed> {
  const path = dataPath(`parsed-${checkoutKey(checkout)}.json`);
  // Another build of yah may read the same text differently.
  const key = `${buildStamp()} ${currentBranch(checkout)}`;
  const saved = readJsonIfSound(path) as (Parsed & { key: string }) | undefined;
  if (
    saved?.key === key &&
    // Beads can change and leave no sign on disk, and so can the plan that a slice is given.
    !findBeads(checkout) &&
    !process.env.YAH_RUN &&
    saved.stamp === stampOf(stateSources(checkout)) &&
    saved.planFileStamp === stampOf(saved.planFilePaths)
  ) {
    const state = withSharedPlan(saved.state);
    savePlanSummary(checkout, state, saved.stamp);
    return { ...saved, state };
  }
  const parsed = await (await loadParser()).parsePlan(checkout);
  // A view is right without a cache, only slower.
  quietly(() => writeCache(path, { ...parsed, key }));
  return parsed;
}
