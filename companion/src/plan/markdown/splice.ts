// Changes to a text as spans and replacements, so that every other byte stays.
import type { Entry, Span } from './outline.ts';

/** Line breaks in `text` are written as the file's own. */
export interface Splice extends Span {
  text: string;
}

export function applySplices(source: string, splices: Splice[]): string {
  const lineEnd = source.match(/\r\n?|\n/)?.[0] ?? '\n';
  let [result, at] = ['', 0];
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += source.slice(at, Math.max(at, start)) + text.replaceAll('\n', lineEnd);
    at = Math.max(at, end);
  }
  return result + source.slice(at);
}

export const insertAt = (offset: number, text: string): Splice => ({ start: offset, end: offset, text });

/** New lines after the line that holds `offset`. */
export function linesAfter(source: string, offset: number, lines: string[]): Splice {
  return insertAt(offset + source.slice(offset).search(/[\r\n]|$/), lines.map((line) => `\n${line}`).join(''));
}

export function removeLines(source: string, { start, end }: Span): Splice {
  return { start, end: end + (source.slice(end).match(/^[^\r\n]*(?:\r\n?|\n|$)/)?.[0].length ?? 0), text: '' };
}

/** A section that starts at `offset`, a line's start or the file's end, with a blank line on each side. */
export function sectionAt(source: string, offset: number, lines: string[]): Splice {
  const before = source.slice(0, offset);
  const breaks = before.slice(before.trimEnd().length).match(/\r\n?|\n/g)?.length ?? 0;
  const gap = before.trim() === '' ? '' : '\n'.repeat(Math.max(2 - breaks, 0));
  return insertAt(offset, `${gap}${lines.join('\n')}\n${offset < source.length ? '\n' : ''}`);
}

/** What starts a bullet nested under this one. */
export const nestedLead = ({ lead }: Pick<Entry, 'lead'>) => `${lead.replace(/\S/g, ' ') || '  '}- `;
