import type { Checkout } from '../../base/git/checkout.ts';
import { readWorkingState, type WorkingState } from '../../base/git/files.ts';
import { someOf } from '../../base/text/wording.ts';
import { isDoc } from '../../repo/areas.ts';
import { ignoringCaches } from '../../repo/cache.ts';
import { type ChangeSet, readChanges, UnknownBase } from '../../repo/impact/changes.ts';
import { type Impact, type ImpactOptions, impactOf } from '../../repo/impact/impact.ts';
import { type Check, exercisesCode, isSameCommand } from '../../repo/impact/plan.ts';
import type { Tier } from '../../repo/impact/tier.ts';
import { loadMap } from '../../repo/map/load.ts';
import type { RepoMap } from '../../repo/map/map.ts';
import { folderOf, isInside } from '../../repo/paths.ts';
import { type CheckResult, runCheck } from './check.ts';
import { excuseIfAlwaysEmpty, suitesAbove } from './empty-member.ts';
import { findWrongInstall } from './installed.ts';
import { findWeakening } from './lost-checks.ts';
import { type Base, baseOf, runAgainstBase } from './old-findings.ts';
import { withholdPublishing } from './publishing.ts';
import { resultsOn, storeResults } from './results.ts';
import { runTentatively } from './tentative.ts';
import { workingTree } from './tree.ts';

export const DEFAULT_TIMEOUT_SECONDS = 1800;

const BY_PRODUCT =
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.nyc_output|htmlcov|test-results)\/|^coverage\/|(^|\/)(\.coverage|\.eslintcache|junit\.xml)$|\.(tsbuildinfo|log)$/;

export interface VerifyOptions extends Pick<ImpactOptions, 'base' | 'policy' | 'tier'> {
  /** Added to the checks' environment. */
  env?: NodeJS.ProcessEnv;
  /** Ends the running check with all that it started, and rejects. */
  signal?: AbortSignal;
  onProgress?: (line: string) => void;
  /** Believes nothing stored, neither results nor the map, since a session can write those files. */
  fresh?: boolean;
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

type Outcome =
  | { kind: 'passed'; checks: CheckResult[] }
  | { kind: 'failed'; checks: CheckResult[]; check: Pick<Check, 'name' | 'command'>; evidence: string }
  | { kind: 'cannot-run'; checks: CheckResult[]; cause: string }
  | { kind: 'no-checks' }
  | { kind: 'nothing-applies' };

/** `tree` is the git tree of the working copy, uncommitted and untracked files included. */
export type Verification = Outcome & { tree: string; tier: Tier };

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
  const source = options.fresh ? ignoringCaches(checkout) : checkout;
  const [tree, map] = await Promise.all([workingTree(checkout, changeSet.state), loadMap(source, changeSet.state)]);
  const impact = withholdPublishing(checkout.root, await impactOf(source, changeSet, map, options));
  const answer = (outcome: Outcome): Verification => ({ ...outcome, tree, tier: impact.tier });
  if (impact.tier === 'docs') return answer({ kind: 'nothing-applies' });

  const weakening = await findWeakening(source, changeSet, map, options.policy);
  const checks = impact.checks.filter(
    ({ kind, name }) => options.only?.some((each) => each === kind || each === name) ?? true,
  );
  const obstacle = findObstacle(impact, weakening, checks);
  if (obstacle) return answer(obstacle);
  const wrongInstall = await findWrongInstall(checkout.root, map, impact);
  if (wrongInstall) return answer({ kind: 'cannot-run', checks: [], cause: wrongInstall });

  const before = await trackedCode(checkout, changeSet.state, tree);
  const stored = options.rerun ? [] : resultsOn(source, tree);
  const { ran, results } = await runAll(checkout, map, baseOf(changeSet), checks, stored, options);
  const after = await trackedCode(checkout, await readWorkingState(checkout));
  if (after.tree !== before.tree) {
    const newly = after.edited.filter((path) => !before.edited.includes(path));
    const where = newly.length > 0 ? ` (${someOf(newly)})` : '';
    const evidence = `Files changed while the checks ran${where}, so the results hold for no one tree. If a check rewrites them, commit its output or have git ignore it.`;
    return answer(conclude([...results, ownFinding('unchanged-tree', evidence)]));
  }
  storeResults(checkout, tree, results);
  const outcome = conclude(results);
  return answer(outcome.kind === 'passed' && testedNothing(ran, results) ? { kind: 'no-checks' } : outcome);
}

/** What settles the answer before anything runs. */
function findObstacle(
  { changes, problems, withheld, checks: planned }: Impact,
  weakening: string | undefined,
  checks: Check[],
): Outcome | undefined {
  const cannotRun = (cause: string): Outcome => ({ kind: 'cannot-run', checks: [], cause });
  const broken = problems.find(({ path }) => changes.some((change) => change.path === path));
  if (broken) return conclude([ownFinding('manifest', `${broken.path} cannot be read: ${broken.message}`)]);
  if (weakening) return conclude([ownFinding('checks-kept', weakening)]);
  const unread = problems.find(
    ({ path }) =>
      planned.length === 0 || changes.length === 0 || changes.some((change) => isInside(change.path, folderOf(path))),
  );
  if (unread)
    return cannotRun(`${unread.path} cannot be read (${unread.message}), so its checks are unknown. Repair it.`);
  // A build that publishes is a release step, and leaving it out loses no check.
  const held = withheld.find(({ kind }) => kind !== 'build' || planned.length === 0);
  if (held) {
    return cannotRun(
      `\`${held.command}\` would run \`${held.publishes}\`, and yah never publishes or deploys. Name a command without it under commands.${held.kind} in .github/yah.yml.`,
    );
  }
  if (planned.length === 0) return { kind: 'no-checks' };
  if (checks.length === 0)
    return cannotRun(
      `--only matches none of the planned checks: ${someOf(
        planned.map(({ name }) => name),
        10,
      )}.`,
    );
  return undefined;
}

async function runAll(
  checkout: Checkout,
  map: RepoMap,
  base: Base | undefined,
  planned: Check[],
  stored: CheckResult[],
  options: VerifyOptions,
): Promise<{ ran: Check[]; results: CheckResult[] }> {
  const { env, signal, verbose, onProgress, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = options;
  const running = { cwd: checkout.root, env, signal, verbose, timeoutMs: timeoutSeconds * 1000 };
  const run = (check: Check) => {
    if (check.tentative) return runTentatively(checkout, base?.commit, check, running);
    // gofmt is given only the changed files, which are the change's to put right.
    const readsCode = check.kind !== 'test' && check.kind !== 'build' && !check.failsOnOutput;
    const isCompared = base && (check.unchosen || (readsCode && base.differs));
    return isCompared ? runAgainstBase(checkout, base, check, running) : runCheck(check, running);
  };
  const checks = [...planned];
  const results: CheckResult[] = [];
  for (const [index, check] of checks.entries()) {
    const earlier = stored.find((each) => each.status === 'passed' && isSameCommand(each, check));
    const step = `[${index + 1}/${checks.length}] ${check.name}`;
    onProgress?.(earlier ? `${step}: passed before on this tree` : `${step}: ${check.command.slice(0, 200)}`);
    let result: CheckResult = earlier ? { ...earlier, reused: true } : await run(check);
    const suites = result.foundNoTests ? suitesAbove(checkout.root, map, check) : [];
    if (base && suites.length > 0 && result.status === 'failed')
      result = await excuseIfAlwaysEmpty(checkout, base.commit, check, result, running);
    checks.push(...suites.filter((suite) => !checks.some((each) => isSameCommand(each, suite))));
    results.push(result);
    if (options.bail && result.status !== 'passed') break;
  }
  return { ran: checks, results };
}

/** The tree less what checks may freely write: new files, documents, and by-products that someone has committed. */
async function trackedCode(checkout: Checkout, { head, changes: all }: WorkingState, whole?: string) {
  const changes = all.filter(({ path, status }) => status !== 'added' && !isDoc(path) && !BY_PRODUCT.test(path));
  const tree = (changes.length === all.length && whole) || (await workingTree(checkout, { head, changes }));
  return { tree, edited: changes.map(({ path }) => path) };
}

/** A failure that yah found itself, with no command behind it. */
function ownFinding(name: string, evidence: string): CheckResult {
  return { name, command: 'yah verify', cwd: '.', status: 'failed', seconds: 0, evidence };
}

/** A failure outranks a check that could not run, since it can be acted on. */
function conclude(checks: CheckResult[]): Outcome {
  const failed = checks.find(({ status }) => status === 'failed');
  if (failed)
    return {
      kind: 'failed',
      checks,
      check: { name: failed.name, command: failed.command },
      evidence: failed.evidence ?? '',
    };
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

/** What `yah/phase` says of a verification, or undefined for one that earns no status. */
export function proofOf(verification: Verification): string | undefined {
  if (verification.kind === 'nothing-applies') return 'only documents changed, so no check applies';
  return verification.kind === 'passed' ? verification.checks.map(({ name }) => name).join(', ') : undefined;
}
