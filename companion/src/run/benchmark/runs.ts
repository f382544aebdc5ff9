// A run is a span of time, with what yah's commands, git and the transcripts say happened in it.
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { Refusal } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readWorkingState } from '../../base/git/files.ts';
import { withWorkingTree } from '../../proof/verify/tree.ts';
import { readEvents, telemetryPath, totalsOf } from './events.ts';
import { usageOf, usageSchema } from './usage.ts';

export const KEPT_RUNS = 20;

const opening = { id: z.string(), label: z.string(), startedAt: z.number(), sessions: z.array(z.string()) };
const openSchema = z.object({ ...opening, tree: z.string() });
const runSchema = z.object({
  ...opening,
  isOpen: z.boolean(),
  durationMs: z.number(),
  counters: z.record(z.string(), z.number()),
  usage: usageSchema,
});

type OpenRun = z.infer<typeof openSchema>;
export type Run = z.infer<typeof runSchema>;

export interface Moment {
  now: number;
  /** The Claude Code session that asks. */
  session?: string;
}

const openFolder = (checkout: Checkout, ...names: string[]) => telemetryPath(checkout, 'open', ...names);
const runFile = (checkout: Checkout, id: string) => telemetryPath(checkout, 'runs', `${id}.json`);

export function findOpenRun(checkout: Checkout): OpenRun | undefined {
  return openSchema.safeParse(readJsonIfSound(openFolder(checkout, 'run.json'))).data;
}

/** Replaces any open run. */
export async function startRun(checkout: Checkout, label: string, { now, session }: Moment): Promise<OpenRun> {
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
  { tree, ...open }: OpenRun,
  { now, session }: Moment,
): Promise<Run> {
  const events = readEvents(checkout).filter(({ at }) => at >= open.startedAt);
  const sessions = [
    ...new Set([...open.sessions, ...events.flatMap((event) => event.session ?? []), ...(session ? [session] : [])]),
  ];
  return {
    ...open,
    sessions,
    isOpen: true,
    durationMs: now - open.startedAt,
    counters: { ...totalsOf(events), ...(await changesSince(checkout, tree)) },
    usage: await usageOf(sessions, { since: open.startedAt, until: now }),
  };
}

async function changesSince(checkout: Checkout, start: string) {
  const diff = await withWorkingTree(
    checkout,
    await readWorkingState(checkout),
    (tree, git) => git(['diff-tree', '-r', '-M', '--numstat', start, tree]),
    openFolder(checkout, 'objects'),
  );
  const rows = diff
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\t'));
  // A binary file has a dash for each count.
  const sum = (column: number) => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
  return { 'files changed': rows.length, 'lines added': sum(0), 'lines deleted': sum(1) };
}

export async function stopRun(checkout: Checkout, moment: Moment): Promise<Run> {
  const open = findOpenRun(checkout);
  if (!open) throw new Refusal('No run is open. Open one with: yah benchmark start');
  const run = { ...(await measureRun(checkout, open, moment)), isOpen: false };
  writeCache(runFile(checkout, run.id), run);
  rmSync(openFolder(checkout), { recursive: true, force: true });
  pruneRuns(checkout, KEPT_RUNS);
  return run;
}

/** Newest first. */
export function listRuns(checkout: Checkout): Run[] {
  const folder = telemetryPath(checkout, 'runs');
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => runSchema.safeParse(readJsonIfSound(telemetryPath(checkout, 'runs', name))).data ?? [])
    .sort((a, b) => b.startedAt - a.startedAt);
}

/** By id or label, or else the newest. The turn that stopped a run reaches the transcript later, so usage is read again. */
export async function readRun(checkout: Checkout, name?: string): Promise<Run> {
  const run = listRuns(checkout).find(({ id, label }) => name === undefined || id === name || label === name);
  if (!run) throw new Refusal(`There is no ${name ? `run "${name}"` : 'finished run'}. See: yah benchmark list`);
  const usage = await usageOf(run.sessions, { since: run.startedAt, until: run.startedAt + run.durationMs });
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
