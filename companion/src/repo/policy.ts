import { join } from 'node:path';
import { POLICY_PATH, type Policy, parsePolicy } from '../../../action/src/rails/policy.ts';
import { readIfPresent } from '../files/read.ts';
import type { Checkout } from '../git/checkout.ts';
import { git } from '../git/git.ts';
import { findTrunk } from '../git/trunk.ts';

/** The policy on the default branch, which a branch cannot loosen. Runs, and all that posts a status, use this one. */
export async function readTrunkPolicy(checkout: Checkout): Promise<Policy> {
  const trunk = await findTrunk(checkout);
  if (!trunk) return parsePolicy('');
  const reply = await git(checkout.root, ['cat-file', '--batch'], { input: `${trunk.ref}:${POLICY_PATH}\n` });
  return parsePolicy(reply.endsWith(' missing') ? '' : reply.slice(reply.indexOf('\n') + 1));
}

/** The policy for a command: the working copy's in a person's hands, and the trunk's inside a run. */
export async function readPolicy(checkout: Checkout): Promise<Policy> {
  if (process.env.YAH_RUN) return readTrunkPolicy(checkout);
  return parsePolicy(readIfPresent(join(checkout.root, POLICY_PATH)) ?? '');
}
