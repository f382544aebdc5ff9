import { join } from 'node:path';
import { isFolder } from '../../base/files/read.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readWorkingState, type WorkingState } from '../../base/git/files.ts';
import { someOf } from '../../base/text/wording.ts';
import { isDoc } from '../../repo/areas.ts';
import { type Check, exercisesCode, isSameCommand, type NotRun } from '../../repo/checks/check.ts';
import { loadChecks } from '../../repo/checks/load.ts';
import { type ChangeSet, readChanges, UnknownBase } from '../../repo/impact/changes.ts';
import { type Impact, type ImpactOptions, impactOf } from '../../repo/impact/impact.ts';
import type { RiskTier } from '../../repo/impact/tier.ts';
import { shapesMap } from '../../repo/map/manifest-names.ts';
import { folderOf, isInside } from '../../repo/paths.ts';
import { barredCheck, type CheckResult, DEFAULT_TIMEOUT_SECONDS } from './check.ts';
import { environmentFor } from './environment.ts';
import { runInstalling } from './install.ts';
import { resultsOn, storeResults, workingTree } from './tree.ts';

const BY_PRODUCT =
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.nyc_output|htmlcov|test-results)\/|^coverage\/|(^|\/)(\.coverage|\.eslintcache|junit\.xml)$|\.(tsbuildinfo|log)$/;

export interface VerifyOptions extends Pick<ImpactOptions, 'base' | 'policy' | 'tier' | 'all'> {
  /** Added to the checks' environment. */
  env?: NodeJS.ProcessEnv;
  onProgress?: (line: string) => void;
  /** Runs a check even when it has passed on this tree. */
  rerun?: boolean;
  /** For each check. */
  timeoutSeconds?: number;
  /** Runs only the checks of these kinds or names. */
  only?: string[];
  /** Stops at the first check that does not pass. */
  bail?: boolean;
  /** Keeps all of a failing check's output. */
  verbose?: boolean;
}

type VerifyOutcome =
  | { kind: 'passed'; checks: CheckResult[] }
  | { kind: 'failed'; checks: CheckResult[]; check: Pick<Check, 'name' | 'command'>; evidence: string }
  | { kind: 'cannot-run'; checks: CheckResult[]; cause: string }
  | { kind: 'no-checks' }
  | { kind: 'nothing-applies' };

export type Verification = VerifyOutcome & {
  /** The git tree of the working copy, uncommitted and untracked files included. */
  tree: string;
  tier: RiskTier;
  /** The steps of CI that no check stands for. */
  notRun?: NotRun[];
  /** The commands that a proof runs, and that were left out or cut down for this change. */
  narrowed?: string[];
};

/** Runs the checks that the change calls for. */
export async function verify(checkout: Checkout, options: VerifyOptions): Promise<Verification> {
  let changeSet: ChangeSet;
  try {
    changeSet = await readChanges(checkout, { base: options.base });
  } catch (error) {
    if (!(error instanceof UnknownBase)) throw error;
    // A change that cannot be seen could be anything.
    const tree = await workingTree(checkout, await readWorkingState(checkout));
    return { kind: 'cannot-run', checks: [], cause: error.message, tree, tier: 'critical' };
  }
  const [tree, read] = await Promise.all([
    workingTree(checkout, changeSet.state),
    loadChecks(checkout, changeSet.state, options.policy),
  ]);
  const impact = await impactOf(checkout, changeSet, read, options);
  const { tier, narrowed } = impact;
  const answer = (outcome: VerifyOutcome, skipped: NotRun[] = []): Verification => ({
    ...outcome,
    tree,
    tier,
    notRun: [...skipped, ...impact.notRun],
    narrowed,
  });
  if (impact.tier === 'docs') return answer({ kind: 'nothing-applies' });

  const mayLoseChecks = changeSet.changes.some(
    ({ path, status }) => status === 'deleted' || shapesMap(path) || read.list.definedBy.includes(path),
  );
  // Loaded only then, since it needs the parsers that a stored list of checks spares.
  const weakening = mayLoseChecks
    ? await (await import('./lost-checks.ts')).findWeakening(checkout, changeSet, options.policy)
    : undefined;
  const barred = barredCheck(impact);
  const planned = barred ? [barred] : impact.checks;
  const isAsked = ({ kind, name }: Check) => options.only?.some((each) => each === kind || each === name) ?? true;
  const checks = barred ? planned : planned.filter(isAsked);
  const obstacle = findObstacle({ ...impact, checks: planned }, weakening, checks);
  if (obstacle) return answer(obstacle);

  const { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = options;
  const env = environmentFor(checkout.root, read.map, options.env);
  const running = { ...options, cwd: checkout.root, env, timeoutMs: timeoutSeconds * 1000 };
  const before = await trackedCode(checkout, changeSet.state, tree);
  // The tree names only a submodule's commit, so it does not stand for code that was edited inside one.
  const hasChangedSubmodule = changeSet.state.changes.some(({ path }) => isFolder(join(checkout.root, path)));
  const stored = options.rerun || hasChangedSubmodule ? [] : resultsOn(checkout, tree);
  const { results, skipped } = await runInstalling(checks, read.map, options.policy, { ...running, stored });
  const after = await trackedCode(checkout, await readWorkingState(checkout));
  if (after.tree !== before.tree) {
    const newly = after.edited.filter((path) => !before.edited.includes(path));
    const where = newly.length > 0 ? ` (${someOf(newly)})` : '';
    const evidence = `Files changed while the checks ran${where}, so the results hold for no one tree. If a check rewrites them, commit its output or have git ignore it.`;
    return answer(conclude([...results, ownFinding('unchanged-tree', evidence)]), skipped);
  }
  if (!hasChangedSubmodule) storeResults(checkout, tree, results);
  const outcome = conclude(results);
  return answer(outcome.kind === 'passed' && testedNothing(checks, results) ? { kind: 'no-checks' } : outcome, skipped);
}

/** What settles the answer before anything runs. */
function findObstacle(
  { changes, problems, checks: planned }: Impact,
  weakening: string | undefined,
  checks: Check[],
): VerifyOutcome | undefined {
  const cannotRun = (cause: string): VerifyOutcome => ({ kind: 'cannot-run', checks: [], cause });
  const broken = problems.find(({ path }) => changes.some((change) => change.path === path));
  if (broken) return conclude([ownFinding('manifest', `${broken.path} cannot be read: ${broken.message}`)]);
  if (weakening) return conclude([ownFinding('checks-kept', weakening)]);
  const unread = problems.find(
    ({ path }) =>
      planned.length === 0 || changes.length === 0 || changes.some((change) => isInside(change.path, folderOf(path))),
  );
  if (unread)
    return cannotRun(`${unread.path} cannot be read (${unread.message}), so its checks are unknown. Repair it.`);
  if (planned.length === 0) return { kind: 'no-checks' };
  const names = planned.map(({ name }) => name);
  if (checks.length === 0) return cannotRun(`--only matches none of the planned checks: ${someOf(names, 10)}.`);
  return undefined;
}

/** The tree less what checks may freely write: new files, documents, and by-products that someone has committed. */
async function trackedCode(checkout: Checkout, { head, changes: all }: WorkingState, whole?: string) {
  const changes = all.filter(({ path, status }) => status !== 'added' && !isDoc(path) && !BY_PRODUCT.test(path));
  const tree = (changes.length === all.length && whole) || (await workingTree(checkout, { head, changes }));
  return { tree, edited: changes.map(({ path }) => path) };
}

/** A failure that yah found itself, with no command behind it. */
function ownFinding(name: string, evidence: string): CheckResult {
  return { name, command: 'yah verify', cwd: '.', runsTests: false, status: 'failed', seconds: 0, evidence };
}

/** A failure outranks a check that could not run, since it can be acted on. */
function conclude(checks: CheckResult[]): VerifyOutcome {
  const failed = checks.find(({ status }) => status === 'failed');
  if (failed) {
    const { name, command, evidence = '' } = failed;
    return { kind: 'failed', checks, check: { name, command }, evidence };
  }
  const stuck = checks.find(({ status }) => status === 'cannot-run');
  if (stuck) return { kind: 'cannot-run', checks, cause: stuck.evidence ?? '' };
  return { kind: 'passed', checks };
}

/** A linter does not make up for a runner that found no test. */
function testedNothing(checks: Check[], results: CheckResult[]): boolean {
  const exercising = results.filter((result) =>
    checks.some((check) => isSameCommand(check, result) && exercisesCode(check)),
  );
  return exercising.length > 0 && exercising.every(({ foundNoTests }) => foundNoTests);
}
