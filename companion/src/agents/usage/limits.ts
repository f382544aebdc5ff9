// A subscription's usage windows, as the statusline and a run's stream report them, and as limits.json keeps them.
import { dataPath } from '../../base/config/data-folder.ts';
import { writeCache } from '../../base/files/cache.ts';
import { asNumber, asRecord } from '../../base/files/json.ts';
import { readJsonIfSound } from '../../base/files/read.ts';

export interface WindowReading {
  /** From 0 to 100. */
  usedPct: number;
  /** Times are epoch milliseconds. */
  resetsAt: number;
  /** When the API gave these numbers. An idle session repeats them long after, and cannot always say. */
  seenAt?: number;
  /** When limits.json took them. */
  savedAt?: number;
}

/** By the API's names: `five_hour`, `seven_day`, and any other pool that it reports. */
export type Limits = Partial<Record<string, WindowReading>>;

export interface WeekPace {
  usedPct: number;
  /** How much of the week has gone. */
  pacePct: number;
  /** Points ahead of pace; negative when under it. */
  ahead: number;
  resetsAt: number;
}

const MINUTE_MS = 60_000;
const WEEK_MS = 7 * 24 * 60 * MINUTE_MS;
const LONGEST_WINDOW_MS = 5 * WEEK_MS;
const TRUSTED_FOR_MS = 6 * 60 * MINUTE_MS;
const RESAVED_AFTER_MS = 10 * MINUTE_MS;

export const limitsPath = () => dataPath('limits.json');

/** From the statusline's `rate_limits`. */
export function limitsFromStatusline(rateLimits: unknown, seenAt?: number): Limits {
  return readWindows(rateLimits, (window) => ({
    usedPct: asNumber(window.used_percentage),
    resetsAt: fromSeconds(window.resets_at),
    seenAt: fromSeconds(window.seen_at) ?? seenAt,
    savedAt: fromSeconds(window.saved_at),
  }));
}

/** From the `rate_limit_info` of a stream's `rate_limit_event`. */
export function limitsFromEvent(info: unknown, now: number): Limits {
  return readWindows(asRecord(info)?.unifiedWindows, (window) => {
    const share = asNumber(window.utilization);
    return { usedPct: share && Math.round(share * 10_000) / 100, resetsAt: fromSeconds(window.resetsAt), seenAt: now };
  });
}

/** The saved readings that can still be acted on: before their reset, and under six hours old. */
export function readLimits(now = Date.now()): Limits {
  return where(
    fromFile(readJsonIfSound(limitsPath()), now),
    ({ seenAt, savedAt }) => now - (seenAt ?? savedAt ?? 0) < TRUSTED_FOR_MS,
  );
}

/** Saves the readings that are newer than those on file. Answers the newest of each window, and whether any was. */
export function saveLimits(incoming: Limits, now = Date.now()): { limits: Limits; changed: boolean } {
  const { limits, toSave } = mergeLimits(readJsonIfSound(limitsPath()), incoming, now);
  if (toSave) writeCache(limitsPath(), toSave);
  return { limits, changed: toSave !== undefined };
}

/** Pure, for the mod too. `file` is what limits.json holds, and `toSave` its new text if any reading was newer. */
export function mergeLimits(file: unknown, incoming: Limits, now: number): { limits: Limits; toSave?: string } {
  const limits = fromFile(file, now);
  let changed = false;
  for (const [name, reading] of Object.entries(incoming)) {
    if (!reading || reading.resetsAt <= now || !supersedes(reading, limits[name])) continue;
    limits[name] = { ...reading, savedAt: now };
    changed = true;
  }
  return { limits, toSave: changed ? JSON.stringify(toFile(limits)) : undefined };
}

export function weekPace({ seven_day: week }: Limits, now = Date.now()): WeekPace | undefined {
  if (!week || week.resetsAt <= now) return undefined;
  const usedPct = Math.round(week.usedPct);
  const pacePct = Math.max(0, Math.round(100 * (1 - (week.resetsAt - now) / WEEK_MS)));
  return { usedPct, pacePct, ahead: usedPct - pacePct, resetsAt: week.resetsAt };
}

/** A model's own weekly pool where the API reports one, else the week. */
export function weeklyBarOf(model: string, limits: Limits): WindowReading | undefined {
  const pool = Object.keys(limits).find((name) => name.startsWith('seven_day_') && name.includes(model.toLowerCase()));
  return limits[pool ?? 'seven_day'];
}

function supersedes(reading: WindowReading, saved: WindowReading | undefined): boolean {
  if (!saved) return true;
  const resetsLater = reading.resetsAt - saved.resetsAt;
  if (Math.abs(resetsLater) > MINUTE_MS) return resetsLater > 0;
  // Within a window use only grows, unless the plan changes: then only the times can tell.
  if (reading.seenAt === undefined) return reading.usedPct > saved.usedPct;
  const seenLater = reading.seenAt - (saved.seenAt ?? saved.savedAt ?? 0);
  if (reading.usedPct > saved.usedPct) return seenLater >= 0 || saved.seenAt === undefined;
  return seenLater > (reading.usedPct < saved.usedPct ? MINUTE_MS : RESAVED_AFTER_MS);
}

function fromFile(json: unknown, now: number): Limits {
  const file = asRecord(json);
  const saved = limitsFromStatusline({ ...asRecord(file?.pools), ...file });
  // A reset that no window could have, from a wrong clock or unit, would shut out every true reading until then.
  return where(saved, ({ resetsAt }) => resetsAt > now && resetsAt < now + LONGEST_WINDOW_MS);
}

function toFile(limits: Limits) {
  const windows = Object.entries(limits).map(([name, reading]) => [
    name,
    reading && {
      used_percentage: reading.usedPct,
      resets_at: reading.resetsAt / 1000,
      seen_at: reading.seenAt && reading.seenAt / 1000,
      saved_at: reading.savedAt && reading.savedAt / 1000,
    },
  ]);
  const { five_hour, seven_day, ...pools } = Object.fromEntries(windows);
  return { five_hour, seven_day, pools };
}

function readWindows(windows: unknown, read: (window: Record<string, unknown>) => Partial<WindowReading>): Limits {
  const limits: Limits = {};
  for (const [name, window] of Object.entries(asRecord(windows) ?? {})) {
    const { usedPct, resetsAt, ...times } = read(asRecord(window) ?? {});
    if (usedPct !== undefined && usedPct >= 0 && resetsAt !== undefined) limits[name] = { usedPct, resetsAt, ...times };
  }
  return limits;
}

function where(limits: Limits, keep: (reading: WindowReading) => boolean): Limits {
  return Object.fromEntries(Object.entries(limits).filter(([, reading]) => reading && keep(reading)));
}

function fromSeconds(value: unknown): number | undefined {
  const seconds = asNumber(value);
  return seconds && Math.round(seconds * 1000);
}
