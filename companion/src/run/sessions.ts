// What every session of a run shares: the caps, the books, the raw log, and what to do about a limit or an outage.

import { randomUUID } from 'node:crypto';
import type { Session, Terms } from '../agents/agent.ts';
import type { Ending } from '../agents/ending.ts';
import { EXIT } from '../base/exit-codes.ts';
import { Refusal } from '../base/refusal.ts';
import type { Secrets } from '../base/secrets/secrets.ts';
import { localTime } from '../base/text/time.ts';
import { leftOf } from './cap.ts';
import type { Run, Turn } from './context.ts';
import { buildTerms, isCatchingUp, type Request, refuseSession, timeLeftMs } from './decide/allowance.ts';
import { withLineWriter } from './records/log.ts';
import { dollars, recordSpend, type SessionEntry } from './records/spend.ts';
import { RunStop } from './stop.ts';

export interface Booking {
  kind: Request['kind'];
  model: string;
  budgetUsd: number;
  /** The end of its stream's file name. */
  stream: string;
  env?: NodeJS.ProcessEnv;
  /** Gets the start of each of its tool calls. */
  toolCalls?: string[];
}

const BACK_OFF_SECONDS = [5, 20, 60, 180, 600, 1200];
/** The API's clock and this machine's need not agree. */
const AFTER_RESET_MS = 2_000;

/** Refuses when a cap is reached, and says so when catch-up turns on or off. */
export function admit({ run, view, memory }: Turn, kind: Request['kind']): void {
  const usage = run.meter.usage();
  const stop = refuseSession(run, usage, { label: view.phase.label, kind, memory });
  if (stop) throw new Refusal(stop.reason, stop.exit);

  const { week } = usage;
  if (isCatchingUp(run.config, week) === run.catchingUp) return;
  run.catchingUp = !run.catchingUp;
  if (!week || !run.catchingUp) {
    run.reporter.say('catch-up off');
    return;
  }
  const { effort, budgetUsd } = buildTerms(run, week);
  const hours = Math.round((week.resetsAt - Date.now()) / 3_600_000);
  const reading = `${week.usedPct}% used, ${week.pacePct}% of the week gone, ${hours}h to reset`;
  run.reporter.say(
    `catch-up on: ${-week.ahead} pts under pace (${reading}): builds at ${effort} with a ${dollars(budgetUsd)} budget`,
  );
}

export async function holdSession(
  turn: Turn,
  booking: Booking,
  start: (terms: Terms) => Promise<Session>,
): Promise<Session> {
  const { run } = turn;
  const { meter, config, reporter } = run;
  const { label } = turn.view.phase;
  const { kind, model, budgetUsd, env } = booking;
  const left = turn.cap ? leftOf(turn.cap) : { usd: Infinity, ms: Infinity };
  const id = randomUUID();
  const { project, plan } = meter;
  const entry: SessionEntry = {
    type: 'session',
    id,
    at: Date.now(),
    run: run.id,
    project,
    plan,
    phase: label,
    kind,
    model,
  };
  recordSpend({ ...entry, catchUp: run.catchingUp });

  const session = await withLineWriter(`${run.stem}-${booking.stream}.jsonl`, (write) =>
    start({
      id,
      budgetUsd: Math.min(budgetUsd, left.usd),
      env,
      signal: run.signal,
      timeoutMs: Math.min(config.run_iteration_minutes * 60_000, timeLeftMs(run, meter.usage().elapsedMs), left.ms),
      idleMs: config.run_idle_minutes * 60_000,
      record: (line) => write(run.secrets.mask(line)),
      onToolCall(call) {
        booking.toolCalls?.push(call.slice(0, 1_000));
        reporter.show(`${label} ${call.split('\n', 1)[0]}`);
      },
    }),
  );
  const books = kind === 'critique' || kind === 'judge' ? meter.reviews : meter.slices;
  books.usd += session.usd;
  if (!isInterruption(session.ending)) {
    books.count++;
    meter.outages = 0;
  }
  const ended = { usd: session.usd, ms: Date.now() - entry.at, result: session.ending.kind };
  recordSpend({ ...entry, ...ended, model: model === '?' ? familyOf(session.model) : model, catchUp: run.catchingUp });
  return masked(session, run.secrets);
}

/** At once, since half a secret is not recognised after a message has been cut to length. */
function masked({ ending, denials, ...session }: Session, { mask }: Secrets): Session {
  return {
    ...session,
    ending: ending.kind === 'answered' ? { ...ending, text: mask(ending.text) } : ending,
    denials: denials.map((denial) => ({ ...denial, subject: mask(denial.subject) })),
  };
}

/** It says nothing about the work, so it counts as no iteration. */
export function isInterruption(ending: Ending): boolean {
  return ending.kind === 'limited' || ending.kind === 'overloaded';
}

/** Ends the run if no session can succeed, and sits out a limit or an outage. Answers whether to try again. */
export async function weather(run: Run, ending: Ending): Promise<boolean> {
  run.signal.throwIfAborted();
  if (ending.kind === 'cannot-start') throw new RunStop({ exit: EXIT.needsYou, reason: ending.reason });
  if (ending.kind !== 'limited' && ending.kind !== 'overloaded') return false;

  const reset = ending.kind === 'limited' && ending.resetsAt ? ending.resetsAt * 1000 + AFTER_RESET_MS : 0;
  if (ending.kind === 'limited' && ending.window !== 'five_hour') {
    throw new Refusal(`The ${ending.window.replaceAll('_', ' ')} limit is used up: ${ending.reason}`, EXIT.week);
  }
  if (reset > Date.now()) {
    await sleepUntil(run, reset, 'the 5-hour limit');
    return true;
  }
  const seconds = BACK_OFF_SECONDS[run.meter.outages++];
  if (seconds === undefined)
    throw new RunStop({ exit: EXIT.needsYou, reason: `The API is still down: ${ending.reason}` });
  await sleepUntil(run, Date.now() + seconds * 1000, `an outage (${ending.reason})`);
  return true;
}

async function sleepUntil(run: Run, time: number, cause: string): Promise<void> {
  const wake = localTime(time).slice(11, 16);
  if (timeLeftMs(run, time - run.meter.startedAt) <= 0) {
    throw new Refusal(`Waiting out ${cause} until ${wake} would pass run_total_hours.`, EXIT.capped);
  }
  run.reporter.say(`Sleeping through ${cause} until ${wake}.`);
  run.reporter.doing('', `asleep until ${wake}`);
  await run.meter.sleepUntil(time, run.signal);
  run.reporter.doing('');
}

/** `claude-opus-5-6` is `opus`. */
export function familyOf(model: string): string {
  return model.match(/^claude-([a-z]+)/)?.[1] ?? model;
}
