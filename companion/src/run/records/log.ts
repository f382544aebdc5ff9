// The files that runs append to: a run's summary log, each session's raw stream, and records of one JSON object a line.
import { appendFileSync, chmodSync, closeSync, existsSync, mkdirSync, openSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { dataPath } from '../../base/config/data-folder.ts';
import { quietly } from '../../base/errors.ts';
import { parseJson } from '../../base/files/json.ts';
import { readIfPresent } from '../../base/files/read.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { timeForName } from '../../base/text/time.ts';

const RUNS_KEPT_WHOLE = 20;
const LOG_KEPT_MS = 31 * 24 * 3_600_000;
const RUN_FILE = /^(.*-(\d{8}-\d{6}))[-.]/;

/** The path, less its ending, that a new run's files share. */
export function newRunStem({ mainRoot }: Pick<Checkout, 'mainRoot'>, now = Date.now()): string {
  mkdirSync(dataPath('runs'), { recursive: true, mode: 0o700 });
  // The folder may be older than yah's rule that it is private.
  chmodSync(dataPath(), 0o700);
  const stem = dataPath('runs', `${basename(mainRoot)}-${timeForName(now)}`);
  return existsSync(`${stem}.log`) || existsSync(`${stem}.out`) ? newRunStem({ mainRoot }, now + 1000) : stem;
}

export function appendLine(path: string, line: string): void {
  appendFileSync(path, `${line}\n`, { mode: 0o600 });
}

/** One thing that a run said or showed. */
export interface TraceEntry {
  at?: number;
  text: string;
  isDetail?: boolean;
}

/** Beside a run's log: all that its screen showed, as one JSON entry a line, for `yah board --live`. */
export const tracePath = (log: string) => log.replace(/\.log$/, '.trace');

export function appendToTrace(log: string, entry: TraceEntry): void {
  quietly(() => appendLine(tracePath(log), JSON.stringify(entry)));
}

/** It starts on a new line, in case a full disk tore the last one. */
export function appendJsonLine(path: string, value: object): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  appendLine(path, `\n${JSON.stringify(value)}`);
}

/** Each line's value, or undefined for one that was torn. With `containing`, only the lines that hold that text. */
export function parseJsonLines(path: string, containing = ''): unknown[] {
  const needle = JSON.stringify(containing).slice(1, -1);
  const lines = (readIfPresent(path) ?? '').split('\n').filter((line) => line !== '' && line.includes(needle));
  return lines.map((line) => parseJson(line));
}

/** The lines that fit the schema. */
export function readJsonLines<T>(path: string, schema: { safeParse(value: unknown): { data?: T } }) {
  return parseJsonLines(path).flatMap((value) => schema.safeParse(value).data ?? []);
}

/** Gives `work` a function that appends lines to a file, for streams too long to reopen it each time. */
export async function withLineWriter<T>(path: string, work: (write: (line: string) => void) => Promise<T>): Promise<T> {
  const file = openSync(path, 'a', 0o600);
  try {
    return await work((line) => appendFileSync(file, `${line}\n`));
  } finally {
    closeSync(file);
  }
}

/** Keeps the newest runs whole, and of older ones only the log, for a month. */
export function pruneRuns(now = Date.now()): void {
  const files = readdirSync(dataPath('runs')).flatMap((name) => {
    const [, run, stamp] = name.match(RUN_FILE) ?? [];
    return run && stamp && !name.endsWith('.pid') ? [{ name, run, stamp }] : [];
  });
  const newestFirst = files.toSorted((a, b) => (a.stamp < b.stamp ? 1 : -1)).map((file) => file.run);
  const whole = new Set([...new Set(newestFirst)].slice(0, RUNS_KEPT_WHOLE));
  const oldestKept = timeForName(now - LOG_KEPT_MS);
  for (const { name, run, stamp } of files) {
    const kept = whole.has(run) || (name === `${run}.log` && stamp >= oldestKept);
    if (!kept) rmSync(dataPath('runs', name), { force: true });
  }
}
