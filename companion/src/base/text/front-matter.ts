// A lenient reader, because a YAML parser takes `source: PR #41` for `PR`, rejects a bare `**` glob and a title
// with a colon, and is ten times slower over a folder of notes.
import { asText, parseJson } from '../files/json.ts';

/** Each key's lines: what follows its colon, then those that continue it. */
export type FrontMatterFields = Map<string, string[]>;

const FRONT_MATTER = /^\s*---[ \t]*\n(|[\s\S]*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const KEY = /^["']?([A-Za-z_][\w-]*(?: [\w-]+)*)["']?[ \t]*:[ \t]*(.*)/;
const QUOTED = /^(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)'|\u201c([^\u201d]*)\u201d)\s*(?:#.*)?$/;
const LIST_ITEM = /\s*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|(?:\{[^{}]*\}|[^,])+)/g;

/** Takes text with `\n` line endings. */
export function splitFrontMatter(text: string): { fields: FrontMatterFields; body: string } {
  const fields: FrontMatterFields = new Map();
  const found = FRONT_MATTER.exec(text);
  let lines: string[] = [];
  const written = found?.[1]?.split('\n') ?? [];
  const margin = Math.max(0, written[0]?.search(/\S/) ?? 0);
  for (const line of written) {
    const key = KEY.exec(margin > 0 && line.search(/\S/) === margin ? line.slice(margin) : line);
    if (key) {
      lines = [(key[2] ?? '').trimEnd()];
      fields.set((key[1] ?? '').toLowerCase(), lines);
    } else if (line.trim() !== '' && line[0] !== '#') lines.push(line.trim());
  }
  return { fields, body: text.slice(found?.[0].length) };
}

/** Matches a key's line and those that continue it, with any line ending. */
export function wholeField(key: string): RegExp {
  const eol = String.raw`(?:\r\n|\r(?!\n)|\n)`;
  const continuation = String.raw`(?:(?:#.*|[ \t]*)${eol})*(?!#|${KEY.source}).*\S[ \t]*${eol}`;
  return new RegExp(String.raw`^${key}[ \t]*:.*${eol}(?:${continuation})*`, 'im');
}

export function textField(fields: FrontMatterFields, key: string): string {
  const lines = fields.get(key);
  if (!lines) return '';
  const first = lines[0] ?? '';
  if (lines.length === 1) return unquote(first);
  if (/^[>|][+\d-]*$/.test(first)) return lines.slice(1).join(' ');
  return isBlockList(lines) ? listField(fields, key).join(', ') : unquote(lines.join(' ').trim());
}

export function listField(fields: FrontMatterFields, key: string): string[] {
  const lines = fields.get(key);
  if (!lines) return [];
  if (!isBlockList(lines)) return splitList(lines.join(' ').trim());
  const items = lines.filter((line) => line[0] === '-').map((line) => unquote(line.slice(1).trim()));
  return items.filter((item) => item !== '');
}

/** `[a, "b"]` or `a, b`. A comma inside quotes or a glob's braces divides nothing. */
export function splitList(text: string): string[] {
  const inner = unquote(text).replace(/^\[(.*)\](?:\s+#.*)?$/, '$1');
  const items = (inner.match(LIST_ITEM) ?? []).map((item) => unquote(item.trim()));
  return items.filter((item) => item !== '');
}

/** Whether YAML, and so Obsidian, would take part of the value for a comment. */
export function looksCommented(fields: FrontMatterFields, key: string): boolean {
  const lines = fields.get(key) ?? [];
  return !/^["'[>|]/.test(lines[0] ?? '') && lines.some((line) => /^(?:- +)?[^"' -].*\s#/.test(line));
}

/** A value as both this reader and YAML read it back. */
export function printValue(value: string | string[]): string {
  if (Array.isArray(value)) return `[${value.map((item) => quoteUnless(/^[a-z][\w-]*$/i, item)).join(', ')}]`;
  return quoteUnless(/^[a-z][\w ,.()/-]*[\w.)]$/i, value);
}

function quoteUnless(plain: RegExp, value: string): string {
  return plain.test(value) && !/^(true|false|null|yes|no|on|off)$/i.test(value) ? value : JSON.stringify(value);
}

function isBlockList(lines: string[]): boolean {
  return lines.length > 1 && (lines[0] === '' || lines[0]?.[0] === '#') && lines.some((line) => line[0] === '-');
}

function unquote(value: string): string {
  const quoted = QUOTED.exec(value);
  if (!quoted) return value === 'null' || value === '~' ? '' : value;
  const double = quoted[1];
  if (double === undefined) return quoted[2]?.replaceAll("''", "'") ?? quoted[3] ?? '';
  return double.includes('\\') ? (asText(parseJson(`"${double}"`)) ?? double) : double;
}
