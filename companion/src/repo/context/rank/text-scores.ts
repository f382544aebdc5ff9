// BM25 over each field of every file. This is the only pass that looks at all files.
import { contentCount, type FileRecord, isInFolder, isInName, symbolCount } from '../index/record.ts';
import type { Query } from './query.ts';

export const P = { k1: 1.2, b: 0.6, fk: 3, fs: 2, fp: 3, fn: 6, fb: 0.6, sb: 0.4, sk: 1.2, pb: 0.3, idfPower: 1 };

export interface Match {
  record: FileRecord;
  /** Pairs of a query term's index and its row in the record. */
  hits: number[];
  /** Content, declared names and path together (BM25F). */
  words: number;
  path: number;
  symbols: number;
}

export interface TextScores {
  matches: Match[];
  /** For each query term, its weight times its rarity. */
  worth: number[];
  /** For each query term, how many code files hold it, and how many declare it. */
  holders: number[];
  declarers: number[];
}

export const rarity = (holders: number, among: number) => Math.log(1 + (among - holders + 0.5) / (holders + 0.5));
const saturated = (count: number, k: number) => (count * (k + 1)) / (count + k);

export function scoreText(records: FileRecord[], query: Query): TextScores {
  const terms = query.terms.map(({ term }) => term);
  const [holders, declarers, inPaths] = [terms.map(() => 0), terms.map(() => 0), terms.map(() => 0)];
  const hasSource = records.some((record) => record.kind === 'source');
  const total = { files: 0, content: 1, symbols: 1, path: 1 };
  const matches = records.map((record): Match => {
    const counts = record.kind === 'source' || !hasSource;
    if (counts) {
      total.files++;
      total.content += record.contentLength;
      total.symbols += record.symbolLength;
      total.path += record.pathLength;
    }
    const hits: number[] = [];
    for (let index = 0; index < terms.length; index++) {
      const row = record.rowOf(terms[index] ?? 0);
      if (row < 0) continue;
      hits.push(index, row);
      if (!counts) continue;
      const tally = record.tallyAt(row);
      holders[index] = (holders[index] ?? 0) + 1;
      if (symbolCount(tally) > 0) declarers[index] = (declarers[index] ?? 0) + 1;
      if (isInName(tally) || isInFolder(tally)) inPaths[index] = (inPaths[index] ?? 0) + 1;
    }
    return { record, hits, words: 0, path: 0, symbols: 0 };
  });

  const worthBy = (counts: number[]) =>
    query.terms.map(({ weight }, index) => weight * rarity(counts[index] ?? 0, total.files) ** P.idfPower);
  const [worth, pathWorth, symbolWorth] = [worthBy(holders), worthBy(inPaths), worthBy(declarers)];
  const norm = (length: number, sum: number, b: number) => 1 - b + (b * length * total.files) / sum;
  for (const match of matches) {
    const { record, hits } = match;
    const contentNorm = norm(record.contentLength, total.content, P.b);
    const symbolNorm = norm(record.symbolLength, total.symbols, P.sb);
    const pathNorm = norm(record.pathLength, total.path, P.pb);
    for (let hit = 0; hit < hits.length; hit += 2) {
      const index = hits[hit] ?? 0;
      const tally = record.tallyAt(hits[hit + 1] ?? 0);
      const content = contentCount(tally) / contentNorm;
      const symbols = symbolCount(tally) / symbolNorm;
      const path = isInName(tally) ? P.fn : isInFolder(tally) ? P.fp : 0;
      const termWorth = worth[index] ?? 0;
      match.words += termWorth * saturated(content + P.fs * symbols + path, P.fk);
      if (symbols > 0) match.symbols += (symbolWorth[index] ?? 0) * saturated(symbols, P.sk);
      if (path > 0) match.path += (pathWorth[index] ?? 0) * saturated(1 / pathNorm, 0.5);
    }
  }
  return { matches, worth, holders, declarers };
}

/** The `count` items that score highest, best first. */
export function best<T>(items: T[], count: number, score: (item: T) => number): T[] {
  if (items.length === 0) return [];
  const scores = items.map(score);
  // A native sort finds the cut, and only the few above it go through a comparator.
  const cut = new Float64Array(scores).sort()[Math.max(0, items.length - count)] ?? 0;
  const places: number[] = [];
  for (let place = 0; place < scores.length; place++) if ((scores[place] ?? 0) >= cut) places.push(place);
  places.sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0));
  return places.slice(0, count).map((place) => items[place] as T);
}

/** Scales a score so that the highest among `items` is 1. */
export function relative<T>(items: T[], score: (item: T) => number): (item: T) => number {
  const highest = items.reduce((most, item) => Math.max(most, score(item)), Number.MIN_VALUE);
  return (item) => score(item) / highest;
}

/** Turns scores into chances that add up to 1. */
export function chances(scores: number[]): number[] {
  const highest = Math.max(...scores);
  const odds = scores.map((score) => Math.exp(score - highest));
  const total = odds.reduce((sum, each) => sum + each, 0);
  return odds.map((each) => each / total);
}
