// A Markdown plan as parts that hold other parts: a heading holds its section, and a list item what is indented under it.
import type { Entry, Outline, Span } from '../markdown/outline.ts';
import { textOf } from './reading.ts';
import { type Ordinal, ordinalOf, sectionKind } from './words.ts';

export interface PlanPart extends Span {
  entry: Entry;
  ordinal?: Ordinal;
  /** The heading that it stands under. */
  section?: PlanPart;
  /** It is indented under a list item. */
  isNested: boolean;
  /** All that it holds, at any depth. */
  inside: PlanPart[];
}

export const isHeading = ({ entry }: PlanPart) => entry.depth > 0;
export const isListItem = ({ entry }: PlanPart) => entry.lead.trim() !== '';
export const isCheckbox = (part: PlanPart) => part.entry.mark !== undefined && isListItem(part);
export const holds = (outer: Span, inner: Span) => outer.start < inner.start && inner.start < outer.end;
/** Whether it is one of `spans`, or inside one. */
export const isAmong = (spans: Span[], part: PlanPart) => spans.some((span) => span === part || holds(span, part));

/** A heading's section, without the heading. */
export const bodyOf = (source: string, { entry, end }: PlanPart) => textOf(source, { start: entry.end, end });

export function partsOf({ source, entries }: Outline): PlanPart[] {
  const open: PlanPart[] = [];
  return entries.map((entry) => {
    const ordinal = ordinalOf(entry.depth > 0 ? entry.text : entry.text.replace(/^\(\d{4}-[^()]*\)\s*/, ''));
    const part: PlanPart = { entry, ordinal, start: entry.start, end: source.length, isNested: false, inside: [] };
    const ended = open.findIndex((outer) => !goesOn(outer, part, source));
    for (const outer of open.splice(ended < 0 ? open.length : ended)) outer.end = entry.start;
    part.section = open.findLast(isHeading);
    part.isNested = open.some((each) => !isHeading(each) && isListItem(each));
    for (const outer of open) outer.inside.push(part);
    if (isHeading(part) || isListItem(part) || isLeadIn(part, source)) open.push(part);
    else part.end = entry.end;
    return part;
  });
}

/** A bold "Unit 2: …" that is no heading still opens all that follows it, up to the next of its kind. */
export function isLeadIn({ entry, ordinal }: PlanPart, source: string): boolean {
  const before = source.slice(entry.start + entry.lead.length, entry.offsets[0]);
  return entry.depth === 0 && entry.indent === 0 && Boolean(ordinal?.word) && /\*\*|__/.test(before);
}

function goesOn(outer: PlanPart, next: PlanPart, source: string): boolean {
  if (isHeading(next)) return isHeading(outer) && outer.entry.depth < next.entry.depth;
  if (isHeading(outer) || (isListItem(outer) && next.entry.indent > outer.entry.indent + 1)) return true;
  // Kiro may set 2.1 flush under 2.
  if (isCheckbox(outer) && isCheckbox(next) && next.ordinal?.number.startsWith(`${outer.ordinal?.number}.`))
    return true;
  return isLeadIn(outer, source) && !(isLeadIn(next, source) && next.ordinal?.word === outer.ordinal?.word);
}

/** What the headings above a part say of it. The document's title says nothing. */
export function placeOf({ section }: PlanPart, title: PlanPart | undefined): ReturnType<typeof sectionKind> | 'top' {
  if (!section || section === title) return 'top';
  const [own, above] = [sectionKind(section.entry.text), placeOf(section, title)];
  return own === 'other' && above !== 'top' ? above : above === 'later' ? above : own;
}
