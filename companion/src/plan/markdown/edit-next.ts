// NEXT is written in the newest dated entry or, while several phases are under way, under each of them.

import { oneLine } from '../../base/text/wording.ts';
import { datedNext, type PlacedNext, type PlacedPhase, readDocument, type StateDocument } from './document.ts';
import { linesAfter, nestedLead, removeLines, type Splice, sectionAt } from './splice.ts';

const KEPT_ENTRIES = 5;

export interface NextText {
  text: string;
  at?: string;
}

export function setDatedNext(document: StateDocument, next: NextText, today: string): Splice[] {
  const { source } = document;
  const dated = document.dated.filter(({ date }) => date);
  const [newest] = dated;
  // An entry dated ahead, from another time zone say, would hide a new one.
  if (newest?.date && newest.date >= today) {
    const present = datedNext(document);
    return present ? rewrite(source, present, next) : [linesAfter(source, newest.heading.end, nextLines('- ', next))];
  }
  const oldestFirst = dated.some(({ heading }) => heading.start < (newest?.heading.start ?? 0));
  const offset =
    (oldestFirst ? newest && endOfEntry(document, newest.heading.start) : newest?.heading.start) ?? document.end;
  const heading = `${'#'.repeat(newest?.heading.depth ?? 2)} ${today}`;
  const dropped = dated.slice(KEPT_ENTRIES - 1).flatMap(({ heading: { start }, next: old }) => {
    const end = endOfEntry(document, start);
    const hasOpenTask = document.tasks.some(
      ({ entry, task }) => entry.start > start && entry.start < end && task.status !== 'closed',
    );
    // An entry with no NEXT is someone's notes, and an open task is still work.
    return old && !hasOpenTask ? [{ start, end, text: '' }] : [];
  });
  return [sectionAt(source, offset, [heading, ...nextLines('- ', next)]), ...dropped];
}

/** The dated entries of `before` that `after` no longer has, as they were written. */
export function droppedEntries(before: string, after: string): string {
  const [document, { dated }] = [readDocument(before), readDocument(after)];
  const dropped = document.dated.filter(({ heading }) => !dated.some((each) => each.heading.text === heading.text));
  return dropped
    .map(({ heading: { start } }) => `${before.slice(start, endOfEntry(document, start)).trimEnd()}\n\n`)
    .join('');
}

export function setOwnNext(source: string, { entry, next: present }: PlacedPhase, next: NextText): Splice[] {
  return present ? rewrite(source, present, next) : [linesAfter(source, entry.end, nextLines(nestedLead(entry), next))];
}

export function removeNext(source: string, present: PlacedNext | undefined): Splice[] {
  if (!present) return [];
  const spans = [{ start: present.entry.start, end: present.value.end }, ...(present.stamp ? [present.stamp] : [])];
  return spans.map((span) => removeLines(source, span));
}

function rewrite(source: string, { entry, value, stamp, isBare }: PlacedNext, { text, at }: NextText): Splice[] {
  const space = /\s/.test(source.charAt(value.start - 1)) ? '' : ' ';
  return [
    { ...value, text: `${space}${isBare ? 'Next: ' : ''}${oneLine(text)}${at ? `\n${entry.lead}At: ${at}` : ''}` },
    ...(stamp ? [removeLines(source, stamp)] : []),
  ];
}

const nextLines = (lead: string, { text, at }: NextText) => [
  `${lead}Next: ${oneLine(text)}`,
  ...(at ? [`${lead}At: ${at}`] : []),
];

/** Where the section that starts here ends, its subsections included. */
function endOfEntry({ entries, end, plans, followUps, dated }: StateDocument, start: number): number {
  const own = entries.find((entry) => entry.start === start)?.depth ?? 0;
  const meaningful = new Set([...plans, ...followUps, ...dated].map(({ heading }) => heading));
  const after = entries.find(
    (entry) => entry.start > start && entry.depth > 0 && (entry.depth <= own || meaningful.has(entry)),
  );
  return after?.start ?? end;
}
