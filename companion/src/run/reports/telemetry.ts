// The telemetry module's record: one line of JSON for each command. It never leaves the working tree's git folder.
import { appendFileSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { quietly } from '../../base/errors.ts';
import { asNumber, asRecord, asText, parseJson } from '../../base/files/json.ts';
import { readIfPresent, statIfPresent } from '../../base/files/read.ts';
import type { Checkout } from '../../base/git/checkout.ts';

/** A full log is set aside, and the one before it dropped. */
const MOST_BYTES = 2_000_000;

export type Counters = Record<string, number>;

export interface CommandEvent {
  command: string;
  /** Epoch milliseconds. */
  at: number;
  /** The Claude Code session that ran it. */
  session?: string;
  counters: Counters;
}

export const telemetryPath = ({ gitDir }: Checkout, ...names: string[]) => join(gitDir, 'yah', 'telemetry', ...names);

export function recordEvent(checkout: Checkout, event: CommandEvent): void {
  const log = telemetryPath(checkout, 'events.jsonl');
  // Measuring a command never fails it.
  quietly(() => {
    mkdirSync(telemetryPath(checkout), { recursive: true, mode: 0o700 });
    if ((statIfPresent(log)?.size ?? 0) > MOST_BYTES) renameSync(log, `${log}.old`);
    appendFileSync(log, `${JSON.stringify(event)}\n`, { mode: 0o600 });
  });
}

export function readEvents(checkout: Checkout): CommandEvent[] {
  const log = telemetryPath(checkout, 'events.jsonl');
  const lines = [`${log}.old`, log].flatMap((path) => readIfPresent(path)?.split('\n') ?? []);
  return lines.flatMap((line) => {
    const entry = asRecord(parseJson(line));
    const [command, at] = [asText(entry?.command), asNumber(entry?.at)];
    if (!command || at === undefined) return [];
    const counters = Object.entries(asRecord(entry?.counters) ?? {}).map(([name, count]) => [
      name,
      asNumber(count) ?? 0,
    ]);
    return { command, at, session: asText(entry?.session), counters: Object.fromEntries(counters) };
  });
}

export function totalsOf(events: CommandEvent[]): Counters {
  const totals: Counters = {};
  for (const { command, counters } of events) {
    for (const [name, count] of Object.entries({ [`${command} runs`]: 1, ...counters }))
      totals[name] = (totals[name] ?? 0) + count;
  }
  return totals;
}
