// Edits to a YAML file that keep every other byte. Each gives undefined where the file's layout does not allow it.
import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, parse, parseDocument } from 'yaml';
import { newlineOf } from '../../../../action/src/map/markers.ts';

type Path = (string | number)[];

/**
 * Sets the value at `path` to the YAML in `source`, and adds the keys that are missing. A new key goes last, or with
 * `heading` first, under those lines of comment. Between braces it goes first.
 */
export function withEntry(text: string, path: Path, source: string, heading?: string): string | undefined {
  const edited = parseDocument(text).hasIn(path) ? replaced(text, path, source) : added(text, path, source, heading);
  return checked(text, edited, (value) => setIn(value, path, parse(source)));
}

/** Puts the YAML in `source` into the block list at `path`, before the item at `index`. */
export function withItem(text: string, path: Path, index: number, source: string): string | undefined {
  const start = spanOf(text, [...path, index])?.start ?? 0;
  const dash = text.slice(lineStart(text, start), start);
  if (!/^ *- +$/.test(dash)) return undefined;
  const item = indented(text, source, dash.length) + newlineOf(text) + dash;
  const items = (list: unknown) => (list as unknown[]).toSpliced(index, 0, parse(source));
  return checked(text, text.slice(0, start) + item + text.slice(start), (value) =>
    setIn(value, path, items(getIn(value, path))),
  );
}

/** A JSON string is also a YAML string, whatever is in it. */
export const flowList = (items: readonly string[]) => `[${items.map((item) => JSON.stringify(item)).join(', ')}]`;

function replaced(text: string, path: Path, source: string): string | undefined {
  const span = spanOf(text, path);
  if (!span) return undefined;
  // A block list may stand level with its key, where a one-line value may not.
  const gap = text[span.start] === '-' ? '  ' : text[span.start - 1] === ':' ? ' ' : '';
  return text.slice(0, span.start) + gap + source + text.slice(span.end);
}

function added(text: string, path: Path, source: string, heading?: string): string | undefined {
  const document = parseDocument(text);
  const depth = path.findIndex((_, index) => !document.hasIn(path.slice(0, index + 1)));
  const keys = path.slice(depth).map((key, level) => `${'  '.repeat(level)}${key}:`);
  const entry = `${keys.join('\n')} ${indented('', source, 2 * keys.length - 2)}`;
  const newline = newlineOf(text);
  const parent = path.slice(0, depth);
  const map = document.getIn(parent, true);
  const span = spanOf(text, parent);
  if (span && isMap(map) && map.flow) {
    const pair = path.slice(depth + 1).reduceRight((inner, key) => `{ ${key}: ${inner} }`, source);
    const after = map.items.length > 0 ? ',' : ' ';
    return `${text.slice(0, span.start + 1)} ${path[depth]}: ${pair}${after}${text.slice(span.start + 1)}`;
  }
  if (depth === 0) return text + (/[^\n]$/.test(text) ? newline : '') + indented(text, entry, 0) + newline;
  if (!span || !isMap(map)) return undefined;
  const column = span.start - lineStart(text, span.start);
  if (heading !== undefined) {
    // The comments above the first key stay with that key.
    let top = lineStart(text, span.start);
    while (/^\s*#/.test(text.slice(lineStart(text, top - 1), top))) top = lineStart(text, top - 1);
    return (
      text.slice(0, top) + ' '.repeat(column) + indented(text, heading + entry, column) + newline + text.slice(top)
    );
  }
  const end = span.end + text.slice(span.end).search(/\r?\n|$/);
  return text.slice(0, end) + indented(text, `\n${entry}`, column) + text.slice(end);
}

/** An anchor can carry an edit to other places, such as a deploy's branch filter. So the result is read back. */
function checked(before: string, edited: string | undefined, change: (value: unknown) => unknown) {
  const document = parseDocument(edited ?? '');
  if (edited === undefined || document.errors.length > 0) return undefined;
  try {
    return isDeepStrictEqual(document.toJS(), change(parseDocument(before).toJS())) ? edited : undefined;
  } catch {
    // An alias has lost its anchor.
    return undefined;
  }
}

const getIn = (value: unknown, path: Path) => path.reduce((inner, key) => Object(inner)[key], value);

function setIn(value: unknown, [key, ...rest]: Path, wanted: unknown): unknown {
  if (key === undefined) return wanted;
  const inner = setIn(getIn(value, [key]), rest, wanted);
  return Array.isArray(value) ? value.with(Number(key), inner) : { ...Object(value), [key]: inner };
}

function spanOf(text: string, path: Path) {
  const node = parseDocument(text).getIn(path, true);
  if (!isNode(node) || !node.range) return undefined;
  const [start, end] = node.range;
  return { start, end: start + text.slice(start, end).trimEnd().length };
}

const lineStart = (text: string, offset: number) => text.lastIndexOf('\n', offset - 1) + 1;

/** Indents each line but the first, and ends them as the file does. */
const indented = (text: string, lines: string, column: number) =>
  lines.replaceAll('\n', newlineOf(text) + ' '.repeat(column));
