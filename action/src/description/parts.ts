// The named parts of a description that the companion writes. Each part's marker has a digest of every line that yah
// wrote there, which tells those lines from any that a person added or changed.
import { createHash } from 'node:crypto';
import * as z from 'zod';
import { commentJson } from '../map/escape.ts';
import { findMarkers, jsonOf } from '../map/markers.ts';

// Not `/yah:text`: a squash commit's message leaves out whatever stands in such a pair.
const END = '<!-- yah:text-end -->';
const openingSchema = z.object({ name: z.string(), lines: z.array(z.string()) });

export const digestOf = (line: string) => createHash('sha1').update(line.trim()).digest('hex').slice(0, 6);
const linesOf = (text: string) => text.split(/\r?\n/);
export const digestsOf = (text: string) => linesOf(text).flatMap((line) => (line.trim() ? digestOf(line) : []));

export interface ProsePart {
  name: string;
  /** All that stands between its markers. */
  lines: string[];
  /** The lines that are still as yah wrote them. */
  own: string;
  theirs: string;
  /** Of all that yah last wrote. */
  digests: string[];
  start: number;
  end: number;
}

export function partsOf(body: string): ProsePart[] {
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
    return { name: known.name, lines, own, theirs, digests: known.lines, start: opening.start, end: closing.end };
  });
}

export function printPart(name: string, text: string, shown = text): string {
  return [`<!-- yah:text ${commentJson({ name, lines: digestsOf(text) })} -->`, shown, END].filter(Boolean).join('\n');
}
