// The evidence that a task needs a file. Each signal runs from 0 to about 1, and a score is their weighted sum.
import { extensionOf, folderOf } from '../../paths.ts';
import { type FileRecord, isInName, isInPath, symbolCount } from '../index/record.ts';
import { type Past, pastOf } from './past.ts';
import type { Query } from './query.ts';
import { highestOf, rarity, relative } from './scales.ts';
import type { FileMatch, TextScores } from './text-scores.ts';

/** In log odds. Fitted by replaying the history of 18 repositories; docs/performance.md has the method. */
export const WEIGHTS = {
  words: { source: 1.45, test: 1.25 }, // BM25F over content, declared names and path
  firstLine: { source: 1, test: 0.6 }, // the same for the task's first line alone
  laterLines: { source: 1.1, test: 0.5 }, // and for the rest of the task
  pairs: { source: 0.55, test: 0.4 }, // adjacent words of the task that are adjacent here too
  passage: { source: 1.1, test: 0.5 }, // the best single section
  coverage: { source: 0.95, test: 0.75 }, // the share of the first line's words
  rareWords: { source: 0.3, test: 0.2 }, // words of the task that few other files have
  identifier: { source: 0.4, test: 0.6 }, // a whole identifier of the task, more if declared here
  symbols: { source: 0.5, test: 0.35 }, // declared names alone
  path: { source: 0.65, test: 0.55 }, // the path alone
  name: { source: 0.3, test: 1.2 }, // the share of the file's name that the task has
  wholeName: { source: 0.5, test: -0.15 }, // the task has its whole name, and few other files do
  scopeInFolder: { source: 1.55, test: 0.9 }, // `fix(scope):` is one of its folders
  scopeInName: { source: 0.9, test: 0.35 }, // or is in its name
  size: { source: 0.9, test: 0.3 }, // files with more code change more often
  accessory: { source: -0.75, test: -0.4 }, // see ACCESSORY
  similar: { source: 0.55, test: 0.25 }, // changed by commits with messages like the task
  described: { source: 0.8, test: 0.7 }, // changed more than usual when a message has a word of the task
  recent: { source: 0.2, test: 0.2 }, // changed in the last few commits
  changedWith: { source: 1.5, test: 1.75 }, // changed in the same commits as a leader
  usedByLeader: { source: 1.15, test: -0.35 }, // a leader has its name
  usesLeader: { source: 0.35, test: 0.15 }, // it has a leader's name
  besideLeader: { source: 0.15, test: 0.75 }, // in a leader's folder
  leadersLanguage: { source: 0.1, test: -0.55 }, // it has a leader's extension
  testsLeader: { source: 0, test: 0.8 }, // named as the test of a leader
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
export function sectionScores({ record, hits }: FileMatch, worth: number[], isLocal = false): Int32Array {
  // Scores are whole thousandths, because unoptimised code allocates memory for every fraction.
  const scores = new Int32Array(record.sectionCount);
  for (let hit = 0; hit < hits.length; hit += 2) {
    const row = hits[hit + 1] ?? 0;
    const amount = 1000 * (worth[hits[hit] ?? 0] ?? 0);
    record.addToSections(scores, row, (isLocal ? amount / Math.sqrt(record.spreadOf(row)) : amount) | 0);
  }
  return scores;
}

/** The signals of each candidate, measured against the others. */
export function signalsOf(candidates: FileMatch[], { query, text, past, leaders, together }: Evidence): Signals[] {
  const passages = new Map(candidates.map((match) => [match, highestOf(sectionScores(match, text.worth))]));
  const words = relative(candidates, (match) => match.words);
  const passage = relative(candidates, (match) => passages.get(match) ?? 0);
  const path = relative(candidates, (match) => match.path);
  const symbols = relative(candidates, (match) => match.symbols);
  const similar = relative(candidates, ({ record }) => past.similar.get(record.pathHash) ?? 0);
  const firstLine = relative(candidates, (match) => match.firstLine);
  // Both are sums of the same fractions, so rounding must not pass for a match.
  const laterLines = relative(candidates, (match) => Math.max(0, match.words - match.firstLine - 1e-9));
  const pairs = relative(candidates, (match) => match.pairs);
  const pasts = new Map(candidates.map((match) => [match, pastOf(past, match.record.pathHash)]));
  const described = relative(candidates, (match) => pasts.get(match)?.described ?? 0);
  const ofSubject = query.terms.map(({ shape, weight }, index) =>
    shape === 'part' && weight >= 1 && text.holders[index] ? (text.worth[index] ?? 0) : 0,
  );
  const subjectWorth = ofSubject.reduce((sum, worth) => sum + worth, 0);

  return candidates.map((match) => {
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
        wholeName = Math.min(1, weight) / Math.sqrt(namesakes);
      }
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
    const [folder, extension] = [folderOf(record.path), extensionOf(record.path)];

    return {
      words: words(match),
      firstLine: firstLine(match),
      laterLines: laterLines(match),
      pairs: pairs(match),
      rareWords: Math.log1p(rareWords),
      wholeName,
      passage: passage(match),
      path: path(match),
      name: Math.min(1, nameParts / (record.nameLength || 1)),
      scopeInFolder: ofScope((tally) => isInPath(tally) && !isInName(tally)),
      scopeInName: ofScope(isInName),
      coverage: covered / (subjectWorth || 1),
      symbols: symbols(match),
      identifier: Math.min(2, identifier),
      size: Math.log1p(record.codeLines) / 8,
      accessory: Number(ACCESSORY.test(record.path)),
      similar: similar(match),
      described: described(match),
      recent: pasts.get(match)?.recent ?? 0,
      changedWith: Math.sqrt(together.get(record.pathHash) ?? 0),
      usedByLeader: (usedBy * rarity(users, candidates.length)) / 4,
      usesLeader: ofLeaders((leader) => leader.nameLength > 1 && record.rowOf(leader.nameTerm) >= 0),
      besideLeader: ofLeaders((leader) => folderOf(leader.path) === folder),
      leadersLanguage: leaders.reduce(
        (sum, leader) => (extensionOf(leader.record.path) === extension ? sum + leader.share : sum),
        0,
      ),
      testsLeader: record.kind === 'test' ? ofLeaders((leader) => leader.nameTerm === record.subjectTerm) : 0,
    };
  });
}
