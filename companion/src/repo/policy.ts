import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { POLICY_PATH } from '../../../action/src/rails/names.ts';
import type { Policy } from '../../../action/src/rails/policy.ts';
import { Refusal } from '../base/errors.ts';
import { decodeText, readTextIfPresent, requireText } from '../base/files/text.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { readBlobs } from '../base/git/files.ts';
import { findTrunk } from '../base/git/trunk.ts';
import { cachedOr } from './cache.ts';

/** The policy on the default branch, which a branch cannot loosen. Runs, and all that posts a status, use this one. */
export async function readTrunkPolicy(checkout: Checkout): Promise<Policy> {
  const trunk = await findTrunk(checkout);
  if (trunk) return readPolicyAt(checkout, trunk.ref);
  if (!existsSync(join(checkout.root, POLICY_PATH))) return parse('');
  throw new Refusal(
    `${POLICY_PATH} is read from the default branch, and git does not say which that is. Run \`git config init.defaultBranch <branch>\`.`,
  );
}

export async function readPolicyAt({ root }: Checkout, revision: string): Promise<Policy> {
  const [content] = await readBlobs(root, [`${revision}:${POLICY_PATH}`]);
  return parse(content ? decodeText(requireText(content, POLICY_PATH)) : '');
}

/** The working copy's policy, cached by its text, because the parsers take longer to load than most commands to run. */
export async function readWorkingPolicy(checkout: Checkout): Promise<Policy> {
  const text = readTextIfPresent(join(checkout.root, POLICY_PATH)) ?? '';
  return cachedOr(checkout, 'policy.json', text, () => parse(text));
}

/** The policy for a command: the working copy's when a person runs it, and the trunk's inside a run. */
export function readPolicy(checkout: Checkout): Promise<Policy> {
  return process.env.YAH_RUN ? readTrunkPolicy(checkout) : readWorkingPolicy(checkout);
}

async function parse(text: string): Promise<Policy> {
  return (await import('../../../action/src/rails/policy.ts')).parsePolicy(text);
}
