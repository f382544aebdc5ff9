import type { Checkout } from '../../git/checkout.ts';
import { Refusal } from '../../refusal.ts';
import type { Area } from '../areas.ts';
import { cachePath } from '../cache.ts';
import { listFiles } from '../files.ts';
import { isInside, within } from '../paths.ts';
import { readSettings } from '../settings.ts';
import { type Explore, exploreFor } from './explore.ts';
import { areasOfFiles, instructionsFor, rulesFor } from './guidance.ts';
import { loadFileIndex } from './index/file-index.ts';
import { loadHistory } from './index/load-history.ts';
import type { Kind } from './index/record.ts';
import { chooseRanges, type Reading } from './ranges.ts';
import { parseTask } from './rank/query.ts';
import { rank } from './rank/rank.ts';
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
}

export interface ContextFile extends Reading {
  path: string;
  kind: Kind;
  why: string;
}

export interface Context {
  /** Best first, and tests last. */
  files: ContextFile[];
  areas: Area[];
  rules: string[];
  instructions: string[];
  explore: Explore;
  budget: { maxFiles: number; maxBytes: number; bytes: number; candidates: number; batch: number; batches: number };
}

/** The files that a task needs, as they are on disk now. */
export async function contextFor(checkout: Checkout, request: ContextRequest): Promise<Context> {
  const { task, paths = [], batch = 1 } = request;
  const [listed, history, settings] = await Promise.all([
    listFiles(checkout),
    loadHistory(checkout),
    readSettings(checkout),
  ]);
  const { records } = await loadFileIndex(checkout.root, listed, cachePath(checkout, 'files.bin'));
  const maxFiles = request.maxFiles ?? settings.context.maxFiles ?? DEFAULT_BUDGET.maxFiles;
  const maxBytes = request.maxBytes ?? settings.context.maxBytes ?? DEFAULT_BUDGET.maxBytes;
  const planned = (request.planned ?? []).map((path) => within('.', path));
  const known = new Set(listed.map(({ path }) => path));

  const query = parseTask([task, ...planned.filter((path) => !known.has(path))].join('\n'));
  const inScope = paths.length > 0 ? (path: string) => paths.some((each) => isInside(path, each)) : undefined;
  const ranking = rank(records, history, query, { planned, inScope, wanted: maxFiles });
  const batches = batchesOf(ranking, task, maxFiles, paths.length > 0);
  if (batch > Math.max(1, batches.length))
    throw new Refusal(`There is no batch ${batch}: the last is ${batches.length}.`);
  const chosen = batches[batch - 1] ?? [];
  const readings = chooseRanges(chosen, ranking.evidence.text.worth, maxBytes);
  const files = chosen.map((choice, index) => ({
    path: choice.match.record.path,
    kind: choice.match.record.kind,
    why: whyOf(choice, ranking.evidence, planned),
    ...(readings[index] as Reading),
  }));
  const likely = chosen
    .filter(({ chance }, index) => index === 0 || chance >= LIKELY)
    .map(({ match }) => match.record.path);
  const areas = areasOfFiles(likely, settings);
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
  return {
    files,
    areas,
    rules: rulesFor(areas),
    instructions: instructionsFor(likely, (path) => known.has(path)),
    explore: exploreFor(task, ranking, chosen),
    budget: { maxFiles, maxBytes, bytes, candidates: batches.flat().length, batch, batches: batches.length },
  };
}
