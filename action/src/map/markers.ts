// Finds yah's comments in a body. A Markdown parser can take seconds on a hostile body, and a run reads
// every open pull request, so this is one pass over the lines that knows only what makes a marker a quotation.

export interface Marker {
  /** `map` for `<!-- yah:map -->`, and `/map` for `<!-- /yah:map -->`. */
  name: string;
  /** What follows the name inside the comment. */
  payload: string;
  start: number;
  end: number;
}

interface TextSpan {
  start: number;
  end: number;
}

interface Fence {
  run: string;
  /** A fence in a list item also ends where the item does. */
  nested: boolean;
}

const FENCE_OPENING = /^([ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?)(`{3,}(?=[^`]*$)|~{3,})/;
const QUOTED_LINE = /^(?: {0,3}>| {4}|\t)/;
const BACKTICKS_FIRST = /^[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?```/;
const CODE_SPAN = /(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)/gs;
const MARKER = /<!--\s*(\/?)yah:([a-z-]+?)(?=\s|-->)((?:(?!<!--)[\s\S])*?)-->/y;

/** Every marker that is not in code or a block quote. */
export function findMarkers(text: string): Marker[] {
  if (!text.includes('yah:')) return [];
  const markers: Marker[] = [];
  for (const { line, offset } of unquotedLines(text)) {
    if (!line.includes('<!--')) continue;
    for (const { index } of line.replace(CODE_SPAN, (span) => ' '.repeat(span.length)).matchAll(/(?<!\\)<!--/g)) {
      MARKER.lastIndex = offset + index;
      const match = MARKER.exec(text);
      if (!match) continue;
      const [, slash, name, payload = ''] = match;
      markers.push({ name: `${slash}${name}`, payload: payload.trim(), start: match.index, end: MARKER.lastIndex });
    }
  }
  return markers;
}

/** A marker's payload as JSON, or undefined when it is not JSON. A key that is null counts as left out. */
export function jsonOf({ payload }: Marker): unknown {
  try {
    // A reviver makes parsing several times slower.
    return JSON.parse(payload, payload.includes('null') ? (_, value) => value ?? undefined : undefined);
  } catch {
    return undefined;
  }
}

/** Adds a block that starts with a marker: at the end, or at the top when a fence left open would swallow it. */
export function addBlock(text: string, block: string): string {
  if (text === '') return block;
  const newline = newlineOf(text);
  const appended = text + newline.repeat(text.endsWith('\n') ? 1 : 2) + block;
  const isLive = findMarkers(appended).some(({ start }) => start === appended.length - block.length);
  return isLive ? appended : block + newline + newline + text;
}

/** Replaces spans, which must be in order and apart. */
export function replaceSpans(text: string, spans: TextSpan[], replacement: (index: number) => string): string {
  const pieces = spans.map(({ start }, index) => text.slice(spans[index - 1]?.end ?? 0, start) + replacement(index));
  return pieces.join('') + text.slice(spans.at(-1)?.end ?? 0);
}

/** GitHub's web editor saves CRLF, and its API keeps whatever it is given. */
export function newlineOf(text: string): string {
  return /^[^\n]*\r(?:\n|$)/.test(text) ? '\r\n' : '\n';
}

function* unquotedLines(text: string): Generator<{ line: string; offset: number }> {
  let fence: Fence | undefined;
  let inComment = false;
  for (const { 0: line, index: offset } of text.matchAll(/[^\r\n]+/g)) {
    if (fence?.nested && /^\S/.test(line)) fence = undefined;
    if (fence) {
      if (closes(fence, line)) fence = undefined;
      continue;
    }
    const [, indent = '', run] = (inComment ? undefined : line.match(FENCE_OPENING)) ?? [];
    if (run) fence = { run, nested: !/^ {0,3}$/.test(indent) };
    // A section put into a line that starts with backticks would cut it short, and so make it a fence.
    else if (!QUOTED_LINE.test(line) && !BACKTICKS_FIRST.test(line)) yield { line, offset };
    inComment = (inComment || /^ {0,3}<!--/.test(line)) && !line.includes('-->');
  }
}

function closes({ run, nested }: Fence, line: string): boolean {
  const mark = line.trim();
  return mark.startsWith(run) && /^(?:`+|~+)$/.test(mark) && (nested || !QUOTED_LINE.test(line));
}
