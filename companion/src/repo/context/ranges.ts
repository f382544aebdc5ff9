// Spends a budget of bytes on the declarations that are likeliest to change for what they cost to read.
import { declaredRow, declaredSection, type FileRecord, type IndexedSection, isWholeName } from './index/record.ts';
import { weighSections } from './rank/sections.ts';
import type { Evidence } from './rank/signals.ts';
import type { ChosenFile } from './slots.ts';

/** Lines are counted from 1, and both ends are included. */
interface LineRange {
  start: number;
  end: number;
}

export interface LinesToRead {
  ranges: LineRange[];
  bytes: number;
}

export interface ChosenRanges {
  /** One for each file. */
  readings: LinesToRead[];
  /** The share of the change that is expected to lie in the ranges. */
  expectedShare: number;
}

/** Sections of one file that are taken together or not at all, from `first` up to but not including `end`. */
interface Offer {
  file: number;
  first: number;
  end: number;
  bytes: number;
  chance: number;
}

/** A longer declaration is offered in parts, unless the task names it. */
const WHOLE_BYTES = { any: 4000, named: 10_000 };
/** The most of the budget that goes to declarations only because the task names them. */
const NAMED_SHARE = 1 / 3;
/** A kilobyte with less than one chance in two thousand is not worth reading, whatever is left of the budget. */
const LEAST_CHANCE_PER_BYTE = 5e-7;

export function chooseRanges(files: ChosenFile[], { text, query }: Evidence, maxBytes: number): ChosenRanges {
  const sections = weighSections(files, text.worth);
  const offerOf = (file: number, first: number, end: number): Offer => {
    const offer = { file, first, end, bytes: 0, chance: 0 };
    for (let section = first; section < end; section++) {
      offer.bytes += sections[file]?.spans[section]?.bytes ?? 0;
      offer.chance += (sections[file]?.odds[section] ?? 0) * (files[file]?.chance ?? 0);
    }
    return offer;
  };
  const offers = sections.map(({ spans }, file) =>
    declarationsOf(spans).flatMap(([first, end]) => {
      const whole = offerOf(file, first, end);
      if (whole.bytes <= Math.min(WHOLE_BYTES.any, maxBytes)) return whole;
      return spans.slice(first, end).map((_, part) => offerOf(file, first + part, first + part + 1));
    }),
  );

  const isTaken = sections.map(({ spans }) => new Uint8Array(spans.length));
  let spent = 0;
  const take = ({ file, first, end }: Offer, limit = maxBytes) => {
    let cost = 0;
    for (let at = first; at < end; at++) if (!isTaken[file]?.[at]) cost += sections[file]?.spans[at]?.bytes ?? 0;
    if (spent + cost > limit) return;
    spent += cost;
    isTaken[file]?.fill(1, first, end);
  };

  // These files need a place to start reading. The others get lines only where those are worth their bytes.
  const firstTest = files.findIndex(({ match }) => match.record.kind === 'test');
  const leading = [...files.entries()].filter(([file, { pin }]) => pin || file === 0 || file === firstTest);
  for (const [file] of leading) {
    const [likeliest] = offers[file]?.toSorted((a, b) => b.chance - a.chance) ?? [];
    if (likeliest) take(likeliest);
  }
  const limit = Math.min(maxBytes, spent + NAMED_SHARE * maxBytes);
  const named = leading
    .filter(([, { match }]) => match.record.kind !== 'test')
    .flatMap(([file, { match }]) =>
      declarationsNamed(match.record, sections[file]?.spans ?? [], query.names).map((each) => offerOf(file, ...each)),
    );
  for (const offer of byValue(named)) if (offer.bytes <= WHOLE_BYTES.named) take(offer, limit);
  for (const offer of byValue(offers.flat())) if (offer.chance / offer.bytes >= LEAST_CHANCE_PER_BYTE) take(offer);

  const held = offers
    .flat()
    .filter(({ file, first }) => isTaken[file]?.[first] && files[file]?.match.record.kind !== 'test');
  return {
    readings: sections.map(({ spans }, file) => joined(spans.filter((_, section) => isTaken[file]?.[section]))),
    expectedShare: held.reduce((sum, { chance }) => sum + chance, 0),
  };
}

const byValue = (offers: Offer[]) => offers.sort((a, b) => b.chance / b.bytes - a.chance / a.bytes);

/** The first section of each declaration, and the one after its last. */
function declarationsOf(spans: IndexedSection[]): [number, number][] {
  const starts = [...spans.keys()].filter((section) => !spans[section]?.continues);
  return starts.map((first, index) => [first, starts[index + 1] ?? spans.length]);
}

/** The same for the declarations with one of these names, each with all that is nested in it. */
function declarationsNamed(record: FileRecord, spans: IndexedSection[], names: number[]): [number, number][] {
  const rows = new Set(names.map((name) => record.rowOf(name)));
  const declared = record.declared.filter((term) => isWholeName(term) && rows.has(declaredRow(term)));
  return Array.from(declared, (term) => {
    const first = declaredSection(term);
    const indent = spans[first]?.indent ?? 0;
    let end = first + 1;
    while ((spans[end]?.indent ?? 0) > indent) end++;
    return [first, end];
  });
}

function joined(spans: IndexedSection[]): LinesToRead {
  const ranges: LineRange[] = [];
  for (const { firstLine, lastLine } of spans) {
    const last = ranges.at(-1);
    if (last?.end === firstLine - 1) last.end = lastLine;
    else ranges.push({ start: firstLine, end: lastLine });
  }
  return { ranges, bytes: spans.reduce((sum, { bytes }) => sum + bytes, 0) };
}
