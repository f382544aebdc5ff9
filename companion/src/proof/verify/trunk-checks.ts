// The checks of a proof: all of them, as the trunk defines them, so that a branch cannot loosen them.
import type { Checkout } from '../../base/git/checkout.ts';
import { type Check, isSameCommand, type NotRun } from '../../repo/checks/check.ts';
import { readChecks } from '../../repo/checks/load.ts';
import { asCheck } from '../../repo/impact/plan.ts';
import { readPolicyAt } from '../../repo/policy.ts';
import { barredCheck, type CheckResult, DEFAULT_TIMEOUT_SECONDS, runChecks, type SeriesOptions } from './check.ts';
import { environmentFor } from './environment.ts';

export interface TrunkCheckList {
  checks: Check[];
  /** The files that say what the checks do: the policy, manifests, task files and the scripts that they name. */
  definedBy: string[];
  /** The steps of CI that none of the checks stands for. */
  notRun: NotRun[];
  /** Those of the checks that exit 0 whatever the code does, and so show nothing. */
  hollow: Check[];
  /** The checks that can fail on the trunk, and cannot in the clone. */
  emptied: Check[];
  /** Adds what this repository's checks need to an environment. */
  environment(env?: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
}

/** The trunk's checks, and those that the clone's files add, such as a first test script. */
export async function listTrunkChecks(clone: Checkout, trunk: string): Promise<TrunkCheckList> {
  const policy = await readPolicyAt(clone, trunk);
  const [{ list: old }, { list: now, map, tree }] = await Promise.all([
    readChecks(clone, policy, trunk),
    readChecks(clone, policy),
  ]);
  const isAmong = (others: Check[]) => (check: Check) => others.some((each) => isSameCommand(each, check));
  // A package that is removed takes its checks with it. One that stays keeps them, whatever its manifest now says.
  const kept = old.checks.filter((check) => {
    const home = check.isForPackage ? check.folder : check.cwd;
    return (home === '.' || tree.hasFolder('.', home)) && !isAmong(now.withheld)(check);
  });
  const added = now.checks.filter((check) => !isAmong(kept)(check) && !check.alwaysPasses && !check.isOptional);
  // The trunk's tests may load what a new build writes.
  const place = (check: Check) => (check.isBackup ? 2 : Number(check.kind !== 'build' || isAmong(kept)(check)));
  const checks = [...kept, ...added].sort((a, b) => place(a) - place(b)).map((check) => asCheck(check, trunk));
  const barred = barredCheck({ withheld: now.withheld, checks });
  const hollow = now.checks.filter(({ alwaysPasses }) => alwaysPasses);
  return {
    checks: barred ? [barred] : checks,
    definedBy: [...new Set([...old.definedBy, ...now.definedBy])],
    notRun: old.notRun,
    hollow: hollow.filter(({ source }) => source),
    emptied: kept.filter((check) => !check.alwaysPasses && isAmong(hollow)(check)),
    environment: (env) => environmentFor(clone.root, map, env),
  };
}

/** Runs every check of the trunk on the clone's working files. The clone's setup must have been run. */
export async function runTrunkChecks(
  clone: Checkout,
  trunk: string,
  options: Pick<SeriesOptions, 'env' | 'signal' | 'onProgress'> = {},
): Promise<CheckResult[]> {
  const { checks, environment } = await listTrunkChecks(clone, trunk);
  const timeoutMs = DEFAULT_TIMEOUT_SECONDS * 1000;
  return (await runChecks(checks, { ...options, cwd: clone.root, env: environment(options.env), timeoutMs })).results;
}
