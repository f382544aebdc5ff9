// Starts a run's sessions within their limits, and keeps count of the money and time that they use.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Session, Terms } from '../agents/agent.ts';
import { readLimits, weekPace } from '../agents/usage/limits.ts';
import { formatTokens } from '../agents/usage/marks.ts';
import { contextOf } from '../agents/usage/transcript.ts';
import { sleptMs } from '../base/clock.ts';
import { groupBy } from '../base/collections.ts';
import type { Secrets } from '../base/secrets/secrets.ts';
import { localTime } from '../base/text/time.ts';
import { counted } from '../base/text/wording.ts';
import type { RunInputs, StepContext } from './context.ts';
import { type Appetite, buildTerms, isCatchingUp, type RunUsage, timeLeftMs } from './decide/allowance.ts';
import { leftOf } from './decide/cap.ts';
import type { RunEvent, SessionKind, StepEvents } from './decide/events.ts';
import type { RunState } from './decide/state.ts';
import { withLineWriter } from './records/log.ts';
import { dollars, recordSpend, type SessionEntry, sum, totalOf, usdOf } from './records/spend.ts';
import { untilUnwanted } from './unwanted.ts';

export interface SessionStart {
  kind: SessionKind;
  model: string;
  budgetUsd: number;
  budgetMs?: number;
  /** The end of its stream's file name. */
  stream: string;
  env?: NodeJS.ProcessEnv;
  /** What the session that it resumes had cost. */
  usdBefore?: number;
}

export async function runCountedSession(
  context: StepContext,
  { kind, model, budgetUsd, budgetMs = Infinity, env, stream, usdBefore }: SessionStart,
  start: (terms: Terms) => Promise<Session>,
): Promise<{ session: Session; ended: RunEvent }> {
  const { run, survey, view, cap } = context;
  const { spending, config, reporter } = run;
  const { label } = view.phase;
  const catchUp = isCatchingUp(config, survey.usage.week);
  if (catchUp !== context.current().catchingUp) reporter.say(describeCatchUp(context, catchUp));
  const left = cap ? leftOf(cap) : { usd: Infinity, ms: Infinity };
  const [id, at, sleptBefore] = [randomUUID(), Date.now(), sleptMs()];
  const whose = { run: run.id, project: spending.project, plan: spending.plan, phase: label };
  const entry: SessionEntry = { type: 'session', id, at, ...whose, kind, model, catchUp, usdBefore };
  recordSpend(entry);

  const over = new AbortController();
  untilUnwanted(context, over.signal)
    .then((why) => {
      over.abort();
      reporter.say(`${label}: ${why}, so its session is ended.`);
    })
    .catch(() => {});
  const session = await withLineWriter(`${run.stem}-${stream}.jsonl`, (write) =>
    start({
      id,
      budgetUsd: Math.min(budgetUsd, left.usd),
      env,
      signal: AbortSignal.any([run.signal, over.signal]),
      timeoutMs: Math.min(config.run_iteration_minutes * 60_000, timeLeftMs(run, elapsedMs(run)), left.ms, budgetMs),
      idleMs: config.run_idle_minutes * 60_000,
      record: (line) => write(run.secrets.mask(line)),
      onToolCall: (call) => reporter.show(`${label} ${call.split('\n', 1)[0]}`),
    }),
  ).finally(() => over.abort());
  const { usd, ending, tokens } = session;
  const ms = Math.max(0, Date.now() - at - (sleptMs() - sleptBefore));
  const family = model === '?' ? familyOf(session.model) : model;
  recordSpend({ ...entry, usd, ms, tokens, result: ending.kind, model: family });
  const agent = session.model === 'codex' ? 'codex' : 'claude';
  const ended: RunEvent = { type: 'session-ended', kind, agent, usd, ending, at: Date.now(), isCatchingUp: catchUp };
  return { session: masked(session, run.secrets), ended };
}

function describeCatchUp({ run, survey }: StepContext, isOn: boolean): string {
  const { week } = survey.usage;
  if (!week || !isOn) return 'catch-up off';
  const { effort, budgetUsd } = buildTerms(run, week);
  const hours = Math.round((week.resetsAt - Date.now()) / 3_600_000);
  const reading = `${week.usedPct}% used, ${week.pacePct}% of the week gone, ${hours}h to reset`;
  return `catch-up on: ${-week.ahead} pts under pace (${reading}): builds at ${effort} with a ${dollars(budgetUsd)} budget`;
}

/** Secrets are masked before any text is cut to length, since half a secret would not be recognised. */
function masked({ ending, denials, ...session }: Session, { mask }: Secrets): Session {
  return {
    ...session,
    ending: ending.kind === 'answered' ? { ...ending, text: mask(ending.text) } : ending,
    denials: denials.map((denial) => ({ ...denial, subject: mask(denial.subject) })),
  };
}

export async function* waitOutLimitOrOutage({ run }: StepContext, until: number, cause: string): StepEvents {
  const [from, sleptBefore, wake] = [Date.now(), sleptMs(), localTime(until).slice(11, 16)];
  run.reporter.say(`Sleeping through ${cause} until ${wake}.`);
  run.reporter.doing('', `asleep until ${wake}`);
  // In short naps, because a timer stands still while a laptop is suspended.
  while (Date.now() < until) await sleep(Math.min(until - Date.now(), 30_000), undefined, { signal: run.signal });
  run.reporter.doing('');
  yield { type: 'slept', from: from + sleptMs() - sleptBefore, until: Date.now() };
}

/** `claude-opus-5-6` is `opus`. */
export function familyOf(model: string): string {
  return model.match(/^claude-([a-z]+)/)?.[1] ?? model;
}

/** The time that the machine was asleep counts toward no limit. */
const elapsedMs = ({ startedAt }: RunInputs) => Math.max(0, Date.now() - startedAt - sleptMs());

export const workedMs = (run: RunInputs, { slept }: RunState) => Math.max(0, elapsedMs(run) - slept.ms);

const spentInRun = ({ slices, reviews }: RunState) => slices.usd + reviews.usd;

/** What this clone has spent on the plan, this run included. */
export const spentHere = (run: RunInputs, state: RunState) =>
  totalOf([run.spending.before, { usd: spentInRun(state), hours: workedMs(run, state) / 3_600_000 }]);

export const planSpendOf = (run: RunInputs, state: RunState) =>
  totalOf([spentHere(run, state), run.spending.elsewhere]);

export const spentBefore = ({ before, elsewhere }: RunInputs['spending']) => totalOf([before, elsewhere]);

export function usageOf(run: RunInputs, state: RunState, appetite?: Appetite): RunUsage {
  return {
    elapsedMs: elapsedMs(run),
    slices: state.slices.count,
    closed: state.closed,
    planSpend: planSpendOf(run, state),
    appetite: run.options.mode === 'hosted' ? run.options.share : appetite,
    week: weekPace(readLimits()),
    isClaudeLimited: Date.now() < (state.claudeLimitedUntil ?? 0),
    codexDown: state.codexDown,
  };
}

export function describeCost(run: RunInputs, state: RunState, { dollars: limit }: Appetite = {}): string {
  return limit === undefined
    ? dollars(spentInRun(state))
    : `${dollars(planSpendOf(run, state).usd)} of ${dollars(limit)}`;
}

export function describeTotal({ slices, reviews }: RunState): string {
  const built = `Cost ${dollars(slices.usd)} over ${counted(slices.count, 'slice')}`;
  return reviews.count > 0
    ? `${built}, plus ${dollars(reviews.usd)} over ${counted(reviews.count, 'critic/judge session')}`
    : built;
}

export function describePhaseCosts(sessions: SessionEntry[]): string[] {
  return [...groupBy(sessions, ({ phase }) => phase)].map(([phase, own]) => {
    const sent = sum(own.map(({ tokens }) => tokens && contextOf(tokens)));
    const cached = sum(own.map(({ tokens }) => tokens?.cacheRead));
    const share = `; ${Math.round((100 * cached) / sent)}% of ${formatTokens(sent)} input tokens came from the cache`;
    return `${phase} cost ${dollars(usdOf(own))} in ${counted(own.length, 'session')}${sent > 0 ? share : ''}.`;
  });
}
