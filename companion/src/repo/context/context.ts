import { Refusal } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { listFiles } from '../../base/git/files.ts';
import type { Area } from '../areas.ts';
import { resolveModules, type Switches } from '../modules/modules.ts';
import { isInside, within } from '../paths.ts';
import { readSettings } from '../settings.ts';
import { readEntries, type WikiEntry } from '../wiki/wiki.ts';
import { breadthOf } from './breadth.ts';
import { type Explore, exploreFor } from './explore.ts';
import { areasOfFiles, documentsFor, instructionsFor, moduleAdvice, packageFolders, rulesFor } from './guidance.ts';
import { indexCache, loadFileIndex } from './index/file-index.ts';
import { loadHistory } from './index/load-history.ts';
import type { FileKind, FileRecord } from './index/record.ts';
import type { TaskPart } from './phases.ts';
import { chooseRanges, type LinesToRead } from './ranges.ts';
import { parseTask } from './rank/query.ts';
import { type Ranking, rank } from './rank/rank.ts';
import { compareWith, type Reference } from './reference.ts';
import { batchesOf } from './slots.ts';
import { whyOf } from './why.ts';

const DEFAULT_BUDGET = { maxFiles: 12, maxBytes: 32_000 };
const MOST_FILES = 200;
/** Areas and instructions come from the likeliest files, since the last few are often wrong. */
const LIKELY = 0.1;

export interface ContextRequest {
  task: string;
  /** Files that the work is known to touch. They come first, and few others are added. The names of new ones count as words of the task. */
  planned?: string[];
  /** Files and folders to keep within, from the top of the checkout. */
  paths?: string[];
  /** Keeps to one phase of a broad task. Phases and batches are counted from 1. */
  phase?: number;
  batch?: number;
  maxFiles?: number;
  maxBytes?: number;
  /** The folder of another repository to compare with. */
  reference?: string;
  /** Default: as the policy and `YAH_MODULES` have them. */
  switches?: Switches;
}

export interface ContextFile extends LinesToRead {
  path: string;
  kind: FileKind;
  why: string;
}

export interface Context {
  /** Best first, and tests last. */
  files: ContextFile[];
  /** The files of later batches. */
  deferred: string[];
  packages: string[];
  areas: Area[];
  /** Names for `yah guide`. */
  rules: string[];
  /** The AGENTS.md and CLAUDE.md files that apply. */
  instructions: string[];
  /** What to run or load for the optional modules that are on. */
  modules: string[];
  documents: WikiEntry[];
  explore: Explore;
  /** Only for a broad task. */
  phases: TaskPart[];
  reference?: Reference;
  budget: { maxFiles: number; maxBytes: number; bytes: number; batch: number; batches: number };
  notes: string[];
}

/** The files that a task needs, as they are on disk now. */
export async function contextFor(checkout: Checkout, request: ContextRequest): Promise<Context> {
  const { task, batch = 1 } = request;
  const settings = await readSettings(checkout);
  const switches = request.switches ?? resolveModules(settings.modules, process.env.YAH_MODULES);
  const maxFiles = Math.min(request.maxFiles ?? settings.context.maxFiles ?? DEFAULT_BUDGET.maxFiles, MOST_FILES);
  const maxBytes = request.maxBytes ?? settings.context.maxBytes ?? DEFAULT_BUDGET.maxBytes;
  const cache = switches.intelligence.isOn ? indexCache(checkout) : undefined;
  // History goes first, so that git reads it while the files are indexed.
  const [history, { records, uncommitted }] = await Promise.all([
    loadHistory(checkout),
    loadFileIndex(checkout.root, () => listFiles(checkout, { blocking: true }), cache),
  ]);

  const all = records.map(({ path }) => path);
  const known = new Set(all);
  const planned = (request.planned ?? []).map((path) => within('.', path));
  const query = parseTask([task, ...planned.filter((path) => !known.has(path))].join('\n'));
  const rankWithin = (paths: string[]) =>
    rank(records, history, query, { planned, inScope: scopeOf(paths, all), wanted: 2 * maxFiles });
  const given = request.paths ?? [];
  const whole = rankWithin(given);
  // Whoever gives paths has already split the work.
  const phases = given.length === 0 ? await splitIntoPhases(checkout, task, records, whole) : [];
  const phase = request.phase === undefined ? undefined : nth(phases, request.phase, 'phase');
  const ranking = phase ? rankWithin(phase.paths) : whole;
  const batches = batchesOf(ranking, task, maxFiles, given.length > 0);
  const chosen = batch === 1 ? (batches[0] ?? []) : nth(batches, batch, 'batch');

  const { readings, expectedShare } = chooseRanges(chosen, ranking.evidence, maxBytes);
  const files = chosen.map((choice, index) => {
    const { path, kind } = choice.match.record;
    return { path, kind, why: whyOf(choice, ranking), ...(readings[index] as LinesToRead) };
  });
  const likely = files
    .filter(({ kind }, index) => index === 0 || (kind !== 'test' && (chosen[index]?.chance ?? 0) >= LIKELY))
    .map(({ path }) => path);
  const areas = areasOfFiles(likely, settings);
  const own = { chosen: chosen.map(({ match }) => match.record), all: records };
  const reference = request.reference ? await compareWith(checkout, request.reference, query, own) : undefined;
  const notes = settings.problem ? [settings.problem] : [];
  if (request.reference && !reference) notes.push(`the reference ${request.reference} is not in a git repository`);
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0);

  return {
    files,
    deferred: batches.slice(batch).flatMap((later) => later.map(({ match }) => match.record.path)),
    packages: packageFolders(likely, records),
    areas,
    rules: rulesFor(areas, task, [...likely, ...planned, ...uncommitted]),
    instructions: instructionsFor(likely, (path) => known.has(path)),
    modules: await moduleAdvice(checkout, settings, switches, areas),
    documents: switches.knowledge.isOn ? readEntries(checkout.root, documentsFor(ranking, chosen), all, history) : [],
    explore: exploreFor(task, ranking, chosen, expectedShare),
    phases,
    reference,
    budget: { maxFiles, maxBytes, bytes, batch, batches: batches.length },
    notes,
  };
}

function nth<T>(items: T[], number: number, noun: string): T {
  const item = items[number - 1];
  if (item === undefined) throw new Refusal(`There is no ${noun} ${number}: this task has ${items.length || 'none'}.`);
  return item;
}

function scopeOf(paths: string[], all: string[]): ((path: string) => boolean) | undefined {
  const empty = paths.find((each) => !all.some((path) => isInside(path, each)));
  if (empty) throw new Refusal(`${empty} holds no file that git sees. Check its spelling, and that it is not ignored.`);
  return paths.length > 0 ? (path) => paths.some((each) => isInside(path, each)) : undefined;
}

async function splitIntoPhases(
  checkout: Checkout,
  task: string,
  records: FileRecord[],
  ranking: Ranking,
): Promise<TaskPart[]> {
  const breadth = breadthOf(task);
  if (breadth === 'narrow') return [];
  const [{ loadMap }, { phasesOf }] = await Promise.all([import('../map/load.ts'), import('./phases.ts')]);
  const sources = records.filter(({ kind }) => kind === 'source').map(({ path }) => path);
  const matching = ranking.sources.map(({ match }) => match.record.path);
  return phasesOf(await loadMap(checkout), sources, breadth === 'part' && matching.length > 0 ? matching : sources);
}
