// Finds the plans, tasks and dated entries of STATE.md, each with its place in the text. Reading and editing both start here.

import { unescape as percentDecoded } from 'node:querystring';
import { oneLine } from '../../base/text/wording.ts';
import type { Next, Phase, Plan, Task } from '../state.ts';
import {
  type Entry,
  isListedUnder,
  type Outline,
  outline,
  type Section,
  type Span,
  sectionsOf,
  valueAfter,
} from './outline.ts';
import { ALNUM, anyCase } from './patterns.ts';
import { labelOf, type PhaseLine, readPhaseLine, readTaskTitle, valuesOf } from './phase-line.ts';

interface PlacedTask {
  task: Task;
  entry: Entry;
}

export interface PlacedNext {
  next: Next;
  entry: Entry;
  /** Its text, with the list under it if it has one. */
  value: Span;
  /** It stands under a "Next" heading, and has no keyword of its own. */
  isBare?: boolean;
  stamp?: Entry;
}

export interface PlacedPhase {
  phase: Phase;
  entry: Entry;
  syntax: PhaseLine;
  /** All that is indented under it. */
  body: Entry[];
  next?: PlacedNext;
  parked?: Entry;
}

export interface PlacedPlan {
  plan: Plan;
  heading: Entry;
  phases: PlacedPhase[];
  /** Its own section, then those of its subheadings. */
  sections: Section[];
}

interface DatedEntry {
  heading: Entry;
  /** Its own section, then those of its subheadings. */
  sections: Section[];
  /** Undefined for a date that is not year-first. */
  date?: string;
  order: string;
  next?: PlacedNext;
}

export interface StateDocument extends Outline {
  sections: Section[];
  plans: PlacedPlan[];
  /** Every checkbox line that is not a phase. */
  tasks: PlacedTask[];
  followUps: Section[];
  /** Newest first. */
  dated: DatedEntry[];
  /** One that no dated entry or phase holds, and so is never shown. */
  undatedNext?: PlacedNext;
  aim?: Span & { text: string };
}

const NEXT = /^next\s*:/i;
const NEXT_LOOSELY = anyCase`^[^${ALNUM}\x60~]*next(?: steps?| up| actions?)?(?:\s*[:：–—]|\s+--?(?=\s))`;
const NEXT_HEADING = anyCase`^[^${ALNUM}\x60~]*next(?: steps?| up| actions?)?[^${ALNUM}]*$`;
const STAMP = /^at\s*:\s*`?([0-9a-f]{7,64})\b/i;
const PARKED = /^parked\s*:(?:\s*next was:?)?/i;

export function readDocument(source: string): StateDocument {
  const parts = outline(source);
  const document: StateDocument = {
    ...parts,
    sections: sectionsOf(parts),
    plans: [],
    tasks: [],
    followUps: [],
    dated: [],
  };
  let open: PlacedPlan | undefined;
  let day: DatedEntry | undefined;
  for (const section of document.sections) {
    const { heading, entries } = section;
    const named = heading && planHeading(heading);
    const isDated = heading && !named && !labelOf(heading.text) && (datedHeading(heading) || hasOtherDate(heading));
    if (heading && named) {
      open = { plan: { ...named, phases: [], line: heading.line }, heading, phases: [], sections: [] };
      document.plans.push(open);
    } else if (heading && (isDated || isFollowUps(heading) || heading.depth <= (open?.heading.depth ?? 0))) {
      open = undefined;
    }
    if (heading && (named || isFollowUps(heading) || heading.depth <= (day?.heading.depth ?? 0))) day = undefined;
    if (heading && isFollowUps(heading)) document.followUps.push(section);
    else if (isDated) {
      day = { heading, sections: [], order: '', ...datedHeading(heading) };
      document.dated.push(day);
    }
    if (!isDated) document.aim ??= entries.map((entry) => valueAfter(/^aim\s*:/i, entry, source)).find(Boolean);

    open?.sections.push(section);
    const phases = open ? addPhases(open, section, source) : new Set();
    const loose = entries.filter((entry) => !phases.has(entry));
    if (day) day.sections.push(section);
    else if (phases.size === 0 || !heading || named) {
      const owned = new Set(open?.phases.flatMap(({ body }) => body));
      document.undatedNext ??= sectionNext([{ ...section, entries: loose.filter((each) => !owned.has(each)) }], source);
    }
    document.tasks.push(...loose.flatMap(taskOf));
  }
  for (const each of document.dated) each.next = sectionNext(each.sections, source);
  const nexts = new Set(document.dated.map(({ next }) => next?.entry));
  document.tasks = document.tasks.filter(({ entry, task }) => task.waitsOnYou || !nexts.has(entry));
  // Entries of one day keep the direction that the file runs in.
  const orders = document.dated.map(({ order }) => order).filter(Boolean);
  if ((orders[0] ?? '') < (orders.at(-1) ?? '')) document.dated.reverse();
  document.dated.sort((a, b) => Number(a.order < b.order) - Number(a.order > b.order));
  return document;
}

/** The NEXT of the newest day. */
export function datedNext({ dated }: StateDocument): PlacedNext | undefined {
  return dated.find((entry) => entry.date === dated[0]?.date && entry.next)?.next;
}

/** Nesting goes by indentation, as people read it: Markdown would not nest two spaces under `1.`. */
function addPhases(placed: PlacedPlan, { heading, entries }: Section, source: string): Set<Entry> {
  const groups: { entry: Entry; body: Entry[] }[] = [];
  let group: (typeof groups)[number] | undefined;
  for (const entry of entries) {
    const labelled = entry.mark && labelOf(entry.text);
    if (group && entry.indent > group.entry.indent + (labelled ? 1 : 0)) group.body.push(entry);
    // Without a bullet or a label, "✅ Approved" is a remark.
    else if (labelled || (entry.mark && entry.lead.trim() !== '' && heading === placed.heading)) {
      group = { entry, body: [] };
      groups.push(group);
    } else if (PARKED.test(entry.text)) group?.body.push(entry);
    else group = undefined;
  }
  for (const { entry, body } of groups) {
    const syntax = readPhaseLine(entry.text);
    const next = findNext(body, source);
    const parked = body.find((each) => PARKED.test(each.text));
    const phase: Phase = {
      label: syntax.label ?? `P${placed.phases.length + 1}`,
      title: syntax.title,
      status: entry.mark?.status ?? 'open',
      ...valuesOf(syntax),
      waitsOnYou: syntax.waitsOnYou,
      subtasks: body.flatMap(taskOf).map(({ task }) => task),
      next: next?.next,
      parked: parked && valueAfter(PARKED, parked, source)?.text,
      line: entry.line,
    };
    placed.plan.phases.push(phase);
    placed.phases.push({ phase, entry, syntax, body, next, parked });
  }
  return new Set(groups.map(({ entry }) => entry));
}

function taskOf(entry: Entry): PlacedTask[] {
  if (!entry.mark) return [];
  return [{ entry, task: { ...readTaskTitle(entry.text), status: entry.mark.status, line: entry.line } }];
}

/** A plain line comes first, then a checkbox that is not ticked, then a heading. */
function sectionNext(sections: Section[], source: string): PlacedNext | undefined {
  const first = (read: (section: Section) => PlacedNext | undefined) => sections.map(read).find(Boolean);
  return (
    first(({ entries }) => findNext(entries, source)) ??
    first(({ entries }) => findNext(entries, source, isUnfinished)) ??
    first((section) => nextUnderHeading(section, source))
  );
}

const isUnfinished = ({ mark }: Entry) => mark?.status !== 'closed';

function nextUnderHeading({ heading, entries }: Section, source: string): PlacedNext | undefined {
  if (!heading) return undefined;
  if (!NEXT_HEADING.test(heading.text)) return findNext([{ ...heading, depth: 0 }, ...entries], source);
  const stamp = entries.find(({ text }) => STAMP.test(text));
  const [entry, ...others] = entries.filter((each) => each !== stamp && isUnfinished(each) && each.text.trim() !== '');
  if (!entry) return undefined;
  const start = entry.mark ? entry.mark.end : entry.start + entry.lead.length;
  const more = others.filter(({ lead, indent }) => lead.trim() !== '' && indent <= entry.indent).length;
  const text = oneLine(source.slice(start, entry.end));
  const next = { text, at: stamp?.text.match(STAMP)?.[1], more, line: entry.line };
  return { next, entry, stamp, value: { start, end: entry.end }, isBare: true };
}

function findNext(entries: Entry[], source: string, mayHold = ({ mark }: Entry) => !mark): PlacedNext | undefined {
  const find = (keyword: RegExp) => entries.find((each) => mayHold(each) && keyword.test(each.text));
  const entry = find(NEXT) ?? find(NEXT_LOOSELY);
  const value = entry && valueAfter(NEXT_LOOSELY, entry, source);
  if (!entry || !value) return undefined;
  const following = entries.slice(entries.indexOf(entry) + 1);
  const stamp = following.find((each) => STAMP.test(each.text));
  const isStep = (each: Entry) => each !== stamp && isListedUnder(entry, each);
  const afterSteps = following.findIndex((each) => !isStep(each));
  const steps = value.text === '' ? following.slice(0, afterSteps < 0 ? undefined : afterSteps) : [];
  const text = value.text || oneLine(steps[0]?.text ?? '');
  if (text === '') return undefined;
  const next = { text, at: stamp?.text.match(STAMP)?.[1], more: Math.max(steps.length - 1, 0), line: entry.line };
  return { next, entry, stamp, value: { start: value.start, end: steps.at(-1)?.end ?? value.end } };
}

const PLAN = anyCase`^[^${ALNUM}]*plan(?:\s*[:：–—]|\s+--?\s)\s*(.*)$`;
const FILE = anyCase`\s*\((?:\x60|\[\[)?((?:[^()\x60]|\([^()]*\))+\.(?:md|markdown|mdx|txt|json))(?:\x60|\]\])?\)[^${ALNUM}]*$`;

function planHeading({ text, link }: Entry): { title: string; file?: string } | undefined {
  const named = oneLine(text).match(PLAN)?.[1];
  if (named === undefined) return undefined;
  const linked =
    link && !/^(?:[a-z]+:\/\/|mailto:|#)/i.test(link) ? percentDecoded(link.replace(/#.*/, '')) : undefined;
  return { title: named.replace(FILE, ''), file: linked ?? named.match(FILE)?.[1]?.replace(/(?<!^\w:.*)\\/g, '/') };
}

const FOLLOW_UPS = anyCase`^[^${ALNUM}]*follow[\s\u2010-\u2015-]?ups?\b`;
const isFollowUps = ({ text }: Entry) => FOLLOW_UPS.test(text);

/** Sorts as text. Only a year-first date has one, since 09/10 is September to some and October to others. */
function datedHeading({ text }: Entry): { date: string; order: string } | undefined {
  const [, year, month = '', day = '', hour = '', minute = ''] =
    text.match(
      /(?<!\d)(\d{4})[\p{Pd}/.](0?[1-9]|1[0-2])[\p{Pd}/.](0?[1-9]|[12]\d|3[01])(?!\d)(?:[T ,(]+(\d\d?):(\d\d))?/u,
    ) ?? [];
  if (!year) return undefined;
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  return { date, order: `${date} ${hour.padStart(2, '0')}:${minute}` };
}

const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*';
const OTHER_DATE = new RegExp(
  String.raw`(?<![\d.])\d\d?(?:/\d\d?/\d\d(?:\d\d)?|[.-]\d\d?[.-]\d{4})(?!\d)|\b${MONTH}\.? \d\d?\w*,? \d{4}|\d[a-z]{0,2}[ -]${MONTH},?[ -]\d{4}`,
  'i',
);

const hasOtherDate = ({ text }: Entry) => OTHER_DATE.test(text);
