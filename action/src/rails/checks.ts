import { BUILD_WORKFLOW_FILE, DEFAULT_RAILS_JOB, JUDGE_WORKFLOW_FILE, type RailsJob } from './names.ts';
import type { CheckOutcome, CheckResults, CheckRun, CheckSuite, CommitStatus, PullRequest } from './pull-request.ts';
import { isYahContext } from './statuses.ts';

export interface PullCheck {
  name: string;
  outcome: CheckOutcome;
  url?: string;
  /** Present for an Actions job, whose log can be read. */
  jobId?: number;
  appId?: number;
  workflow?: CheckSuite['workflow'];
  /** Present for a commit status. */
  status?: CommitStatus;
  /** When it last reported. */
  at?: number;
  /** The job failed and its workflow run still succeeded, as with `continue-on-error`. */
  isTolerated?: boolean;
}

export type ChecksVerdict =
  | { kind: 'pass'; passed: number }
  /**
   * Of all that is `waiting`, some is `running`, some is `absent` though expected, and some needs a person to start it.
   */
  | { kind: 'pending'; waiting: string[]; running: PullCheck[]; absent: string[]; unapproved: string[] }
  /** A change to the code cannot mend a run that was cancelled, or that a review or a comment started. */
  | { kind: 'failed'; failed: (PullCheck & { fixable: boolean })[] }
  | { kind: 'none' };

export interface ChecksOptions {
  /** The policy's `checks`. */
  named?: string[];
  railsJob?: RailsJob;
  /** The names of failed checks to ignore. The merge gate never sets this. */
  excused?: string[];
}

type Checked = CheckResults & Pick<PullRequest, 'baseRules' | 'unread'>;

/** The events on which a workflow gets the pull request's code. On any other it labels, reviews or replies. */
const CODE_EVENTS = ['push', 'pull_request', 'merge_group', 'workflow_dispatch'];
const runsTheCode = ({ workflow }: Pick<PullCheck, 'workflow'>) => !workflow || CODE_EVENTS.includes(workflow.event);

const isBad = ({ outcome }: { outcome: CheckOutcome }) => outcome === 'failed' || outcome === 'cancelled';
const isPending = ({ outcome }: { outcome: CheckOutcome }) => outcome === 'pending';

/** What the head's checks add up to, leaving out yah's own statuses and the job that runs the Action. */
export function checksVerdict(pull: Checked, options: ChecksOptions = {}): ChecksVerdict {
  const railsJob = options.railsJob ?? DEFAULT_RAILS_JOB;
  const checks = latestChecks(pull, railsJob);
  const railsRan = pull.checkRuns.some((run) => isRailsRun(run, pull, railsJob));
  const expected: { name: string; appId?: number }[] = [
    ...pull.baseRules.requiredChecks,
    ...(options.named ?? []).map((name) => ({ name })),
  ];
  const isExpected = (check: PullCheck) => expected.some(({ name }) => name.toLowerCase() === check.name.toLowerCase());
  const failed = checks
    .filter((check) => isBad(check) && (!check.isTolerated || isExpected(check)))
    .filter(({ name }) => !options.excused?.includes(name))
    .map((check) => ({ ...check, fixable: check.outcome === 'failed' && (runsTheCode(check) || isExpected(check)) }));
  if (failed.length > 0) return { kind: 'failed', failed };

  const absent = expected
    .filter(({ name }) => !isYahContext(name) && !(railsRan && name === railsJob.name))
    .filter(
      ({ name, appId }) =>
        !checks.some((check) => check.name.toLowerCase() === name.toLowerCase() && isFromApp(check, appId)),
    )
    .map(({ name }) => name);
  const unread = pull.unread.includes('checks') ? ['the checks that GitHub did not list'] : [];
  const running = checks.filter(isPending);
  const unapproved = unapprovedIn(pull, railsJob);
  const waiting = [...new Set([...running.map(({ name }) => name), ...absent, ...unapproved, ...unread])].sort();
  if (waiting.length > 0) return { kind: 'pending', waiting, running, absent, unapproved };

  const counts = (check: PullCheck) => (runsTheCode(check) || isExpected(check)) && !isYahContext(check.name);
  const passed = checks.filter((check) => check.outcome === 'passed' && counts(check)).length;
  return passed > 0 ? { kind: 'pass', passed } : { kind: 'none' };
}

/** The workflows that would test the code, and that have no other run on this commit than one that awaits approval. */
function unapprovedIn({ checkSuites }: Checked, railsJob: RailsJob): string[] {
  const hasRun = (file: string) =>
    checkSuites.some(({ workflow, outcome }) => workflow?.file === file && outcome !== 'unapproved');
  return checkSuites.flatMap(({ workflow, outcome }) => {
    const matters = workflow && runsTheCode({ workflow }) && workflow.file !== railsJob.workflowFile;
    return matters && outcome === 'unapproved' && !hasRun(workflow.file) ? `${workflow.name} workflow` : [];
  });
}

/**
 * GitHub calls a pull request unstable while the rails job runs on it, and for good after a run that was replaced,
 * tolerated or never approved. Given checks that pass, this tells whether those runs are the only cause in sight.
 */
export function isInstabilityExplained(pull: Checked): boolean {
  const isNotGreen = (item: { outcome: CheckOutcome }) =>
    isBad(item) || isPending(item) || item.outcome === 'unapproved';
  const runs = pull.checkSuites.flatMap((suite) => (suite.workflow ? [suite, ...runsOf(suite, pull)] : []));
  return runs.some(isNotGreen);
}

/** A status does not say which app wrote it, so GitHub's own merge state has to settle that. */
function isFromApp(check: PullCheck, appId: number | undefined): boolean {
  return appId === undefined || check.appId === undefined || check.appId === appId;
}

function isRailsRun(run: CheckRun, pull: CheckResults, railsJob: RailsJob): boolean {
  if (run.name !== railsJob.name) return false;
  return pull.checkSuites.find((suite) => suite.id === run.suiteId)?.workflow?.file === railsJob.workflowFile;
}

/** The results that still stand, one for each job and status. */
export function latestChecks(pull: CheckResults, railsJob: RailsJob): PullCheck[] {
  // Each workflow stands alone, so that a pass in one never hides a failure of the same name in another.
  const series = new Map<string, CheckSuite[]>();
  for (const suite of pull.checkSuites) {
    // yah's judge and build workflows test nothing. Their results arrive as yah's statuses.
    if (suite.workflow && [JUDGE_WORKFLOW_FILE, BUILD_WORKFLOW_FILE].includes(suite.workflow.file)) continue;
    if (suite.outcome === 'unapproved' && runsOf(suite, pull).length === 0) continue;
    if (wasCancelledByTwin(suite, pull)) continue;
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

/** A workflow that runs on both `push` and `pull_request` often cancels one of the two, and the other does the work. */
function wasCancelledByTwin(suite: CheckSuite, pull: CheckResults): boolean {
  const { workflow } = suite;
  const jobs = runsOf(suite, pull);
  const wasCancelled = suite.outcome === 'cancelled' || jobs.some(({ outcome }) => outcome === 'cancelled');
  if (!workflow || !wasCancelled) return false;
  return pull.checkSuites.some((twin) => {
    if (twin.workflow?.file !== workflow.file || twin.workflow.event === workflow.event || !runsTheCode(twin))
      return false;
    const theirs = runsOf(twin, pull);
    const hasPassed = (name: string) => theirs.some((job) => job.name === name && job.outcome === 'passed');
    const isSkipped = (name: string) => theirs.some((job) => job.name === name && job.outcome === 'skipped');
    // A job that sums up the others fails when they are cancelled, and that says nothing about the code.
    const isMadeUpFor = ({ name, outcome }: CheckRun) =>
      outcome === 'failed' ? hasPassed(name) : outcome !== 'cancelled' || !isSkipped(name);
    return isPending(twin) || (theirs.some(({ name }) => hasPassed(name)) && jobs.every(isMadeUpFor));
  });
}

/** Folds the runs of one workflow, oldest first, into the results that still stand. */
function checksOfSeries(suites: CheckSuite[], pull: CheckResults, railsJob: RailsJob): PullCheck[] {
  const standing = new Map<string, PullCheck>();
  const unfinished: PullCheck[] = [];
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
    const outcome = suite.outcome === 'unapproved' ? 'failed' : suite.outcome;
    const whole: PullCheck | undefined = suiteCounts
      ? { name, outcome, url: suite.url, workflow: suite.workflow }
      : undefined;

    if (whole && isPending(whole)) {
      // More jobs may come, and whatever failed before is being run again.
      for (const [name, check] of standing) if (isBad(check)) standing.delete(name);
      // Only the end of a workflow run tells whether a job that failed was allowed to.
      const results = jobs.filter((job) => !isBad(job) || (!suite.workflow && jobs.some(isPending)));
      unfinished.push(...(jobs.some(isPending) ? [] : [whole]), ...results);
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
function runsOf(suite: CheckSuite, pull: CheckResults): CheckRun[] {
  const runs = pull.checkRuns.filter((run) => run.suiteId === suite.id).sort((a, b) => a.id - b.id);
  return [...new Map(runs.map((run) => [run.name, run])).values()];
}

function checkOfRun({ id, name, outcome, url, completedAt }: CheckRun, suite: CheckSuite): PullCheck {
  const { appId, workflow } = suite;
  const isTolerated = workflow && suite.outcome === 'passed' && outcome === 'failed';
  return { name, outcome, url, appId, workflow, isTolerated, at: completedAt, jobId: workflow ? id : undefined };
}

function checkOfStatus(status: CommitStatus): PullCheck {
  const outcomes = { pending: 'pending', success: 'passed', failure: 'failed', error: 'failed' } as const;
  return { name: status.context, outcome: outcomes[status.state], url: status.url, at: status.createdAt, status };
}
