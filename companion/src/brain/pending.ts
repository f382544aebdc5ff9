// _pending.md: one list item for each note that has no source yet, with the rest of the note indented under it.
import { newlineOf } from '../../../action/src/map/markers.ts';
import { listField, printValue, splitFrontMatter, textField } from '../base/text/front-matter.ts';
import type { NoteDraft } from './note.ts';

export interface PendingNote extends NoteDraft {
  supersedes?: string;
}

export const EMPTY_PENDING = `# Pending notes

These have no source, so they are never recalled. \`yah brain pending\` lists, accepts and drops them.

`;

const ENTRY = /^[-*+] +\S.*(?:\r?\n|$)(?:(?:[ \t]*\r?\n)*[ \t]+\S.*(?:\r?\n|$))*/gm;
const FIELD = /^(tags|paths|source|supersedes): /;

export function parsePending(text: string): PendingNote[] {
  return (text.match(ENTRY) ?? []).map((entry) => {
    const [title = '', ...lines] = entry
      .slice(2)
      .trim()
      .split(/\r?\n {0,2}/);
    const firstField = lines.findLastIndex((line, index) => index === 0 || !FIELD.test(line)) + 1;
    const { fields } = splitFrontMatter(['---', ...lines.slice(firstField), '---'].join('\n'));
    return {
      title,
      summary: lines[0]?.trim() || title,
      detail: lines.slice(1, firstField).join('\n').trim(),
      tags: listField(fields, 'tags'),
      paths: listField(fields, 'paths'),
      source: textField(fields, 'source'),
      supersedes: textField(fields, 'supersedes') || undefined,
    };
  });
}

/** Adds a note, unless it is already there. */
export function withPending(text: string, { title, summary, detail, tags, paths, source, supersedes }: PendingNote) {
  const fields = Object.entries({ tags, paths, source, supersedes }).flatMap(([key, value]) =>
    value?.length ? `${key}: ${printValue(value)}` : [],
  );
  // The blank line keeps a last line of detail from being read as a field.
  const lines = [summary, ...(detail ? [...detail.split('\n'), ''] : []), ...fields];
  const eol = newlineOf(text);
  const entry = [`- ${title}`, ...lines.map((line) => line && `  ${line}`)].join(eol).trimEnd() + eol;
  if (text.match(ENTRY)?.includes(entry)) return text;
  return text + (text === '' || text.endsWith('\n') ? '' : eol) + entry;
}

export function withoutPending(text: string, index: number): string {
  let seen = 0;
  return text.replace(ENTRY, (entry) => (seen++ === index ? '' : entry));
}
