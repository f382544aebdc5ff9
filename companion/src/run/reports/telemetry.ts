// The telemetry module's record: one line of JSON for each command. It never leaves the working tree's git folder.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { quietly } from '../../base/errors.ts';
import { statIfPresent } from '../../base/files/read.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { appendJsonLine } from '../records/log.ts';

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
    if ((statIfPresent(log)?.size ?? 0) > MOST_BYTES) renameSync(log, `${log}.old`);
    appendJsonLine(log, event);
  });
}
