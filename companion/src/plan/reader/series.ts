// Which parts of a Markdown plan are its phases. Every series of like parts is a candidate, and the likeliest is taken.
// Another that is as likely makes the file ambiguous. A less likely one draws a warning.

import { groupBy } from '../../base/collections.ts';
import { labelOf } from '../markdown/phase-line.ts';
import { blocking, type Doubt, warning } from '../state.ts';
import { holds, isAmong, isCheckbox, isHeading, isLeadIn, isListItem, type PlanPart, placeOf } from './parts.ts';
import { CONVERT } from './reading.ts';
import { isGroupWord, sectionKind, withoutProgress } from './words.ts';

/** From the form that most surely means phases to the one that least does. */
const FORMS = ['named headings', 'named items', 'numbered headings', 'checkboxes', 'numbered items'] as const;

export interface Series {
  form: (typeof FORMS)[number];
  /** "task", for "Task 1" and "Task 2". */
  word: string;
  members: PlanPart[];
  /** Other lines that name a member, by its number: a checklist of the phases, or a summary of them. */
  mentions: PlanPart[];
  name: string;
}

export interface PlanDocument {
  source: string;
  parts: PlanPart[];
  title?: PlanPart;
}

export function choosePhases(document: PlanDocument): { series?: Series; doubts: Doubt[] } {
  const all = [...namedSeries(document), ...unnamedSeries(document)];
  const kept = all.filter((series) => !all.some((inner) => givesWayTo(series, inner)));
  const [series, ...others] = kept
    .filter((inner) => !kept.some((outer) => liesInside(inner, outer)))
    .toSorted((a, b) => rankOf(a, document) - rankOf(b, document));
  if (!series) return { doubts: [] };
  const line = series.members[0]?.entry.line ?? 1;
  const guessed = warning(
    line,
    `Nothing in the file is called a phase or a task, so ${series.name} are taken.`,
    'If they are not the work, have /yah:phases settle it with you.',
  );
  const isTaken = (part: PlanPart) => series.mentions.includes(part) || isAmong(series.members, part);
  const doubts = others.flatMap((other) => {
    const left = other.members.filter((member) => !isTaken(member));
    return left[0] ? doubtBetween(series, { ...other, members: left }, left[0].entry.line, document) : [];
  });
  const isNamed = (part: PlanPart) =>
    others.some(({ members }) => members.some((each) => each === part || holds(part, each)));
  const strays = straysAmong(series, document).filter((part) => !isTaken(part) && !isNamed(part));
  return {
    series,
    doubts: [
      ...(series.form === 'numbered items' ? [guessed] : []),
      ...doubts,
      ...[...strays, ...itemsLeftOut(series, document).filter((part) => !isNamed(part))].map(({ entry }) =>
        onlyBackground(series, entry.line, `"${entry.text}" is`),
      ),
    ],
  };
}

const onlyBackground = ({ name }: Series, line: number, subject: string) =>
  warning(
    line,
    `The phases are ${name}, so ${subject} only background.`,
    'If that is work of its own, have /yah:phases add it.',
  );

/** Sections that may be phases too: between two of them, beside them under a heading such as "Changes", or named like them. */
function straysAmong({ members, word }: Series, { parts, title }: PlanDocument): PlanPart[] {
  const [first, last] = [members[0], members.at(-1)];
  if (!first || !last || !isHeading(first)) return [];
  const isBeside = (part: PlanPart) => part.section === first.section && placeOf(first, title) === 'work';
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const isNamedAlike = ({ entry }: PlanPart) => entry.depth === first.entry.depth && wordsOf(entry.text).includes(word);
  return parts.filter(
    (part) =>
      isHeading(part) &&
      part.entry.depth <= first.entry.depth &&
      (isBeside(part) || isNamedAlike(part) || (first.start < part.start && part.start < last.start)) &&
      ['work', 'other'].includes(sectionKind(part.entry.text)) &&
      !members.some((member) => holds(part, member)),
  );
}

/** Of a to-do list: an item without a box among the tasks, and each section of open tasks that are put off or are tests. */
function itemsLeftOut({ form, members }: Series, { parts, title }: PlanDocument): PlanPart[] {
  const [first, last] = [members[0], members.at(-1)];
  if (form !== 'checkboxes' || !first || !last) return [];
  const left = parts.filter((part) => isListItem(part) && !part.isNested && !isAmong(members, part));
  const unboxed = left.filter((part) => !isCheckbox(part) && first.start < part.start && part.start < last.start);
  const sections = left.flatMap((part) => {
    const isWork = placeOf(part, title) === 'later' || /\btest/i.test(part.section?.entry.text ?? '');
    return isWork && part.entry.mark?.status === 'open' ? (part.section ?? []) : [];
  });
  return [...unboxed, ...new Set(sections)];
}

const OWN_LINE = /^(?:done[ -]when|after it merges|(?:branch|kind)\s*:|check\s*:\s*`)/i;

/** yah's own form: "P1" headings, or "Phase 1" headings with a line or a field that only yah has. */
export const isOwnForm = ({ form, word, members }: Series) =>
  form === 'named headings' &&
  word === 'phase' &&
  members.some(
    ({ entry, inside }) =>
      /^\W*p\d|\|\s*(?:branch|base|kind)\b/i.test(entry.text) || inside.some((each) => OWN_LINE.test(each.entry.text)),
  );

/** "Phase 1", "Task 2", "Story 1.3". */
function namedSeries(document: PlanDocument): Series[] {
  const { parts, source, title } = document;
  const named = parts.filter((part) => part.ordinal?.word && !isInOwnSection(part));
  return [...groupBy(named, ({ ordinal }) => ordinal?.word ?? '')].flatMap(([word, all]): Series[] => {
    const headings = all.filter(isHeading).filter((part) => part !== title || all.filter(isHeading).length === 1);
    const items = all.filter(
      (part) =>
        !isHeading(part) &&
        !part.isNested &&
        (isCheckbox(part) || isLeadIn(part, source)) &&
        !['background', 'later'].includes(placeOf(part, title)),
    );
    const form = headings.length > 0 && !(headings[0] === title && items.length > 1) ? 'named headings' : 'named items';
    const outermost = (form === 'named headings' ? headings : items).filter(
      (part, _, others) => !others.some((outer) => holds(outer, part)),
    );
    const members = withoutRepeats(outermost, title);
    if (members.length === 0) return [];
    const mentions = all.filter((part) => !isAmong(members, part));
    const spelt = members[0]?.entry.text.match(/(?![xX]\])\p{L}+(?: \p{L}{2,})?/u)?.[0];
    const name = `the "${spelt}" ${form === 'named headings' ? 'headings' : 'items'}`;
    return [
      { form, word, members: form === 'named headings' ? withSiblings(members, document) : members, mentions, name },
    ];
  });
}

/** What `yah tree --write` draws, and the decisions, may name phases and are none. */
const isInOwnSection = ({ section }: PlanPart): boolean =>
  section !== undefined && (/^\P{L}*(?:map$|decisions\b)/iu.test(section.entry.text) || isInOwnSection(section));

/** A plan may list its phases before it details them, or go over them again. The longest description is the phase. */
function withoutRepeats(parts: PlanPart[], title: PlanPart | undefined): PlanPart[] {
  const nameOf = ({ ordinal }: PlanPart) => withoutProgress(ordinal?.rest ?? '').title.toLowerCase();
  const isAside = (part: PlanPart) => placeOf(part, title) === 'background';
  const repeats = (part: PlanPart, other: PlanPart) => {
    if (part.ordinal?.number !== other.ordinal?.number || part.section === other.section) return false;
    const isAlike = nameOf(part).startsWith(nameOf(other)) || nameOf(other).startsWith(nameOf(part));
    if (isAside(part) !== isAside(other)) return isAside(part);
    return isAlike && (other.end - other.start - (part.end - part.start) || part.start - other.start) > 0;
  };
  return parts.filter((part) => !parts.some((other) => repeats(part, other)));
}

/** "Final phase: Polish" has no number, and is one of them all the same. */
function withSiblings(members: PlanPart[], { parts }: PlanDocument): PlanPart[] {
  const [first] = members;
  const word = first?.entry.text.match(/\p{L}{4,}/u)?.[0] ?? 'phase';
  const isLast = (part: PlanPart) =>
    part.entry.depth === first?.entry.depth &&
    new RegExp(String.raw`^\P{L}*(?:final|last) ${word}\b`, 'iu').test(part.entry.text);
  return parts.filter((part) => members.includes(part) || isLast(part));
}

/** "1. Settings" headings, checkboxes and numbered lists: one series for each section, unless the numbers run on. */
function unnamedSeries({ source, parts, title }: PlanDocument): Series[] {
  let lastCount = Number.NaN;
  const eligible = parts.filter((part) => {
    if (part.isNested || part === title) return false;
    // "3." after "2." is of the same list, even under a heading such as "Testing".
    const goesOn = isCheckbox(part) && countOf(part) === lastCount + 1;
    const place = placeOf(part, title);
    if (place === 'later' || (place === 'background' && !goesOn)) return false;
    if (isCheckbox(part)) lastCount = countOf(part);
    return true;
  });
  // Where finished items get a sign such as ✅, the rest of that list is what is left to do.
  const isSigned = (part: PlanPart) => isCheckbox(part) && !source.startsWith('[', part.entry.mark?.start);
  const listOf = ({ section, entry }: PlanPart) => `${section?.start} ${entry.lead.replace(/\d|\s/g, '')}`;
  const signedLists = new Set(eligible.filter(isSigned).map(listOf));
  const isTask = (part: PlanPart) => isCheckbox(part) || (isListItem(part) && signedLists.has(listOf(part)));
  const isNumberedItem = (part: PlanPart) =>
    /\d/.test(part.entry.lead) && !isTask(part) && placeOf(part, title) === 'work';
  const bySection = (form: Series['form'], members: PlanPart[]) => {
    const runs: PlanPart[][] = [];
    for (const group of groupBy(members, ({ section }) => section).values()) {
      const last = runs.at(-1);
      if (last && countOf(group[0]) === countOf(last.at(-1)) + 1) last.push(...group);
      else runs.push(group);
    }
    return runs.map((run): Series => {
      const section = run[0]?.section;
      const under =
        section && section !== title && section === run.at(-1)?.section ? ` under "${section.entry.text}"` : '';
      return { form, word: '', members: run, mentions: [], name: `the ${form}${under}` };
    });
  };
  const headings = eligible.filter((part) => isHeading(part) && part.ordinal?.word === '');
  const tasks = eligible.filter((part) => isTask(part) && !part.ordinal?.word);
  return [
    ...bySection('numbered headings', headings).filter((series) => !numbersChapters(series, title)),
    ...bySection('checkboxes', tasks),
    ...bySection('numbered items', eligible.filter(isNumberedItem)),
  ];
}

const countOf = (part: PlanPart | undefined) => Number(part?.ordinal?.number ?? part?.entry.lead.match(/\d+/)?.[0]);

/** "1. Context, 2. Design, 3. Steps" numbers a document's chapters, and not its work. */
function numbersChapters({ members }: Series, title: PlanPart | undefined): boolean {
  const [first] = members;
  if (!first || members.filter(({ inside }) => inside.some(isCheckbox)).length * 2 > members.length) return false;
  return members.length < 2 || (placeOf(first, title) === 'top' && members.some(isChapter));
}

const isChapter = ({ entry, ordinal }: PlanPart) =>
  sectionKind(entry.text) !== 'other' &&
  (ordinal?.rest.split(/\s+/).length ?? 0) <= 2 &&
  !/test|verif/i.test(entry.text);

const liesInside = (inner: Series, outer: Series) =>
  inner.members.every((part) => outer.members.some((member) => holds(member, part)));

/** An epic gives way to its stories, and a lone "Phase 3" heading to the tasks under it, if each has a number of its own. */
function givesWayTo(outer: Series, inner: Series): boolean {
  if (!liesInside(inner, outer) || isOwnForm(outer)) return false;
  if (outer.members.length === 1 && outer.members[0]?.entry.depth === 1) return true;
  const isCounted = new Set(inner.members.map(({ ordinal }) => ordinal?.number)).size === inner.members.length;
  const isGroup = isGroupWord(outer.word) || (outer.word === 'milestone' && inner.word === 'phase');
  return inner.form === 'named headings' && isCounted && (isGroup || outer.members.length === 1);
}

const marksOf = ({ members, mentions }: Series) =>
  [...members, ...mentions, ...members.flatMap(({ inside }) => inside)].filter(isCheckbox);

/** Lower is likelier. The parts that a plan ticks off are its work, unless they stand where work is not expected. */
function rankOf(series: Series, { title }: PlanDocument): number {
  if (isOwnForm(series)) return 0;
  const [first] = series.members;
  const isExpected = series.word !== '' || (first && placeOf(first, title) !== 'other');
  const isTracked =
    marksOf(series).length > 0 ||
    series.members.some((part) => isHeading(part) && withoutProgress(part.entry.text).progress);
  const tier = series.form === 'numbered items' ? 4 : !isExpected ? 3 : isTracked ? 1 : 2;
  return tier * FORMS.length + FORMS.indexOf(series.form);
}

function doubtBetween(taken: Series, other: Series, line: number, document: PlanDocument): Doubt[] {
  const hasTicks = (series: Series) => marksOf(series).some(({ entry }) => entry.mark?.status === 'closed');
  // Ticks that yah cannot match to phases may be of work that it would build again.
  const losesTicks = hasTicks(other) && marksOf(taken).length === 0;
  if (!isOwnForm(taken) && (losesTicks || rankOf(taken, document) === rankOf(other, document))) {
    const problem = `This file can be read two ways: its phases are ${taken.name} (line ${taken.members[0]?.entry.line}), or ${other.name}.`;
    return [blocking(line, problem, CONVERT)];
  }
  if (other.form === 'numbered items') return [];
  return [onlyBackground(taken, line, `${other.name} are`)];
}

/** "#### P2" under "### P1" is a mistake, whereas "#### P1.2" is a step of P1. */
export function nestedPhases({ members }: Series): Doubt[] {
  const labels = members.map(({ entry }) => labelOf(entry.text));
  const wholeNumber = (label: string) => Number.parseInt(label.slice(1), 10);
  return members.flatMap(({ entry, inside }) => {
    const outer = labelOf(entry.text);
    return inside.filter(isHeading).flatMap(({ entry: { text, line } }) => {
      const label = labelOf(text);
      if (!outer || !label || labels.includes(label) || wholeNumber(label) === wholeNumber(outer)) return [];
      const fix = `Give it as many # as ${outer} has, or another name.`;
      return blocking(line, `${label} is headed as a part of ${outer}.`, fix);
    });
  });
}
