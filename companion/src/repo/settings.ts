import { join } from 'node:path';
import type { Policy } from '../../../action/src/rails/policy.ts';
import { readTextIfPresent } from '../files/text.ts';
import type { Checkout } from '../git/checkout.ts';
import { readCache, writeCache } from './cache.ts';

/** The part of the policy that shapes advice and gates nothing, so that the working copy's will do. */
export type Settings = Pick<Policy, 'areas' | 'context' | 'modules'>;

export const settingsFile = ({ root }: Checkout) => join(root, '.github', 'yah.yml');

/** Cached by the file's text, because the policy's parsers take longer to load than `yah context` takes to run. */
export async function readSettings(checkout: Checkout): Promise<Settings> {
  const text = readTextIfPresent(settingsFile(checkout));
  if (text === undefined) return { areas: {}, context: {}, modules: {} };
  const cached = readCache<Settings>(checkout, 'settings.json', text);
  if (cached) return cached;
  const { parsePolicy } = await import('../../../action/src/rails/policy.ts');
  const { areas, context, modules } = parsePolicy(text);
  writeCache(checkout, 'settings.json', { areas, context, modules }, text);
  return { areas, context, modules };
}
