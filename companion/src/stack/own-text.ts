// The prose that yah writes in a description, in named parts that people may edit too. Each part's marker has a digest
// of every line that yah wrote there. So yah can replace its own lines, and keep any that a person added or changed.
import { createHash } from 'node:crypto';
import * as z from 'zod';
import { commentJson } from '../../../action/src/map/escape.ts';
import { findMarkers, jsonOf, newlineOf } from '../../../action/src/map/markers.ts';

// Not `/yah:text`: a squash commit's message leaves out whatever stands in such a pair.
const END = '<!-- yah:text-end -->';
const openingSchema = z.object({ name: z.string(), lines: z.array(z.string()) });

const digestOf = (line: string) => createHash('sha1').update(line.trim()).digest('hex').slice(0, 6);
const linesOf = (text: string) => text.split(/\r?\n/);
const digestsOf = (text: string) => linesOf(text).flatMap((line) => (line.trim() ? digestOf(line) : []));

export interface Part {
  name: string;
  /** The lines that are still as yah wrote them. */
  own: string;
  theirs: string;
  /** Of all that yah last wrote. */
  digests: string[];
  start: number;
  end: number;
}

export function partsOf(body: string): Part[] {
  return findMarkers(body).flatMap((opening, index, markers) => {
    const closing = markers[index + 1];
    const isPair = opening.name === 'text' && closing?.name === 'text-end';
    const known = isPair ? openingSchema.safeParse(jsonOf(opening)).data : undefined;
    if (!known || !closing) return [];
    const lines = linesOf(body.slice(opening.end, closing.start));
    const isOwn = (line: string) => known.lines.includes(digestOf(line));
    const joined = (some: string[]) => some.join('\n').replace(/^\n+/, '').trimEnd();
    const own = joined(lines.filter((line) => isOwn(line) || line.trim() === ''));
    const theirs = joined(lines.filter((line) => !isOwn(line)));
    return { name: known.name, own, theirs, digests: known.lines, start: opening.start, end: closing.end };
  });
}

export function printPart(name: string, text: string, shown = text): string {
  return [`<!-- yah:text ${commentJson({ name, lines: digestsOf(text) })} -->`, shown, END].filter(Boolean).join('\n');
}

/** A line that a person has changed or deleted does not come back. */
export function rewritten(body: string, part: Part, text: string): string {
  if (digestsOf(text).join() === part.digests.join()) return body;
  const isTakenOut = (digest: string) => part.digests.includes(digest) && !digestsOf(part.own).includes(digest);
  const own = linesOf(text).filter((line) => !isTakenOut(digestOf(line)));
  const shown = [own.join('\n').trim(), part.theirs].filter(Boolean).join('\n\n');
  const printed = printPart(part.name, text, shown).replaceAll('\n', newlineOf(body));
  return body.slice(0, part.start) + printed + body.slice(part.end);
}
