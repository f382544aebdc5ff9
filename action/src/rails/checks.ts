import { BUILD_WORKFLOW_FILE, DEFAULT_RAILS_JOB, JUDGE_WORKFLOW_FILE, type RailsJob } from './names.ts';
import type { CheckOutcome, CheckRun, CheckSuite, CommitStatus, PullRequest } from './pull-request.ts';
import { isYahContext } from './statuses.ts';

export interface Check {
  name: string;
  outcome: CheckOutcome;
  url?: string;
  /** Present for an Actions job, whose log can be read. */
  jobId?: number;
  appId?: number;
}

export type ChecksVerdict =
  | { kind: 'pass'; passed: number }
  /** `absent` is the part of `waiting` that is expected and has not reported at all. */
  | { kind: 'pending'; waiting: string[]; absent: string[] }
  | { kind: 'failed'; failed: Check[] }
  | { kind: 'none' };

export interface ChecksOptions {
  /** The policy's `checks`. */
  named?: string[];
  railsJob?: RailsJob;
}

type Checked = Pick<PullRequest, 'checkRuns' | 'checkSuites' | 'statuses' | 'baseRules' | 'unread'>;

const isBad = ({ outcome }: { outcome: CheckOutcome }) => outcome === 'failed' || outcome === 'cancelled';
const isPending = ({ outcome }: { outcome: CheckOutcome }) => outcome === 'pending';

/** What the head's checks add up to, leaving out yah's own statuses and the job that runs the Action. */
export function checksVerdict(pull: Checked, options: ChecksOptions = {}): ChecksVerdict {
  const railsJob = options.railsJob ?? DEFAULT_RAILS_JOB;
  const checks = standingChecks(pull, railsJob);
  const failed = checks.filter(isBad);
  if (failed.length > 0) return { kind: 'failed', failed };

  const railsRan = pull.checkRuns.some((run) => isRailsRun(run, pull, railsJob));
  const expected: { name: string; appId?: number }[] = [
    ...pull.baseRules.requiredChecks,
    ...(options.named ?? []).map((name) => ({ name })),
  ];
  const absent = expected
    .filter(({ name }) => !isYahContext(name) && !(railsRan && name === railsJob.name))
    .filter(
      ({ name, appId }) =>
        !checks.some((check) => check.name.toLowerCase() === name.toLowerCase() && isFromApp(check, appId)),
    )
    .map(({ name }) => name);
  const unread = pull.unread.includes('checks') ? ['the checks that GitHub did not list'] : [];
  const waiting = [...checks.filter(isPending).map(({ name }) => name), ...absent, ...unread];
  if (waiting.length > 0) return { kind: 'pending', waiting: [...new Set(waiting)].sort(), absent };

  const passed = checks.filter((check) => check.outcome === 'passed' && !isYahContext(check.name)).length;
  return passed > 0 ? { kind: 'pass', passed } : { kind: 'none' };
}

/**
 * GitHub calls a pull request unstable while the rails job runs on it, and for good once a run was cancelled
 * and replaced. Given checks that pass, this tells whether those runs are the only cause in sight.
 */
export function isInstabilityExplained(pull: Checked): boolean {
  const isNotGreen = (item: { outcome: CheckOutcome }) => isBad(item) || isPending(item);
  const runs = pull.checkSuites.flatMap((suite) => (suite.workflow ? [suite, ...runsOf(suite, pull)] : []));
  return runs.some(isNotGreen);
}

/** A status does not say which app wrote it, so GitHub's own merge state has to settle that. */
function isFromApp(check: Check, appId: number | undefined): boolean {
  return appId === undefined || check.appId === undefined || check.appId === appId;
}

function isRailsRun(run: CheckRun, pull: Checked, railsJob: RailsJob): boolean {
  if (run.name !== railsJob.name) return false;
  return pull.checkSuites.find((suite) => suite.id === run.suiteId)?.workflow?.file === railsJob.workflowFile;
}

function standingChecks(pull: Checked, railsJob: RailsJob): Check[] {
  // Each workflow stands alone, so that a pass in one never hides a failure of the same name in another.
  const series = new Map<string, CheckSuite[]>();
  for (const suite of pull.checkSuites) {
    // These test nothing, and speak only through yah's statuses.
    if (suite.workflow && [JUDGE_WORKFLOW_FILE, BUILD_WORKFLOW_FILE].includes(suite.workflow.file)) continue;
    const key = suite.workflow ? `${suite.workflow.file} ${suite.workflow.event}` : suite.id;
    series.set(key, [...(series.get(key) ?? []), suite]);
  }
  const suiteIds = new Set(pull.checkSuites.map((suite) => suite.id));
  return [
    ...[...series.values()].flatMap((suites) => checksOfSeries(suites, pull, railsJob)),
    ...pull.checkRuns.filter((run) => !suiteIds.has(run.suiteId)),
    ...pull.statuses.filter((status) => !isYahContext(status.context)).map(checkOfStatus),
  ];
}

/** Folds the runs of one workflow, oldest first, into the results that still stand. */
function checksOfSeries(suites: CheckSuite[], pull: Checked, railsJob: RailsJob): Check[] {
  const standing = new Map<string, Check>();
  const unfinished: Check[] = [];
  const hasOtherJobs = suites.some((suite) => runsOf(suite, pull).some((run) => !isRailsRun(run, pull, railsJob)));

  for (const suite of suites.toSorted((a, b) => (a.workflow?.runNumber ?? 0) - (b.workflow?.runNumber ?? 0))) {
    const runs = runsOf(suite, pull);
    const railsRuns = runs.filter((run) => isRailsRun(run, pull, railsJob));
    const jobs = runs.filter((run) => !railsRuns.includes(run)).map((run) => checkOfRun(run, suite));
    const isRailsWorkflow = suite.workflow?.file === railsJob.workflowFile;
    const railsExplainsSuite = isRailsWorkflow && (!hasOtherJobs || railsRuns.some((run) => run.outcome !== 'passed'));
    // Installed apps leave suites with no runs queued for ever.
    const suiteCounts = suite.workflow ? !railsExplainsSuite : jobs.length > 0 && isPending(suite);
    const name = suite.workflow ? `${suite.workflow.name} workflow` : `the suite of ${jobs[0]?.name}`;
    const whole: Check | undefined = suiteCounts ? { name, outcome: suite.outcome, url: suite.url } : undefined;

    if (whole && isPending(whole)) {
      // More jobs may come, and whatever failed before is being run again.
      for (const [name, check] of standing) if (isBad(check)) standing.delete(name);
      const running = jobs.some(isPending);
      unfinished.push(...(running ? jobs : [whole, ...jobs.filter((job) => !isBad(job))]));
      continue;
    }
    if (jobs.some((job) => job.outcome === 'passed')) {
      // A run that was cut short can name jobs that no complete run has, such as an unexpanded matrix.
      for (const [name, check] of standing) {
        const wasCutShort = check.outcome === 'cancelled' || check.jobId === undefined;
        if (wasCutShort && !jobs.some((job) => job.name === name)) standing.delete(name);
      }
    }
    for (const job of jobs) {
      if (isPending(job)) unfinished.push(job);
      // A later run that skipped the job has not tested anything.
      else if (job.outcome !== 'skipped' || !standing.has(job.name)) standing.set(job.name, job);
    }
    if (whole && isBad(whole) && !jobs.some(isBad)) standing.set(whole.name, whole);
  }
  return [...standing.values(), ...unfinished];
}

/** The newest attempt of each job. */
function runsOf(suite: CheckSuite, pull: Checked): CheckRun[] {
  const runs = pull.checkRuns.filter((run) => run.suiteId === suite.id).sort((a, b) => a.id - b.id);
  return [...new Map(runs.map((run) => [run.name, run])).values()];
}

function checkOfRun({ id, name, outcome, url }: CheckRun, suite: CheckSuite): Check {
  return { name, outcome, url, appId: suite.appId, jobId: suite.workflow ? id : undefined };
}

function checkOfStatus({ context, state, url }: CommitStatus): Check {
  const outcomes = { pending: 'pending', success: 'passed', failure: 'failed', error: 'failed' } as const;
  return { name: context, outcome: outcomes[state], url };
}
