import { join } from 'node:path';
import type { Policy } from '../../../action/src/rails/policy.ts';
import { readTextIfPresent } from '../files/text.ts';
import type { Checkout } from '../git/checkout.ts';
import { messageOf } from '../refusal.ts';
import { readCache, writeCache } from './cache.ts';

/** The part of the policy that shapes advice and gates nothing, so that the working copy's will do. */
export interface Settings extends Pick<Policy, 'areas' | 'context' | 'modules'> {
  /** Why the file was passed over. A broken policy must not keep anyone from finding the way to repair it. */
  problem?: string;
}

const DEFAULTS: Settings = { areas: {}, context: {}, modules: {} };

export const settingsFile = ({ root }: Checkout) => join(root, '.github', 'yah.yml');

/** Cached by the file's text, because the policy's parsers take longer to load than `yah context` takes to run. */
export async function readSettings(checkout: Checkout): Promise<Settings> {
  const text = readTextIfPresent(settingsFile(checkout));
  if (text === undefined) return DEFAULTS;
  const cached = readCache<Settings>(checkout, 'settings.json', text);
  if (cached) return cached;
  const { parsePolicy } = await import('../../../action/src/rails/policy.ts');
  try {
    const { areas, context, modules } = parsePolicy(text);
    writeCache(checkout, 'settings.json', { areas, context, modules }, text);
    return { areas, context, modules };
  } catch (error) {
    return { ...DEFAULTS, problem: `${messageOf(error)}; using the defaults` };
  }
}
