// The block, by the quickest way: GitHub is never waited for.

import type { Checkout } from '../../base/git/checkout.ts';
import { briefOf } from './brief.ts';
import { foreignSkillsInInstructions } from './foreign-skills.ts';
import { readParsed } from './parsed-cache.ts';
import { refreshInBackground } from './refresh.ts';
import { readWhere } from './where.ts';

export async function sessionBlock(checkout: Checkout, askGitHub = true): Promise<string> {
  const now = Date.now();
  const parsed = await readParsed(checkout);
  const where = await readWhere(checkout, parsed);
  if (askGitHub) refreshInBackground(checkout, now);
  return briefOf(where, [...parsed.foreignSkills, ...foreignSkillsInInstructions(checkout)], now);
}
