// The checks of a proof: all of them, as the trunk defines them, so that a branch cannot loosen them.
import { POLICY_PATH } from '../../../../action/src/rails/names.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { type Check, planChecks } from '../../repo/impact/plan.ts';
import { readPolicyCommands } from '../../repo/impact/policy-commands.ts';
import { mapAt } from '../../repo/map/load.ts';
import { readPolicyAt } from '../../repo/policy.ts';
import { type CheckResult, runCheck } from './check.ts';
import { DEFAULT_TIMEOUT_SECONDS } from './verify.ts';

export interface TrunkChecksOptions {
  /** The trunk's commit or ref. The clone must have its objects. */
  trunk: string;
  /** Added to this process's environment. A variable set to undefined is removed. */
  env?: NodeJS.ProcessEnv;
  /** Ends the running check with all that it started, and rejects. */
  signal?: AbortSignal;
  onProgress?: (line: string) => void;
  /** For each check. */
  timeoutSeconds?: number;
  /** Stops at the first check that does not pass. */
  bail?: boolean;
  /** Runs only the checks that run tests, and the builds before them. */
  testsOnly?: boolean;
}

export interface CheckList {
  checks: Check[];
  /** The files that say what the checks do: the policy, manifests, task files and the scripts that they name. */
  definedBy: string[];
  /** The steps of CI that none of the checks stands for. */
  notRun: { step: string; reason: string }[];
}

export interface TrunkChecks extends Omit<CheckList, 'checks'> {
  /** Empty when the repository has no check. */
  results: (CheckResult & { runsTests: boolean })[];
}

/** What `runTrunkChecks` would run in this clone. */
export async function listTrunkChecks(clone: Checkout, trunk: string): Promise<CheckList> {
  const [policy, { map }] = await Promise.all([readPolicyAt(clone, trunk), mapAt(clone, trunk)]);
  const reach = { direct: [], opaque: [], onBuild: [] };
  const findings = { map, code: [], tier: 'critical', affected: { changed: new Map(), dependents: [] }, reach };
  const { checks } = planChecks(findings as never, await readPolicyCommands(policy, trunk), () => []);
  const sources = [...map.projects, ...map.packages].flatMap(({ commands }) => commands.map(({ source }) => source));
  return { checks, definedBy: [...new Set([POLICY_PATH, ...sources])], notRun: [] };
}

/** Runs every check of the trunk on what the clone has checked out. The clone's setup must have been run. */
export async function runTrunkChecks(clone: Checkout, options: TrunkChecksOptions): Promise<TrunkChecks> {
  const { checks: all, ...about } = await listTrunkChecks(clone, options.trunk);
  const { env, signal, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = options;
  const checks = all.filter(({ kind }) => !options.testsOnly || kind === 'test' || kind === 'build');
  const results: TrunkChecks['results'] = [];
  for (const [index, check] of checks.entries()) {
    options.onProgress?.(`[${index + 1}/${checks.length}] ${check.name}: ${check.command}`);
    const result = await runCheck(check, { cwd: clone.root, env, signal, timeoutMs: timeoutSeconds * 1000 });
    results.push({ ...result, runsTests: check.kind === 'test' });
    if (options.bail && result.status !== 'passed') break;
  }
  return { ...about, results };
}
