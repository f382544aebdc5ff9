// The pid file of a checkout's run. The statusline reads it, so this module starts no process and loads no library.
import { statSync, utimesSync, writeFileSync } from 'node:fs';
import { checkoutKey, dataPath } from '../base/config/data-folder.ts';
import { quietly } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { isAlive } from '../base/processes.ts';
import type { RunOptions } from './options.ts';

export interface RunRecord {
  pid: number;
  pidSpace?: string;
  /** Also in the environment of everything the run starts, as YAH_RUN. */
  id: string;
  target: string;
  log: string;
  /** What the run is doing or waiting for. */
  activity: string;
  /** The same for each phase, by label. */
  steps?: Record<string, string>;
  /** Its arguments, for `yah run --continue`. */
  options?: RunOptions;
  exit?: number;
  reason?: string;
  /** The process that waits for the stack to land, with `--watch`. It holds nothing, so the run counts as ended. */
  watcher?: number;
}

export type RunStatus = RunRecord & { state: 'running' | 'ended' | 'died' };

/** A live driver touches its pid file this often, which tells it from a process that only shares its pid. */
export const HEARTBEAT_MS = 5_000;
const SHOWN_FOR_MS = 3 * 24 * 3_600_000;

export function pidFile(checkout: Checkout): string {
  return dataPath('runs', `${checkoutKey(checkout)}.pid`);
}

/** Never throws. Windows refuses to replace a file that `--follow` has open, and a display must not end a run. */
export function saveRunStatus(checkout: Checkout, record: RunRecord): void {
  const path = pidFile(checkout);
  try {
    writeCache(path, record);
  } catch {
    quietly(() => writeFileSync(path, JSON.stringify(record), { mode: 0o600 }));
  }
}

export function readRunStatus(checkout: Checkout, now = Date.now()): RunStatus | undefined {
  const path = pidFile(checkout);
  return statusFrom(readJsonIfSound(path), statSync(path, { throwIfNoEntry: false })?.mtimeMs, now, isAlive);
}

/** Pure, for the mod too. `touched` is when the pid file last changed. */
export function statusFrom(
  json: unknown,
  touched: number | undefined,
  now: number,
  lives: typeof isAlive,
): RunStatus | undefined {
  const record = json as RunRecord | undefined;
  if (touched === undefined || now - touched > SHOWN_FOR_MS || typeof record?.pid !== 'number') return undefined;
  const watcher = record.watcher && lives(record.watcher, record.pidSpace) ? record.watcher : undefined;
  if (record.exit !== undefined) return { ...record, watcher, state: 'ended' };
  return {
    ...record,
    state: now - touched < 12 * HEARTBEAT_MS && lives(record.pid, record.pidSpace) ? 'running' : 'died',
  };
}

/** The RUN line, without its label. */
export function describeRun(run: RunStatus): string {
  if (run.state === 'running') return `${run.target} running: ${run.activity}`;
  if (run.watcher) return `${run.target} waits for reviews and merges: ${run.reason}`;
  return run.state === 'ended' ? `${run.target} ended, exit ${run.exit}: ${run.reason}` : `${run.target} died`;
}

/** Touches a file until the timer is cleared. If someone has removed the file, that is no fault of the run. */
export const startHeartbeat = (path: string, everyMs: number) =>
  setInterval(() => quietly(() => utimesSync(path, new Date(), new Date())), everyMs);
