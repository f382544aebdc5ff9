// A run from its start to its stop.

import { EXIT } from '../base/exit-codes.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { readSecrets } from '../base/secrets/secrets.ts';
import { beginLivePlan, endLivePlan } from '../plan/live.ts';
import { readState } from '../plan/store.ts';
import { readTips } from '../stack/project.ts';
import type { Run, Survey } from './context.ts';
import { drive } from './drive.ts';
import { stopFor } from './failure.ts';
import { runHook } from './lifecycle.ts';
import { notifyOfStop } from './notify.ts';
import { type RunOptions, usesWorktrees } from './options.ts';
import { prepare } from './prepare.ts';
import { newRunStem, pruneRuns } from './records/log.ts';
import { dollars, recordSpend } from './records/spend.ts';
import { type Screen, startReporter } from './reporter.ts';
import { claimRepository } from './safety/claim.ts';
import type { Stop } from './stop.ts';
import { railed, requireNoForeignChanges } from './workspace.ts';
import { cleanWorktrees, forgetDeletedWorktrees } from './worktrees.ts';

export interface Host {
  screen: Screen;
  /** Its reason is a Refusal that says who stopped the run. */
  signal: AbortSignal;
  /** Given when the files' names were chosen before this process started. */
  stem?: string;
  onStarted?(): void;
  beforeSlice?(): Promise<void>;
}

export async function runToItsStop(checkout: Checkout, options: RunOptions, host: Host): Promise<Stop> {
  const claim = await claimRepository(checkout);
  try {
    await forgetDeletedWorktrees(checkout);
    let stop = await runOnePlan(checkout, options, claim.id, host);
    // Only this mode goes on to a plan that the first one had put aside.
    while (options.mode === 'unattended' && options.plan && !options.until && stop.exit === EXIT.done) {
      const { kind, plan } = await readState(checkout);
      if (kind !== 'open' || plan?.title === stop.plan) break;
      stop = await runOnePlan(checkout, { ...options, target: undefined }, claim.id, { ...host, stem: undefined });
    }
    return stop;
  } finally {
    await claim.release();
  }
}

async function runOnePlan(
  checkout: Checkout,
  options: RunOptions,
  id: string,
  host: Host,
): Promise<Stop & { plan?: string }> {
  await beginLivePlan(checkout);
  try {
    const { setting, survey } = await prepare(checkout, options, id, host.signal);
    if (!options.worktree) await requireNoForeignChanges(checkout);
    const stem = host.stem ?? newRunStem(checkout);
    const record = { pid: process.pid, id, target: setting.scope.name, log: `${stem}.log`, options };
    const sources = { mask: (text: string) => run.secrets.mask(text), cost: () => run.meter.describeCost() };
    const secrets = await readSecrets(checkout);
    const reporter = startReporter(checkout, record, host.screen, sources);
    const fresh = { protectedBranches: new Set<string>(), iterations: 0, codexDown: false, catchingUp: false };
    const run: Run = {
      ...setting,
      ...fresh,
      stem,
      secrets,
      reporter,
      signal: host.signal,
      beforeSlice: host.beforeSlice,
    };
    return { ...(await carryOut(run, survey, host)), plan: setting.scope.plan?.title };
  } finally {
    for (const note of await endLivePlan(checkout)) host.screen.line(`[yah] ${note}`);
  }
}

async function carryOut(run: Run, first: Survey, host: Host): Promise<Stop> {
  const { meter, reporter, scope } = run;
  const entry = {
    type: 'run' as const,
    id: `${run.id} ${run.stem}`,
    at: meter.startedAt,
    project: meter.project,
    plan: meter.plan,
  };
  let stop: Stop;
  try {
    recordSpend(entry);
    const before = `before ${dollars(meter.before.usd)} and ${meter.before.hours.toFixed(2)}h`;
    reporter.say(scope.plan ? `plan ${scope.plan.file ?? scope.plan.title} | ${before}` : `pull request ${scope.name}`);
    if (!meter.usage().week) reporter.say("pace unknown until a session reports the week's usage");
    for (const note of await unpushedBases(run, first)) reporter.say(note);
    pruneRuns();
    host.onStarted?.();
    stop = await work(run, first);
  } catch (error) {
    stop = stopFor(run.signal.aborted ? run.signal.reason : error);
  }

  try {
    recordSpend({ ...entry, ms: meter.workedMs, exit: stop.exit, closed: meter.closed });
    await atMoment({ ...run, signal: undefined }, first, 'on_stop', {
      YAH_EXIT: String(stop.exit),
      YAH_REASON: run.secrets.mask(stop.reason),
    }).catch((error) => {
      const failed = stopFor(error);
      stop = { exit: stop.exit === EXIT.done ? failed.exit : stop.exit, reason: `${stop.reason}\n${failed.reason}` };
    });
    reporter.say(`stop, exit ${stop.exit}: ${stop.reason}`);
    reporter.say(`${meter.describeTotal()}. Log: ${run.stem}.log`);
    if (stop.exit !== EXIT.interrupted) await notifyOfStop(run, stop);
    return stop;
  } finally {
    reporter.end(stop);
  }
}

async function work(run: Run, first: Survey): Promise<Stop> {
  const isOpen = ({ views }: Survey) => views.some(({ phase }) => phase.status !== 'closed');
  if (run.options.plan && isOpen(first)) await atMoment(run, first, 'before_plan');
  const { stop, survey } = await drive(run, first);
  if (stop.exit === EXIT.done && isOpen(first) && !isOpen(survey)) await atMoment(run, survey, 'after_plan');
  if (usesWorktrees(run.options)) {
    for (const { path, kept, madeByYah } of await cleanWorktrees(run.project.checkout)) {
      if (madeByYah && kept) run.reporter.say(`Kept ${path}: ${kept}`);
    }
  }
  return stop;
}

async function atMoment(
  run: Omit<Run, 'signal'> & { signal?: AbortSignal },
  survey: Survey,
  moment: 'before_plan' | 'after_plan' | 'on_stop',
  env?: NodeJS.ProcessEnv,
): Promise<void> {
  if (survey.policy.hooks[moment])
    await runHook(run, survey.policy, moment, await railed(run, survey, run.project.checkout, env));
}

/** A phase starts from origin's trunk, which is not what someone with commits of their own on it may expect. */
async function unpushedBases({ project }: Run, { views }: Survey): Promise<string[]> {
  const tips = await readTips(project);
  const unstarted = views.filter(({ head, landed, parent }) => !head && !landed && !parent);
  const notes = new Set<string>();
  for (const { base, baseTip } of unstarted) {
    const local = tips.local(base);
    if (!local || !baseTip || (await project.history.contains(baseTip, local))) continue;
    notes.add(`Your ${base} has commits that origin lacks. Phases start from origin/${base}, without them.`);
  }
  return [...notes];
}
