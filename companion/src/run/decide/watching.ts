// When `--watch` stays, and what it tells of. Pure.
import { EXIT } from '../../base/errors.ts';
import type { Run, Survey } from '../context.ts';
import type { Stop } from '../stop.ts';
import type { RunState } from './state.ts';

/** How long `--watch` holds the repository only to wait. After that it waits holding nothing. */
export const WATCHING_PATIENCE_MS = 90_000;
const DAY_MS = 24 * 3_600_000;

const hasOpenPulls = ({ views }: Survey) => views.some(({ pull }) => pull?.state === 'open');

export const hasPullsToWatch = ({ options, config }: Run, survey?: Survey) =>
  options.watch && config.run_watch_days !== 0 && survey && hasOpenPulls(survey);

/** A run that has woken goes back to waiting after a while, though checks are still running. */
export function stopOfWokenRun({ isResumed }: Run, { phases }: Survey, idleMs: number): Stop | undefined {
  const isBuilt = phases.every(({ view }) => view.phase.status === 'closed');
  if (!isResumed || !isBuilt || idleMs <= WATCHING_PATIENCE_MS) return undefined;
  return { exit: EXIT.done, reason: 'waiting for checks' };
}

export function stopOfWait({ config }: Run, waitedMs: number, isPlanGone: boolean): Stop | undefined {
  if (isPlanGone) return { exit: EXIT.needsYou, reason: 'The plan is no longer in the state file.' };
  if (waitedMs <= config.run_watch_days * DAY_MS) return undefined;
  return { exit: EXIT.capped, reason: `The stack has not landed within run_watch_days (${config.run_watch_days}).` };
}

/**
 * After any other stop, such as a stall or a cap, each new try would pay for the same failure. `survey` is absent if an
 * error cut the run short.
 */
export function canWait({ exit, isBuilt, canWait, survey }: Stop & { survey?: Survey }): boolean {
  if (!survey) return exit === EXIT.needsYou || exit === EXIT.refused;
  return exit === EXIT.done || isBuilt === true || canWait === true;
}

/** Most of what wakes `--watch` is not worth a notification. */
export function isNews(before: Stop, now: Stop, survey: Survey | undefined, { slices }: RunState): boolean {
  if (slices.count > 0 || (survey && !hasOpenPulls(survey))) return true;
  return now.exit !== EXIT.done && now.reason !== before.reason;
}
