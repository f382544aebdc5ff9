// Spends a byte budget on the sections most likely to be changed for what they cost to read.
import type { Span } from './index/record.ts';
import { chances, highestOf } from './rank/scales.ts';
import { sectionScores } from './rank/signals.ts';
import type { Match } from './rank/text-scores.ts';

/** Lines are counted from 1, and both ends are included. */
interface Range {
  start: number;
  end: number;
}

export interface Reading {
  ranges: Range[];
  bytes: number;
}

interface Offer {
  file: number;
  span: Span;
  value: number;
}

/** In log odds that a section is changed: its own match, its best neighbour's, and the log of its size. */
const WEIGHTS = { match: 3, neighbour: 0.75, size: 0.3 };
/** A kilobyte with less than one chance in a thousand is not worth reading, whatever is left of the budget. */
const LEAST_CHANCE_PER_BYTE = 1e-6;

/** Every file first gets its best section, so that none is named without a place to start. */
export function chooseRanges(files: { match: Match; chance: number }[], worth: number[], maxBytes: number): Reading[] {
  const starts: Offer[] = [];
  const extras: Offer[] = [];
  for (const [file, { match, chance }] of files.entries()) {
    const { spans } = match.record;
    const odds = sectionChances(sectionScores(match, worth, true), spans);
    const likeliest = odds.indexOf(Math.max(...odds));
    spans.forEach((span, section) => {
      const value = (chance * (odds[section] ?? 0)) / span.bytes;
      if (section === likeliest) starts.push({ file, span, value });
      else if (value >= LEAST_CHANCE_PER_BYTE) extras.push({ file, span, value });
    });
  }

  const taken = files.map((): Span[] => []);
  let left = maxBytes;
  for (const { file, span } of starts.concat(extras.sort((a, b) => b.value - a.value))) {
    if (span.bytes > left) continue;
    left -= span.bytes;
    taken[file]?.push(span);
  }
  return taken.map(joined);
}

function sectionChances(scores: Int32Array, spans: Span[]): number[] {
  const highest = highestOf(scores) || 1;
  return chances(
    spans.map(({ bytes }, section) => {
      const neighbour = Math.max(scores[section - 1] ?? 0, scores[section + 1] ?? 0);
      const match = WEIGHTS.match * (scores[section] ?? 0) + WEIGHTS.neighbour * neighbour;
      return match / highest + WEIGHTS.size * Math.log(bytes);
    }),
  );
}

function joined(spans: Span[]): Reading {
  const ranges: Range[] = [];
  for (const { firstLine, lastLine } of spans.sort((a, b) => a.firstLine - b.firstLine)) {
    const last = ranges.at(-1);
    if (last?.end === firstLine - 1) last.end = lastLine;
    else ranges.push({ start: firstLine, end: lastLine });
  }
  return { ranges, bytes: spans.reduce((sum, { bytes }) => sum + bytes, 0) };
}
