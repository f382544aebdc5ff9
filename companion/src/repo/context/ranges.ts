// Spends a byte budget on the sections most likely to be changed for what they cost to read.
import type { Span } from './index/record.ts';
import { chances } from './rank/scales.ts';
import { sectionScores } from './rank/signals.ts';
import type { Match } from './rank/text-scores.ts';

/** Lines are counted from 1, and both ends are included. */
export interface Range {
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

export const R = { own: 3, near: 1, first: 1, spread: 0.5, size: 0.5, floor: 0, temper: 1 };

/** Every file first gets its best section, so that none is named without a place to start. */
export function chooseRanges(files: { match: Match; chance: number }[], worth: number[], maxBytes: number): Reading[] {
  const byValue = (a: Offer, b: Offer) => b.value - a.value;
  const offers = files.map(({ match, chance }, file) => {
    const spans = Array.from({ length: match.record.sectionCount }, (_, section) => match.record.spanOf(section));
    const odds = sectionChances(sectionScores(match, worth, R.spread), spans);
    return spans
      .map((span, section) => ({ file, span, value: (chance ** R.temper * (odds[section] ?? 0)) / span.bytes }))
      .sort(byValue);
  });
  const queue = [
    ...offers.flatMap((each) => each.slice(0, 1)),
    ...offers.flatMap((each) => each.slice(1)).sort(byValue),
  ];

  const taken = files.map((): Span[] => []);
  let left = maxBytes;
  for (const { file, span } of queue) {
    if (span.bytes > left) continue;
    left -= span.bytes;
    taken[file]?.push(span);
  }
  return taken.map(joined);
}

function sectionChances(scores: Float64Array, spans: Span[]): number[] {
  const highest = Math.max(Number.MIN_VALUE, ...scores);
  const at = (section: number) => (scores[section] ?? 0) / highest;
  return chances(
    spans.map(
      ({ bytes }, section) =>
        R.own * at(section) +
        R.near * Math.max(at(section - 1), at(section + 1)) +
        (section === 0 ? R.first : 0) +
        R.size * Math.log(bytes),
    ),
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
