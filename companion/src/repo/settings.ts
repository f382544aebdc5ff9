import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { POLICY_PATH } from '../../../action/src/rails/names.ts';
import type { Policy } from '../../../action/src/rails/policy.ts';
import { messageOf } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { readWorkingPolicy } from './policy.ts';

/** The part of the policy that only shapes advice. It allows nothing, so it may be read from the working copy. */
export interface AdviceSettings extends Pick<Policy, 'areas' | 'context' | 'modules'> {
  /** Why the file was passed over. A broken policy must not keep anyone from finding the way to repair it. */
  problem?: string;
}

const DEFAULTS: AdviceSettings = { areas: {}, context: {}, modules: {} };

export const settingsFile = ({ root }: Checkout) => join(root, POLICY_PATH);

export async function readSettings(checkout: Checkout): Promise<AdviceSettings> {
  // With no file, even a first run need not load the policy's parsers.
  if (!existsSync(settingsFile(checkout))) return DEFAULTS;
  return readWorkingPolicy(checkout).catch((error) => ({
    ...DEFAULTS,
    problem: `${messageOf(error)}; using the defaults`,
  }));
}
