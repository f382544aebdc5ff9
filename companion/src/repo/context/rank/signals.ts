// The evidence that a task needs a file. Each signal runs from 0 to about 1, and a score is their weighted sum.
import { isInName, isInPath, symbolCount } from '../index/record.ts';
import { type Past, pastOf } from './past.ts';
import type { Query } from './query.ts';
import { highestOf } from './scales.ts';
import type { FileMatch, TextScores } from './text-scores.ts';

/** In log odds. Fitted by replaying the history of 25 repositories; docs/performance.md has the method. */
export const WEIGHTS = {
  words: { source: 1.9, test: 1.45 }, // BM25F over content, declared names and path
  firstLine: { source: 0.55, test: 0.5 }, // the same for the task's first line alone
  laterLines: { source: 1.1, test: 0.6 }, // and for the rest of the task
  pairs: { source: 0.45, test: 0.4 }, // adjacent words of the task that are adjacent here too
  passage: { source: 1.05, test: 0 }, // the best single section
  coverage: { source: 0.9, test: 1.15 }, // the share of the first line's words
  rareWords: { source: 0.6, test: 0.45 }, // words of the task that few other files have
  identifier: { source: 0.45, test: 0.6 }, // a whole identifier of the task, more if declared here
  symbols: { source: 0.4, test: 0.1 }, // declared names alone
  path: { source: 0.7, test: 0.6 }, // the path alone
  name: { source: 0.3, test: 1.05 }, // the share of the file's name that the task has
  wholeName: { source: 0.55, test: -0.05 }, // the task has its whole name, and few other files do
  scopeInFolder: { source: 1.35, test: 0.75 }, // `fix(scope):` is one of its folders
  scopeInName: { source: 0.7, test: 0.25 }, // or is in its name
  size: { source: 0.75, test: 0.35 }, // files with more code change more often
  accessory: { source: -1.2, test: -0.3 }, // see `isAccessory`
  similar: { source: 0.5, test: 0.3 }, // changed by commits with messages like the task
  described: { source: 0.7, test: 0.6 }, // changed more than usual when a message has a word of the task
  recent: { source: 0.3, test: 0.35 }, // changed in the last few commits
};

export type Signals = Record<keyof typeof WEIGHTS, number>;

/** These have no scale of their own, so the best candidate's counts as 1. */
const RELATIVE = [
  'words',
  'firstLine',
  'laterLines',
  'pairs',
  'passage',
  'path',
  'symbols',
  'similar',
  'described',
] as const;

export interface Evidence {
  query: Query;
  text: TextScores;
  past: Past;
}

/** For each section of a file, what the task's terms in it are worth. `isLocal` discounts those found all over it. */
export function sectionScores({ record, hits }: FileMatch, worth: number[], isLocal = false): Int32Array {
  // Scores are whole thousandths, because unoptimised code allocates memory for every fraction.
  const scores = new Int32Array(record.sectionCount);
  for (let hit = 0; hit < hits.length; hit += 2) {
    const row = hits[hit + 1] ?? 0;
    const amount = 1000 * (worth[hits[hit] ?? 0] ?? 0);
    if (amount === 0) continue;
    record.addToSections(scores, row, (isLocal ? amount / Math.sqrt(record.spreadOf(row)) : amount) | 0);
  }
  return scores;
}

/** Gives the signals of any file, measured against the best of the `candidates`. */
export function signalsAmong(candidates: FileMatch[], evidence: Evidence): (match: FileMatch) => Signals {
  const measure = measurer(candidates, evidence);
  const measured = new Map(candidates.map((match) => [match, measure(match)]));
  const scales = RELATIVE.map((name) => {
    let highest = Number.MIN_VALUE;
    for (const signals of measured.values()) highest = Math.max(highest, signals[name]);
    return { name, highest };
  });
  return (match) => {
    const signals = { ...(measured.get(match) ?? measure(match)) };
    for (const { name, highest } of scales) signals[name] = Math.min(1, signals[name] / highest);
    return signals;
  };
}

function measurer(candidates: FileMatch[], { query, text, past }: Evidence): (match: FileMatch) => Signals {
  const ofSubject = query.terms.map(({ shape, weight }, index) =>
    shape === 'part' && weight >= 1 && text.holders[index] ? (text.worth[index] ?? 0) : 0,
  );
  const subjectWorth = ofSubject.reduce((sum, worth) => sum + worth, 0);

  return (match) => {
    const { record, hits } = match;
    let identifier = 0;
    let nameParts = 0;
    let covered = 0;
    let rareWords = 0;
    let wholeName = 0;
    for (let hit = 0; hit < hits.length; hit += 2) {
      const index = hits[hit] ?? 0;
      const { term, shape, weight } = query.terms[index] as Query['terms'][number];
      const tally = record.tallyAt(hits[hit + 1] ?? 0);
      if (shape === 'part' && isInName(tally)) nameParts += Math.min(1, weight);
      covered += ofSubject[index] ?? 0;
      rareWords += Math.min(1, weight) / (text.holders[index] || 1);
      if (term === record.nameTerm) {
        const namesakes = candidates.filter((other) => other.record.nameTerm === term).length;
        wholeName = Math.min(1, weight) / Math.sqrt(namesakes || 1);
      }
      if (shape !== 'identifier') continue;
      identifier += weight / Math.sqrt(text.holders[index] || 1);
      if (symbolCount(tally) > 0) identifier += weight / Math.sqrt(text.declarers[index] || 1);
    }
    const ofScope = (holds: (tally: number) => boolean) =>
      query.scope.filter((term) => holds(record.tallyOf(term))).length / (query.scope.length || 1);
    const { described, recent } = pastOf(past, record.pathHash);

    return {
      words: match.words,
      firstLine: match.firstLine,
      // Both are sums of the same fractions, so rounding must not pass for a match.
      laterLines: Math.max(0, match.words - match.firstLine - 1e-9),
      pairs: match.pairs,
      rareWords: Math.log1p(rareWords),
      wholeName,
      passage: record.kind === 'source' ? highestOf(sectionScores(match, text.tellingWorth)) : 0,
      path: match.path,
      name: Math.min(1, nameParts / (record.nameLength || 1)),
      scopeInFolder: ofScope((tally) => isInPath(tally) && !isInName(tally)),
      scopeInName: ofScope(isInName),
      coverage: covered / (subjectWorth || 1),
      symbols: match.symbols,
      identifier: Math.min(2, identifier),
      size: Math.log1p(record.codeLines) / 8,
      accessory: Number(record.isAccessory),
      similar: past.similar.get(record.pathHash) ?? 0,
      described,
      recent,
    };
  };
}
