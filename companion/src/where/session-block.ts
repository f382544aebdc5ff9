// The block, by the quickest way: the parser loads only when the plan has changed, and GitHub is never waited for.

import { statSync } from 'node:fs';
import { checkoutKey, dataPath } from '../config/data-folder.ts';
import { writeCache } from '../files/cache.ts';
import { readJsonIfSound } from '../files/read.ts';
import { type Checkout, currentBranch } from '../git/checkout.ts';
import { findBeads } from '../plan/beads/folder.ts';
import { stampOf, stateSources } from '../plan/places.ts';
import { savePlanSummary } from '../plan/summary.ts';
import { quietly } from '../quietly.ts';
import { briefOf } from './brief.ts';
import { foreignSkillsInInstructions } from './foreign-skills.ts';
import { refreshInBackground } from './refresh.ts';
import { type Parsed, readWhere } from './where.ts';

export async function sessionBlock(checkout: Checkout, askGitHub = true): Promise<string> {
  const now = Date.now();
  const parsed = await readParsed(checkout);
  const where = await readWhere(checkout, parsed);
  if (askGitHub) refreshInBackground(checkout, now);
  return briefOf(where, [...parsed.foreignSkills, ...foreignSkillsInInstructions(checkout)], now);
}

async function readParsed(checkout: Checkout): Promise<Parsed> {
  const path = dataPath(`parsed-${checkoutKey(checkout)}.json`);
  // Another build of yah may read the same text differently.
  const key = `${statSync(process.argv[1] ?? process.execPath).mtimeMs} ${currentBranch(checkout)}`;
  const saved = readJsonIfSound(path) as (Parsed & { key: string }) | undefined;
  if (
    saved?.key === key &&
    // Beads can change and leave no sign on disk.
    !findBeads(checkout) &&
    saved.stamp === stampOf(stateSources(checkout)) &&
    saved.planFileStamp === stampOf(saved.planFilePaths)
  ) {
    const { state } = saved;
    // JSON keeps no shared references.
    state.current = state.plan?.phases.find(({ line }) => line === state.current?.line);
    savePlanSummary(checkout, state, saved.stamp);
    return saved;
  }
  const parsed = await (await import('./parsed.ts')).parsePlan(checkout);
  // The block is right without a cache, only slower.
  quietly(() => writeCache(path, { ...parsed, key }));
  return parsed;
}
