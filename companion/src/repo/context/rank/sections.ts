// The chance that a task changes one section of a file rather than another.
import { declaredRow, declaredSection, type IndexedSection, isWholeName } from '../index/record.ts';
import { best, chances, highestOf } from './scales.ts';
import { sectionScores } from './signals.ts';
import type { FileMatch } from './text-scores.ts';

/** In log odds. Fitted on the lines that the commits of 18 repositories changed; docs/performance.md has the method. */
const WEIGHTS = {
  matchInFile: 2.55, // its words, against the best section of its file
  matchOverall: 1.75, // and against the best section of any file
  nearby: 2.4, // the words of the sections around it
  ownName: 0.7, // the name of the declaration that it is part of
  outerName: 0.8, // the name of the class or module around it
  called: 0.9, // one of the best sections uses a name that it declares
  size: 0.55, // the log of its lines of code
  declarations: -0.5, // the log of how many names it declares, since one-line declarations seldom change
  position: 0.55, // new code tends to go near the end
};
const NEARBY_SECTIONS = 5;
const CALLING_SECTIONS = 6;

export interface LikelyFile {
  match: FileMatch;
  /** That the task changes this file. */
  chance: number;
}

/** A file with one number for each of its sections in each list. */
interface ScoredFile extends LikelyFile {
  spans: IndexedSection[];
  words: Int32Array;
  names: Int32Array;
  declarations: Int32Array;
  called: Float64Array;
}

/** For each file, its sections and their chances, which add up to 1. */
export function weighSections(files: LikelyFile[], worth: number[]): { spans: IndexedSection[]; odds: number[] }[] {
  const scored = files.map((file) => scoreFile(file, worth));
  markCalled(scored);
  const bestWords = Math.max(1, ...scored.map(({ words }) => highestOf(words)));
  const bestName = Math.max(1, ...scored.map(({ names }) => highestOf(names)));

  return scored.map(({ spans, words, names, declarations, called }) => {
    const bestHere = highestOf(words) || 1;
    const enclosing: number[] = [];
    let declarationStart = 0;
    const scores = spans.map(({ indent, continues, codeLines }, section) => {
      while ((spans[enclosing.at(-1) ?? -1]?.indent ?? -1) >= indent) enclosing.pop();
      const outer = enclosing.at(-1) ?? -1;
      enclosing.push(section);
      if (!continues) declarationStart = section;
      const own = words[section] ?? 0;
      return (
        WEIGHTS.matchInFile * Math.sqrt(own / bestHere) +
        WEIGHTS.matchOverall * (own / bestWords) +
        WEIGHTS.nearby * (meanAround(words, section) / bestHere) +
        WEIGHTS.ownName * ((names[declarationStart] ?? 0) / bestName) +
        WEIGHTS.outerName * ((names[outer] ?? 0) / bestName) +
        WEIGHTS.called * Math.sqrt(called[section] ?? 0) +
        WEIGHTS.size * Math.log1p(codeLines) +
        WEIGHTS.declarations * Math.log1p(declarations[section] ?? 0) +
        WEIGHTS.position * (section / spans.length)
      );
    });
    return { spans, odds: chances(scores) };
  });
}

function scoreFile(file: LikelyFile, worth: number[]): ScoredFile {
  const { record, hits } = file.match;
  const worthOfRow = new Map<number, number>();
  for (let hit = 0; hit < hits.length; hit += 2)
    worthOfRow.set(hits[hit + 1] ?? 0, 1000 * (worth[hits[hit] ?? 0] ?? 0));
  const [names, declarations] = [new Int32Array(record.sectionCount), new Int32Array(record.sectionCount)];
  const counted = new Set<number>();
  const { declared } = record;
  for (let index = 0; index < declared.length; index++) {
    const term = declared[index] ?? 0;
    const section = declaredSection(term);
    if (isWholeName(term)) declarations[section] = (declarations[section] ?? 0) + 1;
    const amount = worthOfRow.get(declaredRow(term));
    // A word counts once in a section, whether it is a whole name or a part of one.
    if (amount === undefined || counted.has(term >> 1)) continue;
    counted.add(term >> 1);
    names[section] = (names[section] ?? 0) + amount;
  }
  const words = sectionScores(file.match, worth, true);
  return { ...file, spans: record.spans, words, names, declarations, called: new Float64Array(record.sectionCount) };
}

/** A fault is often in a helper that has none of the task's words, but that the matching code calls. */
function markCalled(files: ScoredFile[]): void {
  const callers = files.flatMap((file) => {
    const highest = highestOf(file.words) || 1;
    const odds = chances(Array.from(file.words, (score) => (4 * score) / highest));
    return odds.map((each, section) => ({ file, section, chance: each * file.chance }));
  });
  const leading = best(callers, CALLING_SECTIONS, ({ chance }) => chance);
  const total = leading.reduce((sum, { chance }) => sum + chance, Number.MIN_VALUE);
  for (const callerFile of new Set(leading.map(({ file }) => file))) {
    const sections = leading.filter(({ file }) => file === callerFile);
    const caller = callerFile.match.record;
    for (const { match, called } of files) {
      const { record } = match;
      const { declared } = record;
      for (let index = 0; index < declared.length; index++) {
        const term = declared[index] ?? 0;
        const row = isWholeName(term) ? caller.rowOf(record.termAt(declaredRow(term))) : -1;
        if (row < 0) continue;
        const target = declaredSection(term);
        for (const { section, chance } of sections) {
          if (!caller.isInSection(row, section) || (record === caller && section === target)) continue;
          // A name that is used all over says little.
          const spread = record.spreadOf(declaredRow(term)) + caller.spreadOf(row);
          called[target] = (called[target] ?? 0) + (3 * chance) / total / spread;
        }
      }
    }
  }
}

function meanAround(scores: Int32Array, section: number): number {
  const [first, end] = [Math.max(0, section - NEARBY_SECTIONS), Math.min(scores.length, section + NEARBY_SECTIONS + 1)];
  let sum = -(scores[section] ?? 0);
  for (let at = first; at < end; at++) sum += scores[at] ?? 0;
  return sum / (end - first - 1 || 1);
}
