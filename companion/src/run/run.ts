// A run from its start to its stop.
import { isDeepStrictEqual } from 'node:util';
import { keepAwake } from '../agents/awake.ts';
import { EXIT } from '../base/errors.ts';
import { type Checkout, currentBranch } from '../base/git/checkout.ts';
import { readSecrets } from '../base/secrets/secrets.ts';
import { someOf } from '../base/text/wording.ts';
import { approvePlanFile, describeRevision } from '../plan/plan-file.ts';
import { planPaths, readState } from '../plan/store.ts';
import { committableFiles } from '../stack/commit.ts';
import { readTips } from '../stack/project.ts';
import { takeLeftCommits } from '../workspace/branches.ts';
import { describeOnlyCopies } from '../workspace/cleaning.ts';
import { claimRepository } from './claim.ts';
import type { Run, Survey } from './context.ts';
import { describeStack } from './decide/conclusion.ts';
import { type RunState, withCountsOf } from './decide/state.ts';
import { hasPullsToWatch, isNews } from './decide/watching.ts';
import { type DriveResult, drive } from './drive.ts';
import { isBuiltByRunners, openTurn } from './hosted/turns.ts';
import { runHookInCheckout } from './lifecycle.ts';
import type { RunOptions } from './options.ts';
import { checkBeforeSpending } from './preflight.ts';
import { prepare } from './prepare.ts';
import { newRunStem, pruneRuns } from './records/log.ts';
import { dollars, readSpend, recordSpend, sessionsIn } from './records/spend.ts';
import { notifyOfStop, type Screen, startReporter } from './reporter.ts';
import {
  describeCost,
  describePhaseCosts,
  describeTotal,
  planSpendOf,
  spentBefore,
  spentHere,
  workedMs,
} from './sessions.ts';
import { StepRunner } from './step-runner.ts';
import { nextLine, type Stop, stopFor } from './stop.ts';
import { takeOverOldRun } from './upgrade.ts';

export interface Host {
  screen: Screen;
  /** Its reason is a Refusal that says who stopped the run. */
  signal: AbortSignal;
  /** Given when the files' names were chosen before this process started. */
  stem?: string;
  /** Called once nothing stands in the way of the first session. */
  onStarted?(): void;
  beforeSlice?(): Promise<void>;
  /** The run that this one goes on from, with `--watch`. */
  after?: Ended;
}

export interface Ended extends Stop {
  run: Run;
  state: RunState;
  /** Absent if an error cut the run short. */
  survey?: Survey;
}

export async function runToItsStop(checkout: Checkout, options: RunOptions, host: Host): Promise<Ended> {
  const claim = await claimRepository(checkout, { isResumed: host.after !== undefined });
  const letSleep = keepAwake();
  try {
    await takeLeftCommits(checkout);
    let stop = await runOnePlan(checkout, options, claim.id, host);
    // Only this mode goes on to a plan that the first one had put aside.
    while (options.mode === 'unattended' && options.plan && !options.until && !host.after && stop.exit === EXIT.done) {
      const { kind, plan } = await readState(checkout);
      if (kind !== 'open' || plan?.title === stop.run.scope.plan?.title) break;
      stop = await runOnePlan(checkout, { ...options, target: undefined }, claim.id, { ...host, stem: undefined });
    }
    return stop;
  } finally {
    letSleep();
    await claim.release();
  }
}

async function runOnePlan(checkout: Checkout, options: RunOptions, id: string, host: Host): Promise<Ended> {
  const { inputs, state, survey } = await prepare(checkout, options, id, host.signal, host.after?.run);
  const { plan, name } = inputs.scope;
  // Starting a run approves a plan that was written into STATE.md by hand.
  if (plan && survey.planFile && !host.after) approvePlanFile(checkout, plan.title, survey.planFile);
  const stem = host.stem ?? newRunStem(checkout);
  const secrets = await readSecrets(checkout);
  const watcher = options.watch ? process.pid : undefined;
  const record = { pid: process.pid, id, target: name, log: `${stem}.log`, options, watcher };
  const reporter = startReporter(checkout, record, host.screen, {
    mask: (text) => secrets.mask(text),
    cost: (): string => describeCost(inputs, steps.state, survey.usage.appetite),
  });
  const { signal, beforeSlice, after } = host;
  const run: Run = { ...inputs, stem, secrets, reporter, signal, beforeSlice, isResumed: after !== undefined };
  const built = survey.views.flatMap(({ phase }) => (phase.status === 'closed' ? phase.branch : []));
  // The slices that built the plan do not count toward the caps of the wait. Those of each later wake-up do.
  const counted = after?.run.isResumed ? withCountsOf(after.state, state, built) : state;
  // Wake-ups share one log, and a slice's number also names the file of its stream.
  const steps = new StepRunner(run, { ...counted, slicesStarted: after?.state.slicesStarted ?? 0 });
  return carryOut(run, steps, survey, host);
}

async function carryOut(run: Run, steps: StepRunner, first: Survey, host: Host): Promise<Ended> {
  const { reporter } = run;
  const { project, plan } = run.spending;
  const entry = { type: 'run', id: `${run.id} ${run.stem}`, at: run.startedAt, project, plan } as const;
  let stop: Stop;
  let last: Survey | undefined;
  try {
    recordSpend(entry);
    if (!run.isResumed) for (const line of await openingLines(run, first)) reporter.say(line);
    pruneRuns();
    await takeOverOldRun(run, first);
    ({ stop, survey: last } = await work(run, steps, first, host));
  } catch (error) {
    stop = stopFor(run.signal.aborted ? run.signal.reason : error);
  }

  try {
    recordSpend({ ...entry, ms: workedMs(run, steps.state), exit: stop.exit, closed: steps.state.closed });
    const notHandedBack = await handBack(run);
    if (host.after && !isNews(host.after, stop, last, steps.state))
      return { ...stop, run, state: steps.state, survey: last };
    for (const line of notHandedBack) reporter.say(line);
    if (stop.nextIfWaiting && hasPullsToWatch(run, last) && !(await isBuiltByRunners(run)))
      stop = { ...stop, next: stop.nextIfWaiting };
    const env = { YAH_EXIT: String(stop.exit), YAH_REASON: run.secrets.mask(stop.reason) };
    const failed = await runHookInCheckout({ ...run, signal: undefined }, first, 'on_stop', env);
    if (failed)
      stop = { exit: stop.exit === EXIT.done ? failed.exit : stop.exit, reason: `${stop.reason}\n${failed.reason}` };
    reporter.say(`stop, exit ${stop.exit}: ${stop.reason}`);
    if (last && run.scope.plan) reporter.say(describeStack(last));
    // After a wait, this run's own figures are only those since it woke, and would read as the whole cost.
    const isAfterWait = run.isResumed && run.scope.plan;
    if (!isAfterWait) for (const line of describePhaseCosts(sessionsIn(readSpend(run.id)))) reporter.say(line);
    const total = isAfterWait
      ? `The plan has cost ${dollars(planSpendOf(run, steps.state).usd)} in all`
      : describeTotal(steps.state);
    reporter.say(`${total}. Log: ${run.stem}.log`);
    // On a runner, the next wave's summary says how the phase goes on.
    if (run.options.mode !== 'hosted') reporter.say(nextLine(stop));
    if (stop.exit !== EXIT.interrupted) await notifyOfStop(run, stop);
    return { ...stop, run, state: steps.state, survey: last };
  } finally {
    reporter.end(stop);
  }
}

async function work(run: Run, steps: StepRunner, first: Survey, host: Host): Promise<DriveResult> {
  const isOpen = ({ views }: Survey) => views.some(({ phase }) => phase.status !== 'closed');
  // The policy's command runs before the trunk's checks, since it may start a service that they need.
  const early = run.options.plan && isOpen(first) && (await runHookInCheckout(run, first, 'before_plan'));
  if (early) return { stop: early, survey: first };
  let isChecked = await checkBeforeSpending(run, first);
  const turn = await openTurn(run, () => spentHere(run, steps.state));
  /** Answers false if the survey did not know what others have spent, as while this machine slept. */
  const takeTurn = async (survey: Survey) => {
    const known = run.spending.elsewhere;
    run.spending.elsewhere = await turn?.take(survey);
    return isDeepStrictEqual(known, run.spending.elsewhere);
  };
  const beforeSteps = async (survey: Survey) => {
    if (!(await takeTurn(survey))) return false;
    // A run may begin with steps that cost nothing, such as a merge or a proof.
    if (!isChecked) isChecked = await checkBeforeSpending(run, survey);
    return true;
  };
  try {
    await takeTurn(first);
    host.onStarted?.();
    const { stop, survey } = await drive(run, steps, beforeSteps);
    const hasFinishedPlan = stop.exit === EXIT.done && isOpen(first) && !isOpen(survey);
    return { stop: (hasFinishedPlan && (await runHookInCheckout(run, survey, 'after_plan'))) || stop, survey };
  } finally {
    await turn?.end();
  }
}

async function openingLines({ project, scope, spending }: Run, { views, planFile, usage }: Survey): Promise<string[]> {
  const { usd, hours } = spentBefore(spending);
  const before = `before ${dollars(usd)} and ${hours.toFixed(2)}h`;
  const lines = new Set([
    scope.plan ? `plan ${scope.plan.file ?? scope.plan.title} | ${before}` : `pull request ${scope.name}`,
    describeRevision(project.checkout, planFile),
    usage.week ? undefined : "pace unknown until a session reports the week's usage",
  ]);
  const here = views.find(({ phase, landed }) => phase.branch === currentBranch(project.checkout) && !landed);
  const uncommitted = here ? await committableFiles(project.checkout, await planPaths(project.checkout)) : [];
  if (uncommitted.length > 0)
    lines.add(`The run builds on commits, so it does not have your changes to ${someOf(uncommitted)}.`);
  // A phase starts from origin's trunk, which is not what someone with commits of their own on it may expect.
  const tips = await readTips(project);
  for (const { base, baseTip } of views.filter(({ head, landed, parent }) => !head && !landed && !parent)) {
    const local = tips.local(base);
    if (local && baseTip && !(await project.history.contains(baseTip, local)))
      lines.add(`Your ${base} has commits that origin lacks. Phases start from origin/${base}, without them.`);
  }
  return [...lines].filter((line) => line !== undefined);
}

/** Brings the person's STATE.md and branches up to date, and names what could not be, and what only a clone holds. */
async function handBack({ project, plan }: Run): Promise<string[]> {
  const isPlanBack = await plan.handBack().catch(() => false);
  const behind = await project.runBranches.handBack();
  return [
    ...(isPlanBack
      ? []
      : ["The state file is stashed or on another branch. `yah plan recover` writes the run's progress to it."]),
    ...behind.map(
      ({ branch, ref }) =>
        `Your ${branch} was checked out or changed, so it was left as it is. To get the run's work there: yah sync, or if you have committed to it, git merge ${ref}`,
    ),
    ...(await describeOnlyCopies(project.checkout)),
  ];
}
