// `yah benchmark`: a span of time, with what yah's commands, git and Claude Code's transcripts say happened in it.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { plainLine } from '../../../../action/src/map/escape.ts';
import { tokenTotals, transcriptOf } from '../../agents/usage/totals.ts';
import { claudeFolder } from '../../base/config/data-folder.ts';
import { Refusal } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { ifPresent, readJsonIfSound } from '../../base/files/read.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readWorkingState } from '../../base/git/files.ts';
import { withWorkingTree } from '../../proof/verify/tree.ts';
import { readJsonLines } from '../records/log.ts';
import { type CommandEvent, type Counters, telemetryPath } from './telemetry.ts';

const count = z.number();
const counters = z.record(z.string(), count);
const eventSchema = z.object({ command: z.string(), at: count, session: z.optional(z.string()), counters });

export function readEvents(checkout: Checkout): CommandEvent[] {
  return ['events.jsonl.old', 'events.jsonl'].flatMap((name) =>
    readJsonLines(telemetryPath(checkout, name), eventSchema),
  );
}

export function totalsOf(events: CommandEvent[]): Counters {
  const totals: Counters = {};
  for (const { command, counters } of events) {
    for (const [name, count] of Object.entries({ [`${command} runs`]: 1, ...counters }))
      totals[name] = (totals[name] ?? 0) + count;
  }
  return totals;
}

const tokens = { input: count, cacheWrite: count, cacheRead: count, output: count };
/** Read from Claude Code's transcripts or not given at all: it is never worked out from bytes or time. */
const usageSchema = z.union([
  z.object({ kind: z.literal('measured'), ...tokens, requests: count, subagents: count }),
  z.object({ kind: z.literal('unavailable'), reason: z.string() }),
]);
type TokenUsage = z.infer<typeof usageSchema>;

function usageOf(sessions: string[], span: { since: number; until: number }): TokenUsage {
  const unavailable = (reason: string): TokenUsage => ({ kind: 'unavailable', reason });
  if (sessions.length === 0) return unavailable('no command ran inside a Claude Code session');

  const usage = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0, requests: 0, subagents: 0 };
  for (const session of sessions) {
    const transcript = transcriptOf(session);
    // A sum that lacks one session would be a wrong figure.
    if (!transcript) return unavailable(`session ${session} has no transcript in ${claudeFolder()}`);
    const totals = tokenTotals(transcript, span);
    for (const key of Object.keys(usage) as (keyof typeof usage)[]) usage[key] += totals[key];
  }
  if (usage.requests === 0)
    return unavailable('the transcript has no response in this span yet; report again after this turn');
  return { kind: 'measured', ...usage };
}

export const KEPT_RUNS = 20;

const opening = { id: z.string(), label: z.string(), startedAt: z.number(), sessions: z.array(z.string()) };
const openSchema = z.object({ ...opening, tree: z.string() });
const runSchema = z.object({
  ...opening,
  isOpen: z.boolean(),
  durationMs: z.number(),
  counters,
  usage: usageSchema,
});

type OpenMeasurement = z.infer<typeof openSchema>;
export type Measurement = z.infer<typeof runSchema>;

export interface Caller {
  now: number;
  /** The Claude Code session that asks. */
  session?: string;
}

const openFolder = (checkout: Checkout, ...names: string[]) => telemetryPath(checkout, 'open', ...names);
const runFile = (checkout: Checkout, id: string) => telemetryPath(checkout, 'runs', `${id}.json`);

export function findOpenRun(checkout: Checkout): OpenMeasurement | undefined {
  return openSchema.safeParse(readJsonIfSound(openFolder(checkout, 'run.json'))).data;
}

/** Replaces any open run. */
export async function startRun(checkout: Checkout, label: string, { now, session }: Caller): Promise<OpenMeasurement> {
  rmSync(openFolder(checkout), { recursive: true, force: true });
  const objects = openFolder(checkout, 'objects');
  mkdirSync(objects, { recursive: true, mode: 0o700 });
  const tree = await withWorkingTree(checkout, await readWorkingState(checkout), (id) => id, objects);
  const id = new Date(now).toISOString().replace(/[-:Z]/g, '').replace(/[T.]/g, '-');
  const run = { id, label, startedAt: now, sessions: session ? [session] : [], tree };
  writeCache(openFolder(checkout, 'run.json'), run);
  return run;
}

export async function measureRun(
  checkout: Checkout,
  { tree, ...open }: OpenMeasurement,
  { now, session }: Caller,
): Promise<Measurement> {
  const events = readEvents(checkout).filter(({ at }) => at >= open.startedAt);
  const seen = [...open.sessions, ...events.map((event) => event.session), session];
  const sessions = [...new Set(seen)].filter((each) => each !== undefined);
  return {
    ...open,
    sessions,
    isOpen: true,
    durationMs: now - open.startedAt,
    counters: { ...totalsOf(events), ...(await changesSince(checkout, tree)) },
    usage: usageOf(sessions, { since: open.startedAt, until: now }),
  };
}

async function changesSince(checkout: Checkout, start: string) {
  const compare = ['diff-tree', '-r', '-M', '--numstat', start];
  const [state, objects] = [await readWorkingState(checkout), openFolder(checkout, 'objects')];
  const diff = await withWorkingTree(checkout, state, (tree, git) => git([...compare, tree]), objects);
  const rows = diff.split('\n').flatMap((line) => (line ? [line.split('\t')] : []));
  // A binary file has a dash for each count.
  const sum = (column: number) => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
  return { 'files changed': rows.length, 'lines added': sum(0), 'lines deleted': sum(1) };
}

export async function stopRun(checkout: Checkout, moment: Caller): Promise<Measurement> {
  const open = findOpenRun(checkout);
  if (!open) throw new Refusal('No run is open. Open one with: yah benchmark start');
  const run = { ...(await measureRun(checkout, open, moment)), isOpen: false };
  writeCache(runFile(checkout, run.id), run);
  rmSync(openFolder(checkout), { recursive: true, force: true });
  pruneRuns(checkout, KEPT_RUNS);
  return run;
}

/** Newest first. */
export function listRuns(checkout: Checkout): Measurement[] {
  return (ifPresent(() => readdirSync(telemetryPath(checkout, 'runs'))) ?? [])
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => runSchema.safeParse(readJsonIfSound(telemetryPath(checkout, 'runs', name))).data ?? [])
    .sort((a, b) => b.startedAt - a.startedAt);
}

/** By id or label, or else the newest. The turn that stopped a run reaches the transcript later, so usage is read again. */
export function readRun(checkout: Checkout, name?: string): Measurement {
  const run = listRuns(checkout).find(({ id, label }) => name === undefined || id === name || label === name);
  if (!run) throw new Refusal(`There is no ${name ? `run "${name}"` : 'finished run'}. See: yah benchmark list`);
  const usage = usageOf(run.sessions, { since: run.startedAt, until: run.startedAt + run.durationMs });
  const requests = run.usage.kind === 'measured' ? run.usage.requests : 0;
  if (usage.kind !== 'measured' || usage.requests <= requests) return run;
  writeCache(runFile(checkout, run.id), { ...run, usage });
  return { ...run, usage };
}

/** Returns the ids of the runs it removed. */
export function pruneRuns(checkout: Checkout, keep: number): string[] {
  const old = listRuns(checkout)
    .slice(keep)
    .map(({ id }) => id);
  for (const id of old) rmSync(runFile(checkout, id), { force: true });
  return old;
}

const NAME_WIDTH = 28;
const FIGURE_WIDTH = 13;

const row = (name: string, ...cells: (string | number)[]) =>
  `${name.padEnd(NAME_WIDTH)}${cells.map((cell) => String(cell).padStart(FIGURE_WIDTH)).join('')}`;

export const counterLines = (counters: Counters) => Object.entries(counters).map(([name, count]) => row(name, count));

function usageFigures({ usage }: Measurement): Counters {
  if (usage.kind !== 'measured') return {};
  const { input, output, cacheRead, cacheWrite, requests, subagents } = usage;
  return {
    'input tokens': input,
    'output tokens': output,
    'cache read tokens': cacheRead,
    'cache write tokens': cacheWrite,
    'total tokens': input + output + cacheRead + cacheWrite,
    requests,
    subagents,
  };
}

function duration({ durationMs }: Measurement): string {
  const seconds = Math.round(durationMs / 1000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

export function runLine(run: Measurement): string {
  return plainLine([run.id, duration(run), run.label, run.isOpen && '(open)'].filter(Boolean).join('  '));
}

export function renderRun(run: Measurement): string {
  const usage =
    run.usage.kind === 'measured'
      ? ['Claude usage, from the session transcript:', ...counterLines(usageFigures(run))]
      : [`Claude usage: unavailable (${run.usage.reason})`];
  return [runLine(run), '', ...counterLines(run.counters), '', ...usage].join('\n');
}

export function compareRuns(a: Measurement, b: Measurement) {
  const own = (run: Measurement): Counters => ({ seconds: Math.round(run.durationMs / 1000), ...run.counters });
  // A counter that a run lacks is 0, since all its commands were recorded. Token usage that it lacks is unknown.
  const paired = (first: Counters, second: Counters, absent: 0 | null) =>
    Object.keys({ ...first, ...second }).map((name) => {
      const [before, after] = [first[name] ?? absent, second[name] ?? absent];
      return { name, a: before, b: after, change: before === null || after === null ? null : after - before };
    });
  return {
    runs: [a.id, b.id],
    figures: [...paired(own(a), own(b), 0), ...paired(usageFigures(a), usageFigures(b), null)],
  };
}

export function renderComparison({ runs, figures }: ReturnType<typeof compareRuns>): string {
  const signed = (change: number | null) => (change === null ? '' : `${change > 0 ? '+' : ''}${change}`);
  const lines = figures.map(({ name, a, b, change }) =>
    row(name, a ?? 'unavailable', b ?? 'unavailable', signed(change)).trimEnd(),
  );
  const hasUsage = figures.some(({ name }) => name === 'total tokens');
  return [
    `a: ${runs[0]}`,
    `b: ${runs[1]}`,
    row('', 'a', 'b', 'change'),
    ...lines,
    ...(hasUsage ? [] : ['Claude usage: unavailable for both']),
  ].join('\n');
}
