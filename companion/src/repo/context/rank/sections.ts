// The chance that a task changes one section of a file rather than another.
import type { IndexedSection } from '../index/record.ts';
import { chances, highestOf } from './scales.ts';
import { sectionScores } from './signals.ts';
import type { FileMatch } from './text-scores.ts';

/** In log odds. Fitted on the lines that the commits of 18 repositories changed; docs/performance.md has the method. */
const WEIGHTS = {
  matchInFile: 2.55, // its words, against the best section of its file
  matchOverall: 1.75, // and against the best section of any file
  nearby: 2.4, // the words of the sections around it
  ownName: 0.7, // the name of the declaration that it is part of
  outerName: 0.8, // the name of the class or module around it
  size: 0.55, // the log of its lines of code
  declarations: -0.5, // the log of how many names it declares, since one-line declarations seldom change
  position: 0.55, // new code tends to go near the end
};
const NEARBY_SECTIONS = 5;

/** A file with one number for each of its sections in each list. */
interface ScoredFile {
  spans: IndexedSection[];
  words: Int32Array;
  names: Int32Array;
  declarations: Int32Array;
}

/** For each file, its sections and their chances, which add up to 1. */
export function weighSections(files: FileMatch[], worth: number[]): { spans: IndexedSection[]; odds: number[] }[] {
  const scored = files.map((file) => scoreFile(file, worth));
  const bestWords = Math.max(1, ...scored.map(({ words }) => highestOf(words)));
  const bestName = Math.max(1, ...scored.map(({ names }) => highestOf(names)));

  return scored.map(({ spans, words, names, declarations }) => {
    const bestHere = highestOf(words) || 1;
    const nearby = meansAround(words);
    const { own, outer } = namesAbove(spans, names);
    const scores = spans.map(
      ({ codeLines }, section) =>
        WEIGHTS.matchInFile * Math.sqrt((words[section] ?? 0) / bestHere) +
        WEIGHTS.matchOverall * ((words[section] ?? 0) / bestWords) +
        WEIGHTS.nearby * ((nearby[section] ?? 0) / bestHere) +
        WEIGHTS.ownName * ((own[section] ?? 0) / bestName) +
        WEIGHTS.outerName * ((outer[section] ?? 0) / bestName) +
        WEIGHTS.size * Math.log1p(codeLines) +
        WEIGHTS.declarations * Math.log1p(declarations[section] ?? 0) +
        WEIGHTS.position * (section / spans.length),
    );
    return { spans, odds: chances(scores) };
  });
}

/** For each section, the mean score of the `NEARBY_SECTIONS` before it and as many after it. */
function meansAround(scores: Int32Array): Float64Array {
  const means = new Float64Array(scores.length);
  const last = scores.length - 1;
  let sum = scores.subarray(0, NEARBY_SECTIONS).reduce((total, score) => total + score, 0);
  for (let section = 0; section <= last; section++) {
    if (section + NEARBY_SECTIONS <= last) sum += scores[section + NEARBY_SECTIONS] ?? 0;
    if (section > NEARBY_SECTIONS) sum -= scores[section - NEARBY_SECTIONS - 1] ?? 0;
    const neighbours = Math.min(section, NEARBY_SECTIONS) + Math.min(last - section, NEARBY_SECTIONS);
    means[section] = (sum - (scores[section] ?? 0)) / (neighbours || 1);
  }
  return means;
}

/** For each section, the score of the name of the declaration that it is part of, and of the one around that. */
function namesAbove(spans: IndexedSection[], names: Int32Array): { own: Int32Array; outer: Int32Array } {
  const [own, outer] = [names.slice(), new Int32Array(spans.length)];
  const enclosing: number[] = [];
  let depth = 0;
  spans.forEach(({ indent, continues }, section) => {
    while (depth > 0 && (spans[enclosing[depth - 1] ?? 0]?.indent ?? 0) >= indent) depth--;
    if (depth > 0) outer[section] = names[enclosing[depth - 1] ?? 0] ?? 0;
    enclosing[depth++] = section;
    if (continues) own[section] = own[section - 1] ?? 0;
  });
  return { own, outer };
}

function scoreFile(file: FileMatch, worth: number[]): ScoredFile {
  const { record, hits } = file;
  const worthOfRow = new Int32Array(record.termCount);
  for (let hit = 0; hit < hits.length; hit += 2) worthOfRow[hits[hit + 1] ?? 0] = 1000 * (worth[hits[hit] ?? 0] ?? 0);
  const { names, declarations } = record.tallyDeclared(worthOfRow);
  const words = sectionScores(file, worth, true);
  return { spans: record.spans, words, names, declarations };
}
