// BM25 over the fields of every file. This is the only pass that looks at all of them.
import { contentCount, type FileRecord, isInName, isInPath, symbolCount } from '../index/record.ts';
import type { Query } from './query.ts';
import { rarity } from './scales.ts';

/** What one occurrence is worth in each field, against one in the content. */
const IN_SYMBOL = 3;
const IN_FOLDER = 4;
const IN_NAME = 10;
/** BM25's k1: how soon more of the same term stops counting. */
const SATURATION = { words: 6, pairs: 1, symbols: 1.2 };
/** BM25's b: how much a long field is discounted. */
const LENGTH_DISCOUNT = { content: 0.6, symbols: 0.4, path: 0.1 };
/** The share of the best term's worth from which a term helps to tell one section from another. */
const TELLING = 0.15;

export interface FileMatch {
  record: FileRecord;
  /** Pairs of a query term's index and its row in the record. */
  hits: number[];
  /** Content, declared names and path together (BM25F). */
  words: number;
  /** The parts of `words` that come from the task's first line, and from its pairs of adjacent words. */
  firstLine: number;
  pairs: number;
  path: number;
  symbols: number;
}

export interface TextScores {
  matches: FileMatch[];
  /** For each query term, its weight times its rarity. */
  worth: number[];
  /** The same, but 0 for the terms that are worth least. They are in most sections, and take most of the time. */
  tellingWorth: number[];
  /** For each query term, how many source files hold it, and how many declare it. */
  holders: Int32Array;
  declarers: Int32Array;
}

/** A file that is not `isWanted` matches nothing. */
export function scoreText(records: FileRecord[], query: Query, isWanted: (record: FileRecord) => boolean): TextScores {
  const terms = query.terms.map(({ term }) => term);
  const matches = records.map(
    (record): FileMatch => ({
      record,
      hits: isWanted(record) ? record.hitsOf(terms) : [],
      words: 0,
      firstLine: 0,
      pairs: 0,
      path: 0,
      symbols: 0,
    }),
  );
  // Rarity is measured on source, where a word of the prose around it may be rare and telling.
  const sources = matches.filter(({ record }) => record.kind === 'source');
  const { files, content, symbols, path, holders, declarers, inPaths } = census(
    sources.length > 0 ? sources : matches,
    terms.length,
  );
  const worthBy = (counts: Int32Array) =>
    query.terms.map(({ weight }, index) => weight * rarity(counts[index] ?? 0, files));
  const [worth, pathWorth, symbolWorth] = [worthBy(holders), worthBy(inPaths), worthBy(declarers)];

  for (const match of matches) {
    const { record, hits } = match;
    if (hits.length === 0) continue;
    const contentNorm = 1 + LENGTH_DISCOUNT.content * ((record.contentLength * files) / content - 1);
    const symbolNorm = 1 + LENGTH_DISCOUNT.symbols * ((record.symbolLength * files) / symbols - 1);
    const pathNorm = 1 + LENGTH_DISCOUNT.path * ((record.pathLength * files) / path - 1);
    for (let hit = 0; hit < hits.length; hit += 2) {
      const index = hits[hit] ?? 0;
      const tally = record.tallyAt(hits[hit + 1] ?? 0);
      const declared = symbolCount(tally) / symbolNorm;
      const inPath = isInPath(tally) ? (isInName(tally) ? IN_NAME : IN_FOLDER) : 0;
      const count = contentCount(tally) / contentNorm + IN_SYMBOL * declared + inPath;
      const weighted = (worth[index] ?? 0) * count;
      const score = weighted / (count + SATURATION.words);
      match.words += score;
      if (query.terms[index]?.isInFirstLine) match.firstLine += score;
      if (query.terms[index]?.shape === 'pair') match.pairs += weighted / (count + SATURATION.pairs);
      if (declared > 0) match.symbols += ((symbolWorth[index] ?? 0) * declared) / (declared + SATURATION.symbols);
      if (inPath > 0) match.path += (pathWorth[index] ?? 0) / pathNorm;
    }
  }
  const least = TELLING * Math.max(...worth.filter((_, index) => holders[index]));
  const tellingWorth = worth.map((each) => (each < least ? 0 : each));
  return { matches, worth, tellingWorth, holders, declarers };
}

/** The total length of each field, and for each term how many files have it where. */
function census(matches: FileMatch[], terms: number) {
  const [holders, declarers, inPaths] = [new Int32Array(terms), new Int32Array(terms), new Int32Array(terms)];
  const total = { files: matches.length, content: 1, symbols: 1, path: 1, holders, declarers, inPaths };
  for (const { record, hits } of matches) {
    total.content += record.contentLength;
    total.symbols += record.symbolLength;
    total.path += record.pathLength;
    for (let hit = 0; hit < hits.length; hit += 2) {
      const index = hits[hit] ?? 0;
      const tally = record.tallyAt(hits[hit + 1] ?? 0);
      holders[index] = (holders[index] ?? 0) + 1;
      if (symbolCount(tally) > 0) declarers[index] = (declarers[index] ?? 0) + 1;
      if (isInPath(tally)) inPaths[index] = (inPaths[index] ?? 0) + 1;
    }
  }
  return total;
}
