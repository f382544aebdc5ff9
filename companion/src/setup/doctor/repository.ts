// What the repository's checks read: its files as they are in the working copy, where a fix is made.

import { type Policy, PolicyError, parsePolicy } from '../../../../action/src/rails/policy.ts';
import { Refusal } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readPolicy } from '../../repo/policy.ts';
import { landingBranches, readWorkflowFiles, type WorkflowFiles } from '../init/workflow-files.ts';
import type { Check, Finding } from './check.ts';

export interface Repository {
  checkout: Checkout;
  /** The defaults, where the file is missing or wrong. */
  policy: Policy;
  policyError?: Error;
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
  let policyError: Error | undefined;
  const policy = await readPolicy(checkout).catch((error: unknown) => {
    if (!(error instanceof PolicyError || error instanceof Refusal)) throw error;
    policyError = error;
    return parsePolicy('');
  });
  const trunks = await landingBranches(checkout, policy);
  return { checkout, policy, policyError, trunks, workflows: readWorkflowFiles(checkout.root) };
}
