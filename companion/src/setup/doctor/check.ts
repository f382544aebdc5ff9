// What doctor's checks share: the form of a finding, and one reading of the repository's working copy.

import { type Policy, PolicyError, parsePolicy } from '../../../../action/src/rails/policy.ts';
import { Refusal } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readPolicy } from '../../repo/policy.ts';
import { landingBranches, readWorkflowFiles, type WorkflowFiles } from '../init/workflow-files.ts';

/** A `problem` will stall a stack or break yah; a `warning` may. `unchecked` is never shown as healthy. */
export interface DoctorFinding {
  /** The name to list it under, when that is not the name of the check which found it. */
  check?: string;
  level: 'ok' | 'warning' | 'problem' | 'unchecked';
  message: string;
  fix?: string;
}

/** `checkout` is undefined outside a repository. A check with nothing to say there returns no findings. */
export type DoctorCheck = (checkout: Checkout | undefined) => Promise<DoctorFinding[]>;

export const ok = (message: string): DoctorFinding => ({ level: 'ok', message });
export const warning = (message: string, fix: string): DoctorFinding => ({ level: 'warning', message, fix });
export const problem = (message: string, fix: string): DoctorFinding => ({ level: 'problem', message, fix });
export const unchecked = (message: string, fix?: string): DoctorFinding => ({ level: 'unchecked', message, fix });

/** Those of `suspected` that were found, or else one finding that all is well. */
export function orElse(suspected: (DoctorFinding | false | undefined)[], allWell: string): DoctorFinding[] {
  const found = suspected.flatMap((finding) => finding || []);
  return found.length > 0 ? found : [ok(allWell)];
}

export interface RepositorySetup {
  checkout: Checkout;
  /** The defaults, where the file is missing or wrong. */
  policy: Policy;
  policyError?: Error;
  trunks: string[];
  workflows: WorkflowFiles;
}

const read = new WeakMap<Checkout, Promise<RepositorySetup>>();

/** A check that applies only inside a repository. All of them share one reading of it. */
export function repositoryCheck(
  decide: (repository: RepositorySetup) => DoctorFinding[] | Promise<DoctorFinding[]>,
): DoctorCheck {
  return async (checkout) => {
    if (!checkout) return [];
    const repository = read.get(checkout) ?? readRepository(checkout);
    read.set(checkout, repository);
    return decide(await repository);
  };
}

async function readRepository(checkout: Checkout): Promise<RepositorySetup> {
  let policyError: Error | undefined;
  const policy = await readPolicy(checkout).catch((error: unknown) => {
    if (!(error instanceof PolicyError || error instanceof Refusal)) throw error;
    policyError = error;
    return parsePolicy('');
  });
  const trunks = await landingBranches(checkout, policy);
  return { checkout, policy, policyError, trunks, workflows: readWorkflowFiles(checkout.root) };
}
