// Whether another session may start, and on what terms. Pure.
import type { WeekPace } from '../../agents/usage/limits.ts';
import type { Config } from '../../base/config/config.ts';
import type { AgentName, Effort } from '../../base/config/settings.ts';
import { EXIT } from '../../base/errors.ts';
import { localTime } from '../../base/text/time.ts';
import type { RunOptions } from '../options.ts';
import { dollars, type Spend } from '../records/spend.ts';
import { GO_ON, type Stop } from '../stop.ts';
import type { SessionKind } from './events.ts';
import { type Situation, type Step, sessionKindOf } from './next-step.ts';
import type { Memory } from './state.ts';

export interface Appetite {
  dollars?: number;
  hours?: number;
}

export interface RunUsage {
  elapsedMs: number;
  slices: number;
  /** The phases that this run has closed. */
  closed: string[];
  /** Of every run on the plan, this one included. */
  planSpend: Spend;
  appetite?: Appetite;
  week?: WeekPace;
  /** A session met a limit of Claude's, which has not reset yet. */
  isClaudeLimited?: boolean;
  codexDown?: boolean;
}

interface SessionRequest {
  label: string;
  kind: SessionKind;
  memory: Memory;
}

interface RunSettings {
  config: Config;
  options: RunOptions;
}

const STALL_LIMIT = 2;
const BACK_OFF_SECONDS = [5, 20, 60, 180, 600, 1200];
/** The API's clock and this machine's need not agree. */
const AFTER_RESET_MS = 2_000;
const CATCH_UP_BUDGET = 1.5;
const HIGHER: Record<Effort, Effort> = { low: 'medium', medium: 'high', high: 'xhigh', xhigh: 'xhigh' };

export const sliceCap = ({ config, options }: RunSettings) => options.iterations ?? config.run_iterations;
export const sessionBudget = ({ config, options }: RunSettings) => options.budget ?? config.run_budget_usd;
/** No session gets more than this. */
export const appetiteLeft = ({ appetite, planSpend }: RunUsage) => ({
  usd: Math.max(0, (appetite?.dollars ?? Infinity) - planSpend.usd),
  ms: Math.max(0, (appetite?.hours ?? Infinity) - planSpend.hours) * 3_600_000,
});
export const reviewBudget = (settings: RunSettings, usage: RunUsage) =>
  Math.min(sessionBudget(settings), appetiteLeft(usage).usd);
export const timeLeftMs = ({ config }: RunSettings, elapsedMs: number) =>
  config.run_total_hours * 3_600_000 - elapsedMs;

export const chosenAgent = ({ config, options }: RunSettings) => options.agent ?? config.agent;

/** Whether Codex stands in, where the run would otherwise sleep or stop for Claude's usage. */
export function isCodexStandingIn({ config }: RunSettings, { isClaudeLimited, codexDown, week }: RunUsage): boolean {
  return config.codex_takes_over && !codexDown && Boolean(isClaudeLimited || overWeek(config, week));
}

export const agentOnDuty = (settings: RunSettings, usage: RunUsage): AgentName =>
  isCodexStandingIn(settings, usage) ? 'codex' : chosenAgent(settings);

/** The step itself, or the stop or the sleep that has to come in its place. */
export function withinAllowance(settings: RunSettings, usage: RunUsage, situation: Situation, step: Step): Step {
  const { view, memory } = situation;
  const kind = sessionKindOf(situation, step);
  const stop = kind
    ? refuseSession(settings, usage, { label: view.phase.label, kind, memory })
    : step.do === 'wait' && outOfTime(settings, usage);
  if (stop) return { do: 'stop', stop };
  const met = kind && memory.interruption;
  return met && isHeldBy(settings, usage, met.agent) ? afterInterruption(settings, usage, met) : step;
}

/** One agent's limit does not hold the other, when that one's turn has come. */
function isHeldBy(settings: RunSettings, usage: RunUsage, interrupted?: AgentName): boolean {
  return interrupted === 'codex' ? agentOnDuty(settings, usage) === 'codex' : !isCodexStandingIn(settings, usage);
}

function afterInterruption(settings: RunSettings, usage: RunUsage, met: NonNullable<Memory['interruption']>): Step {
  const { ending, at, outagesBefore } = met;
  const stop = (exit: number, reason: string, endsRun?: boolean): Step => ({
    do: 'stop',
    stop: { exit, reason, endsRun },
  });
  if (ending.kind === 'limited' && ending.window !== 'five_hour')
    return stop(EXIT.week, `The ${ending.window.replaceAll('_', ' ')} limit is used up: ${ending.reason}`);
  const reset = ending.kind === 'limited' ? (ending.resetsAt ?? 0) * 1000 : 0;
  const seconds = BACK_OFF_SECONDS[outagesBefore];
  if (reset <= at && seconds === undefined) return stop(EXIT.needsYou, `The API is still down: ${ending.reason}`, true);
  const [until, cause] =
    reset > at
      ? [reset + AFTER_RESET_MS, 'the 5-hour limit']
      : [at + (seconds ?? 0) * 1000, `an outage (${ending.reason})`];
  if (timeLeftMs(settings, usage.elapsedMs + until - at) > 0) return { do: 'sleep', until, cause };
  return stop(EXIT.capped, `Waiting out ${cause} until ${localTime(until).slice(11, 16)} would pass run_total_hours.`);
}

/** Why the session must not start. The first rule that matches wins. */
export function refuseSession(
  settings: RunSettings,
  usage: RunUsage,
  { label, kind, memory }: SessionRequest,
): Stop | undefined {
  const isSlice = kind !== 'critique' && kind !== 'judge';
  if (isSlice && memory.stalls >= STALL_LIMIT) {
    const reason = `${label} stalled: ${STALL_LIMIT} slices in a row changed no file and ticked no sub-task. Tell it what to try with \`yah steer --phase ${label} "<advice>"\`, or plan a spike if the way is unknown.`;
    return { exit: EXIT.stalled, reason };
  }
  // The judge's rounds are the cap on fixing its findings.
  if (isSlice && kind !== 'fix-findings' && memory.slices >= sliceCap(settings)) {
    return {
      exit: EXIT.capped,
      reason: `${label} reached the cap of ${sliceCap(settings)} slices. Its work is kept.`,
    };
  }
  // Past the week's pace or a pause, a green pull request is still judged: it is the last step of work already paid for.
  if (kind === 'judge') return outOfTime(settings, usage) ?? overAppetite(usage);
  return (
    outOfTime(settings, usage) ??
    (agentOnDuty(settings, usage) === 'claude' ? overWeek(settings.config, usage.week) : undefined) ??
    overAppetite(usage) ??
    paused(settings.options, usage, memory)
  );
}

export function outOfTime(settings: RunSettings, { elapsedMs }: Pick<RunUsage, 'elapsedMs'>): Stop | undefined {
  if (timeLeftMs(settings, elapsedMs) > 0) return undefined;
  return { exit: EXIT.capped, reason: `The run reached run_total_hours (${settings.config.run_total_hours}).` };
}

function overWeek({ run_week_stop_pct, pace_slack }: Config, week?: WeekPace): Stop | undefined {
  if (!week) return undefined;
  const used = `Weekly usage is ${week.usedPct}%`;
  if (week.usedPct >= run_week_stop_pct) {
    return { exit: EXIT.week, reason: `${used}, at or over run_week_stop_pct (${run_week_stop_pct}).` };
  }
  if (week.ahead <= pace_slack) return undefined;
  return { exit: EXIT.week, reason: `${used}, ${week.ahead} points ahead of pace; pace_slack is ${pace_slack}.` };
}

export function overAppetite({ appetite = {}, planSpend }: RunUsage): Stop | undefined {
  const reached = (amounts: string) => ({
    exit: EXIT.appetite,
    reason: `appetite reached: ${amounts}. To go on, raise it under ## Bet in the plan file, and run \`yah plan adopt\` on that.`,
  });
  if (appetite.dollars !== undefined && planSpend.usd >= appetite.dollars) {
    return reached(`${dollars(planSpend.usd)} of ${dollars(appetite.dollars)}`);
  }
  if (appetite.hours === undefined || planSpend.hours < appetite.hours) return undefined;
  return reached(`${planSpend.hours.toFixed(2)}h of ${appetite.hours}h`);
}

function paused({ mode }: RunOptions, { slices, closed }: RunUsage, memory: Memory): Stop | undefined {
  const after = (what: string) => ({
    exit: EXIT.needsYou,
    reason: `Paused after ${what} (--mode ${mode}).`,
    next: GO_ON,
  });
  if (mode === 'supervised' && slices > 0) return after('a slice');
  return mode === 'semi-auto' && closed.length > 0 && !memory.started ? after(closed.join(', ')) : undefined;
}

/** How many sessions may run at once. Each may spend its whole budget, and together they must fit in the appetite. */
export function jobsAllowed(settings: RunSettings, usage: RunUsage, troubled: number): number {
  const { jobs } = settings.options;
  const wanted = jobs === 'auto' ? Math.max(2, Math.min(4, 2 + usage.closed.length - 2 * troubled)) : jobs;
  const left = appetiteLeft(usage).usd;
  return Math.max(1, Math.min(wanted, Math.floor(left / buildTerms(settings, usage.week).budgetUsd)));
}

/** What is unspent at the week's reset is lost, so far enough under pace the profile spends more. */
export function isCatchingUp({ ultracode, catch_up_pct }: Config, week?: WeekPace): boolean {
  return ultracode && week !== undefined && -week.ahead >= catch_up_pct;
}

export function buildTerms(
  settings: RunSettings,
  week?: WeekPace,
  agent = chosenAgent(settings),
): { model?: string; effort?: Effort; budgetUsd: number } {
  const { config, options } = settings;
  const budgetUsd = sessionBudget(settings);
  // When Codex only stands in, --model names a model of Claude's.
  if (agent === 'codex') return { model: agent === chosenAgent(settings) ? options.model : undefined, budgetUsd };
  if (!config.ultracode) return { model: options.model, budgetUsd };
  const { model, effort } = config.roles.main;
  const terms = { model: options.model ?? model, effort, budgetUsd };
  return isCatchingUp(config, week)
    ? { ...terms, effort: HIGHER[effort], budgetUsd: budgetUsd * CATCH_UP_BUDGET }
    : terms;
}
