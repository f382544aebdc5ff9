import type { Checkout } from '../../git/checkout.ts';
import { Refusal } from '../../refusal.ts';
import type { Area } from '../areas.ts';
import { listFiles } from '../files.ts';
import { isManifest } from '../map/manifest-names.ts';
import { resolveModules, type Switches } from '../modules/modules.ts';
import { isInside, within } from '../paths.ts';
import { readSettings } from '../settings.ts';
import { readEntries, type WikiEntry } from '../wiki/wiki.ts';
import { type Explore, exploreFor, isBroad } from './explore.ts';
import { areasOfFiles, documentsFor, instructionsFor, moduleAdvice, packageFolders, rulesFor } from './guidance.ts';
import { indexCache, loadFileIndex } from './index/file-index.ts';
import { loadHistory } from './index/load-history.ts';
import type { FileRecord, Kind } from './index/record.ts';
import type { Phase } from './phases.ts';
import { chooseRanges, type Reading } from './ranges.ts';
import { parseTask } from './rank/query.ts';
import { type Ranking, rank } from './rank/rank.ts';
import { compareWith, type Reference } from './reference.ts';
import { batchesOf } from './slots.ts';
import { whyOf } from './why.ts';

const DEFAULT_BUDGET = { maxFiles: 12, maxBytes: 48_000 };
/** Areas and instructions come from the likeliest files, since the last few are often wrong. */
const LIKELY = 0.1;

export interface ContextRequest {
  task: string;
  /** Files that the work is known to touch. They come first; those that do not exist yet lend their words. */
  planned?: string[];
  /** Files and folders to keep within, from the top of the checkout. */
  paths?: string[];
  /** Counted from 1. */
  batch?: number;
  maxFiles?: number;
  maxBytes?: number;
  /** The folder of another repository to compare with. */
  reference?: string;
  /** Default: as the policy and `YAH_MODULES` have them. */
  switches?: Switches;
}

export interface ContextFile extends Reading {
  path: string;
  kind: Kind;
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
  phases: Phase[];
  reference?: Reference;
  budget: { maxFiles: number; maxBytes: number; bytes: number; batch: number; batches: number };
  notes: string[];
}

/** The files that a task needs, as they are on disk now. */
export async function contextFor(checkout: Checkout, request: ContextRequest): Promise<Context> {
  const { task, paths = [], batch = 1 } = request;
  const settings = await readSettings(checkout);
  const switches = request.switches ?? resolveModules(settings.modules, process.env.YAH_MODULES);
  const maxFiles = request.maxFiles ?? settings.context.maxFiles ?? DEFAULT_BUDGET.maxFiles;
  const maxBytes = request.maxBytes ?? settings.context.maxBytes ?? DEFAULT_BUDGET.maxBytes;
  const cache = switches.intelligence.isOn ? indexCache(checkout) : undefined;
  const [{ records }, history] = await Promise.all([
    listFiles(checkout).then((listed) => loadFileIndex(checkout.root, listed, cache)),
    loadHistory(checkout),
  ]);

  const all = records.map(({ path }) => path);
  const known = new Set(all);
  const planned = (request.planned ?? []).map((path) => within('.', path));
  const query = parseTask([task, ...planned.filter((path) => !known.has(path))].join('\n'));
  const inScope = scopeOf(paths, all);
  const ranking = rank(records, history, query, { planned, inScope, wanted: 2 * maxFiles });
  const batches = batchesOf(ranking, task, maxFiles, paths.length > 0);
  const chosen = batches[batch - 1] ?? [];
  if (batch > 1 && chosen.length === 0)
    throw new Refusal(`There is no batch ${batch}: the last is ${Math.max(1, batches.length)}.`);

  const readings = chooseRanges(chosen, ranking.evidence.text.worth, maxBytes);
  const files = chosen.map((choice, index) => {
    const { path, kind } = choice.match.record;
    return { path, kind, why: whyOf(choice, ranking.evidence, planned), ...(readings[index] as Reading) };
  });
  const likely = files
    .filter(({ kind }, index) => index === 0 || (kind !== 'test' && (chosen[index]?.chance ?? 0) >= LIKELY))
    .map(({ path }) => path);
  const areas = areasOfFiles(likely, settings);
  const reference =
    request.reference === undefined
      ? undefined
      : await compareWith(
          checkout,
          request.reference,
          query,
          chosen.map(({ match }) => match.record),
          records,
        );
  const isReferenceMissing = request.reference !== undefined && !reference;

  return {
    files,
    deferred: batches.slice(batch).flatMap((later) => later.map(({ match }) => match.record.path)),
    packages: packageFolders(likely, all.filter(isManifest)),
    areas,
    rules: rulesFor(areas),
    instructions: instructionsFor(likely, (path) => known.has(path)),
    modules: await moduleAdvice(checkout, settings, switches, areas),
    documents: switches.knowledge.isOn ? readEntries(checkout.root, documentsFor(ranking, chosen), all, history) : [],
    explore: exploreFor(task, ranking, chosen),
    // Whoever gives paths has already split the work.
    phases: isBroad(task) && !inScope ? await splitIntoPhases(checkout, records, ranking) : [],
    reference,
    budget: {
      maxFiles,
      maxBytes,
      bytes: files.reduce((sum, { bytes }) => sum + bytes, 0),
      batch,
      batches: batches.length,
    },
    notes: [
      settings.problem ?? [],
      isReferenceMissing ? `the reference ${request.reference} is not in a git repository` : [],
    ].flat(),
  };
}

function scopeOf(paths: string[], all: string[]): ((path: string) => boolean) | undefined {
  const empty = paths.find((each) => !all.some((path) => isInside(path, each)));
  if (empty) throw new Refusal(`${empty} holds no file that git sees. Check its spelling, and that it is not ignored.`);
  return paths.length > 0 ? (path) => paths.some((each) => isInside(path, each)) : undefined;
}

async function splitIntoPhases(checkout: Checkout, records: FileRecord[], { sources }: Ranking): Promise<Phase[]> {
  const [{ loadMap }, { phasesOf }] = await Promise.all([import('../map/load.ts'), import('./phases.ts')]);
  const all = records.filter(({ kind }) => kind === 'source').map(({ path }) => path);
  return phasesOf(
    await loadMap(checkout),
    all,
    sources.map(({ match }) => match.record.path),
  );
}
