// When `--watch` stays, and what it tells of. Pure.
import { EXIT } from '../../base/errors.ts';
import type { Run, Survey } from '../context.ts';
import type { Stop } from '../stop.ts';
import type { RunState } from './state.ts';

/** How long `--watch` holds the repository only to wait. After that it waits holding nothing. */
export const WATCHING_PATIENCE_MS = 90_000;

const hasOpenPulls = ({ views }: Survey) => views.some(({ pull }) => pull?.state === 'open');

export const hasPullsToWatch = ({ options, config }: Run, survey?: Survey) =>
  options.watch && config.run_watch_days !== 0 && survey && hasOpenPulls(survey);

/** Whether a run that has woken goes back to waiting, though checks are still running. */
export const hasWaitedEnough = ({ isResumed }: Run, { phases }: Survey, idleMs: number) =>
  isResumed && idleMs > WATCHING_PATIENCE_MS && phases.every(({ view }) => view.phase.status === 'closed');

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
