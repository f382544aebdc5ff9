// The logs of a plan's runs, sorted by phase. Each file is read once, and then only what has been added to it.
import { closeSync, openSync, readSync } from 'node:fs';
import { basename } from 'node:path';
import { dataPath } from '../../base/config/data-folder.ts';
import { asNumber, asRecord, asText, parseJson } from '../../base/files/json.ts';
import { lstatIfPresent } from '../../base/files/read.ts';
import { type TraceEntry, tracePath } from '../../run/records/log.ts';

/** Of a file that has grown by more than this, only the end is read. */
const MOST_BYTES = 32 * 1024 * 1024;
const NEWLINE = 0x0a;

export class RunLogs {
  /** By label. The empty label has every entry. */
  private readonly entries = new Map<string, TraceEntry[]>([['', []]]);
  private readonly files = new Map<string, { path: string; offset: number }>();
  private readonly firstLabel?: RegExp;

  constructor(labels: string[]) {
    const anyLabel = labels.map((label) => label.replace(/\W/g, '\\$&')).join('|');
    // Not inside a path or a longer word.
    if (anyLabel) this.firstLabel = RegExp(`^.*?(?<![\\w./-])(${anyLabel})(?![./-]*\\w)`);
    for (const label of labels) this.entries.set(label, []);
  }

  of(label: string): TraceEntry[] {
    return this.entries.get(label) ?? [];
  }

  catchUp(logs: string[]): void {
    for (const log of logs) {
      const file = this.files.get(log) ?? fileOf(log);
      if (!file) continue;
      this.files.set(log, file);
      const parse = file.path.endsWith('.log') ? fromLogLine : fromTraceLine;
      for (const line of newLines(file)) this.add(parse(line));
    }
  }

  /** An entry belongs to the first phase that its first line names. */
  private add(entry: TraceEntry | undefined): void {
    if (!entry) return;
    this.of('').push(entry);
    const label = this.firstLabel?.exec(entry.text)?.[1];
    if (label) this.of(label).push(entry);
  }
}

/** Only a file in the folder of runs, whatever the records say. An older run has no trace, or has had it pruned. */
function fileOf(log: string) {
  const own = dataPath('runs', basename(log));
  // A run starts its trace first, so a log that is there before the trace is looked for has none.
  const hasLog = lstatIfPresent(own);
  if (lstatIfPresent(tracePath(own))) return { path: tracePath(own), offset: 0 };
  return hasLog && { path: own, offset: 0 };
}

/** The whole lines that have been added. Moves `offset` past them. */
function newLines(file: { path: string; offset: number }): string[] {
  const stats = lstatIfPresent(file.path);
  if (!stats?.isFile() || stats.size <= file.offset) return [];
  const start = Math.max(file.offset, stats.size - MOST_BYTES);
  const bytes = Buffer.alloc(stats.size - start);
  const descriptor = openSync(file.path, 'r');
  try {
    readSync(descriptor, bytes, 0, bytes.length, start);
  } finally {
    closeSync(descriptor);
  }
  const from = start > file.offset ? bytes.indexOf(NEWLINE) + 1 : 0;
  const to = bytes.lastIndexOf(NEWLINE) + 1;
  file.offset = start + to;
  return bytes.toString('utf8', from, to).split('\n');
}

const fromLogLine = (line: string) => (line ? { text: line.replace(/^\[yah\] /, '') } : undefined);

function fromTraceLine(line: string): TraceEntry | undefined {
  const entry = line ? asRecord(parseJson(line)) : undefined;
  const text = asText(entry?.text);
  return text === undefined ? undefined : { at: asNumber(entry?.at), text, isDetail: entry?.isDetail === true };
}
