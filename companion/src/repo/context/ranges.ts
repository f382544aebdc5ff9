// Spends a budget of bytes on the declarations with the best chance of changing for each byte read.
import type { IndexedSection } from './index/record.ts';
import { best } from './rank/scales.ts';
import { weighSections } from './rank/sections.ts';
import type { Evidence } from './rank/signals.ts';
import { type ChosenFile, isPlannedSource } from './slots.ts';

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

/** A file whose sections have been weighed. */
interface WeighedFile {
  chosen: ChosenFile;
  spans: IndexedSection[];
  odds: number[];
  isTaken: Uint8Array;
}

/** Sections of one file that are taken together or not at all, from `first` up to but not including `end`. */
interface Offer {
  file: WeighedFile;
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
/**
 * A plan's files have nearly all of the chance, so that bar would give most of each. With a plan it is higher, and at
 * least a share of what the file's likeliest part offers.
 */
const WITH_PLAN = { leastChancePerByte: 3e-6, shareOfLikeliest: 0.01 };
/** Reading this much between two ranges costs less than a second read. */
const SMALL_GAP_BYTES = 500;
/** The sections of a file with less than this share of the first one's chance are not even weighed, which saves time. */
const LEAST_FILE_SHARE = 0.006;

export function chooseRanges(all: ChosenFile[], { text, query }: Evidence, maxBytes: number): ChosenRanges {
  // These files need a place to start reading. The others get lines only where those are worth their bytes.
  const firstTest = all.find(isTest);
  const isLeading = (file: ChosenFile) => file.pin !== undefined || file === all[0] || file === firstTest;
  const leastFileChance = LEAST_FILE_SHARE * (all[0]?.chance ?? 0);
  const likely = all.filter((chosen) => isLeading(chosen) || chosen.chance >= leastFileChance);
  const files = weighSections(
    likely.map(({ match }) => match),
    text.tellingWorth,
  ).map(
    ({ spans, odds }, index): WeighedFile => ({
      chosen: likely[index] as ChosenFile,
      spans,
      odds,
      isTaken: new Uint8Array(spans.length),
    }),
  );

  let spent = 0;
  let expectedShare = 0;
  const take = ({ file, first, end }: Offer, limit = maxBytes) => {
    const added = offerOf(file, acrossGap(file, first, -1), acrossGap(file, end - 1, 1) + 1);
    if (spent + added.bytes > limit) return;
    spent += added.bytes;
    if (!isTest(file.chosen)) expectedShare += added.chance;
    file.isTaken.fill(1, added.first, added.end);
  };

  const hasPlan = all.some(isPlannedSource);
  const worthReading: Offer[] = [];
  const named: Offer[] = [];
  for (const file of files) {
    const offers = declarationsOf(file, Math.min(WHOLE_BYTES.any, maxBytes));
    const [likeliest] = best(offers, 1, ({ chance }) => chance);
    if (!likeliest) continue;
    const bar = hasPlan
      ? Math.max(WITH_PLAN.leastChancePerByte, WITH_PLAN.shareOfLikeliest * chancePerByte(likeliest))
      : LEAST_CHANCE_PER_BYTE;
    worthReading.push(...offers.filter((offer) => chancePerByte(offer) >= bar));
    const isNamesake = query.names.includes(file.chosen.match.record.nameTerm);
    if (!isTest(file.chosen) && (isLeading(file.chosen) || isNamesake))
      named.push(...declarationsNamed(file, query.names));
    if (isLeading(file.chosen)) take(likeliest);
  }
  const limit = Math.min(maxBytes, spent + NAMED_SHARE * maxBytes);
  for (const offer of byValue(named)) if (offer.bytes <= WHOLE_BYTES.named) take(offer, limit);
  for (const offer of byValue(worthReading)) take(offer);

  const readings = all.map((chosen) => {
    const file = files.find((each) => each.chosen === chosen);
    return joined(file?.spans.filter((_, section) => file.isTaken[section]) ?? []);
  });
  return { readings, expectedShare };
}

const isTest = ({ match }: ChosenFile) => match.record.kind === 'test';
const chancePerByte = ({ chance, bytes }: Offer) => chance / bytes;
const byValue = (offers: Offer[]) => offers.sort((a, b) => b.chance / b.bytes - a.chance / a.bytes);

/** Its bytes and its chance leave out the sections that are taken already. */
function offerOf(file: WeighedFile, first: number, end: number): Offer {
  let bytes = 0;
  let odds = 0;
  for (let section = first; section < end; section++) {
    if (file.isTaken[section]) continue;
    bytes += file.spans[section]?.bytes ?? 0;
    odds += file.odds[section] ?? 0;
  }
  return { file, first, end, bytes, chance: odds * file.chosen.chance };
}

/** The next taken section before or after this one, if only a small gap lies between them. Otherwise this one. */
function acrossGap({ spans, isTaken }: WeighedFile, section: number, step: 1 | -1): number {
  for (let next = section + step, gap = 0; gap <= SMALL_GAP_BYTES; next += step) {
    if (isTaken[next]) return next;
    gap += spans[next]?.bytes ?? Infinity;
  }
  return section;
}

/** Each declaration whole, or section by section if it has more than `mostBytes`. */
function declarationsOf(file: WeighedFile, mostBytes: number): Offer[] {
  const { spans } = file;
  const offers: Offer[] = [];
  for (let first = 0, end = 1; first < spans.length; first = end++) {
    while (end < spans.length && spans[end]?.continues) end++;
    const whole = offerOf(file, first, end);
    if (whole.bytes <= mostBytes) offers.push(whole);
    else for (let part = first; part < end; part++) offers.push(offerOf(file, part, part + 1));
  }
  return offers;
}

/** The declarations with one of these names, each with all that is nested in it. */
function declarationsNamed(file: WeighedFile, names: number[]): Offer[] {
  return names
    .flatMap((name) => file.chosen.match.record.sectionsDeclaring(name))
    .map((first) => {
      const indent = file.spans[first]?.indent ?? 0;
      let end = first + 1;
      while ((file.spans[end]?.indent ?? 0) > indent) end++;
      return offerOf(file, first, end);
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
