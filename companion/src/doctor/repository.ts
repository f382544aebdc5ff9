// What the repository's checks read: its files as they are in the working copy, where a fix is made.

import { join } from 'node:path';
import { POLICY_PATH, type Policy, PolicyError, parsePolicy } from '../../../action/src/rails/policy.ts';
import { readTextIfPresent } from '../files/text.ts';
import type { Checkout } from '../git/checkout.ts';
import { findTrunk } from '../git/trunk.ts';
import { readWorkflowFiles, type WorkflowFiles } from '../init/workflow-files.ts';
import type { Check, Finding } from './check.ts';

export interface Repository {
  checkout: Checkout;
  /** The defaults, where the file is missing or wrong. */
  policy: Policy;
  policyError?: PolicyError;
  trunks: string[];
  workflows: WorkflowFiles;
}

const read = new WeakMap<Checkout, Promise<Repository>>();

/** A check that applies only inside a repository. All of them share one reading of it. */
export function repositoryCheck(
  name: string,
  decide: (repository: Repository) => Finding[] | Promise<Finding[]>,
): Check {
  return {
    name,
    async run(checkout) {
      if (!checkout) return [];
      const repository = read.get(checkout) ?? readRepository(checkout);
      read.set(checkout, repository);
      return decide(await repository);
    },
  };
}

async function readRepository(checkout: Checkout): Promise<Repository> {
  const { policy, policyError } = readPolicyFile(checkout.root);
  const trunks = policy.trunks ?? [(await findTrunk(checkout))?.name ?? 'main'];
  return { checkout, policy, policyError, trunks, workflows: readWorkflowFiles(checkout.root) };
}

function readPolicyFile(root: string): Pick<Repository, 'policy' | 'policyError'> {
  try {
    return { policy: parsePolicy(readTextIfPresent(join(root, POLICY_PATH)) ?? '') };
  } catch (error) {
    if (error instanceof PolicyError) return { policy: parsePolicy(''), policyError: error };
    throw error;
  }
}
