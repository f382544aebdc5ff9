// The evidence that a task needs a file. Each signal runs from 0 to about 1, and a score is their weighted sum.
import { folderOf } from '../../paths.ts';
import { type FileRecord, isInName, isInPath, symbolCount } from '../index/record.ts';
import type { Past } from './past.ts';
import type { Query } from './query.ts';
import { highestOf, rarity, relative } from './scales.ts';
import type { Match, TextScores } from './text-scores.ts';

/** In log odds. Fitted by replaying the history of eight repositories; docs/performance.md has the method. */
export const WEIGHTS = {
  words: { source: 3.05, test: 2.2 }, // BM25F over content, declared names and path
  passage: { source: 1.45, test: 1.35 }, // the best single section
  coverage: { source: 1.15, test: 0.55 }, // the share of the first line's words
  identifier: { source: 0.8, test: 0.35 }, // a whole identifier of the task, more if declared here
  symbols: { source: 0.25, test: 0.2 }, // declared names alone
  path: { source: 0.9, test: 1.05 }, // the path alone
  name: { source: 0.7, test: 1 }, // the share of the file's name that the task has
  scopeInFolder: { source: 1.8, test: 0.65 }, // `fix(scope):` is one of its folders
  scopeInName: { source: 0.7, test: 0.35 }, // or is in its name
  size: { source: 0.75, test: 1 }, // large files change more often
  accessory: { source: -1, test: -0.5 }, // see ACCESSORY
  similar: { source: 0.85, test: 0.65 }, // touched by commits with messages like the task
  described: { source: 0.6, test: 0.35 }, // its own commits' messages
  changedWith: { source: 0.85, test: 1.55 }, // in the same commits as a leader
  usedByLeader: { source: 1.35, test: 0 }, // a leader has its name
  usesLeader: { source: 0.75, test: 1 }, // it has a leader's name
  besideLeader: { source: 0.25, test: 0.65 }, // in a leader's folder
  testsLeader: { source: 0, test: 0.3 }, // named as the test of a leader
};

export type Signal = keyof typeof WEIGHTS;
export type Signals = Record<Signal, number>;

/** One of the few source files that lead before the others are weighed. Their shares add up to 1. */
export interface Leader {
  record: FileRecord;
  share: number;
}

export interface Evidence {
  query: Query;
  text: TextScores;
  past: Past;
  leaders: Leader[];
  together: Map<number, number>;
}

/** Styles, scripts and declarations match as well as programs do, and are changed less often. */
const ACCESSORY = /\.(s?css|less|sh|bash|ps1|rake|erb|d\.ts)$/;

/** For each section of a file, what the task's terms in it are worth. `isLocal` discounts those found all over it. */
export function sectionScores({ record, hits }: Match, worth: number[], isLocal = false): Int32Array {
  // In whole thousandths, since code that runs once allocates for every fraction.
  const scores = new Int32Array(record.sectionCount);
  for (let hit = 0; hit < hits.length; hit += 2) {
    const row = hits[hit + 1] ?? 0;
    const amount = 1000 * (worth[hits[hit] ?? 0] ?? 0);
    record.addToSections(scores, row, (isLocal ? amount / Math.sqrt(record.spreadOf(row)) : amount) | 0);
  }
  return scores;
}

/** The signals of each candidate, measured against the others. */
export function signalsOf(candidates: Match[], { query, text, past, leaders, together }: Evidence): Signals[] {
  const passages = new Map(candidates.map((match) => [match, highestOf(sectionScores(match, text.worth))]));
  const words = relative(candidates, (match) => match.words);
  const passage = relative(candidates, (match) => passages.get(match) ?? 0);
  const path = relative(candidates, (match) => match.path);
  const symbols = relative(candidates, (match) => match.symbols);
  const similar = relative(candidates, ({ record }) => past.similar.get(record.pathHash) ?? 0);
  const described = relative(candidates, ({ record }) => past.described.get(record.pathHash) ?? 0);
  const ofSubject = query.terms.map(({ shape, weight }, index) =>
    shape === 'part' && weight >= 1 && text.holders[index] ? (text.worth[index] ?? 0) : 0,
  );
  const subjectWorth = ofSubject.reduce((sum, worth) => sum + worth, 0);

  return candidates.map((match) => {
    const { record, hits } = match;
    let identifier = 0;
    let nameParts = 0;
    let covered = 0;
    for (let hit = 0; hit < hits.length; hit += 2) {
      const index = hits[hit] ?? 0;
      const { shape, weight = 0 } = query.terms[index] ?? {};
      const tally = record.tallyAt(hits[hit + 1] ?? 0);
      if (shape === 'part' && isInName(tally)) nameParts += Math.min(1, weight);
      covered += ofSubject[index] ?? 0;
      if (shape !== 'identifier') continue;
      identifier += weight / Math.sqrt(text.holders[index] || 1);
      if (symbolCount(tally) > 0) identifier += weight / Math.sqrt(text.declarers[index] || 1);
    }
    const ofLeaders = (isRelated: (leader: FileRecord) => boolean) =>
      leaders.reduce(
        (sum, leader) => (leader.record !== record && isRelated(leader.record) ? sum + leader.share : sum),
        0,
      );
    const usedBy = ofLeaders((leader) => leader.rowOf(record.nameTerm) >= 0);
    // A name that most candidates use, such as `config`, is no reference to this file.
    const users = usedBy > 0 ? candidates.filter((other) => other.record.rowOf(record.nameTerm) >= 0).length : 0;
    const ofScope = (holds: (tally: number) => boolean) =>
      query.scope.filter((term) => holds(record.tallyOf(term))).length / (query.scope.length || 1);
    const folder = folderOf(record.path);

    return {
      words: words(match),
      passage: passage(match),
      path: path(match),
      name: Math.min(1, nameParts / (record.nameLength || 1)),
      scopeInFolder: ofScope((tally) => isInPath(tally) && !isInName(tally)),
      scopeInName: ofScope(isInName),
      coverage: covered / (subjectWorth || 1),
      symbols: symbols(match),
      identifier: Math.min(2, identifier),
      size: Math.log1p(record.contentLength) / 10,
      accessory: Number(ACCESSORY.test(record.path)),
      similar: similar(match),
      described: described(match),
      changedWith: Math.sqrt(together.get(record.pathHash) ?? 0),
      usedByLeader: (usedBy * rarity(users, candidates.length)) / 4,
      usesLeader: ofLeaders((leader) => leader.nameLength > 1 && record.rowOf(leader.nameTerm) >= 0),
      besideLeader: ofLeaders((leader) => folderOf(leader.path) === folder),
      testsLeader: record.kind === 'test' ? ofLeaders((leader) => leader.nameTerm === record.subjectTerm) : 0,
    };
  });
}
