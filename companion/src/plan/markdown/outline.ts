// Reduces a Markdown file to the lines that can mean something, each with its place in the original text.

import type { Nodes, Paragraph } from 'mdast';
import remarkGfm from 'remark-gfm';
import remarkParse from 'remark-parse';
import { unified } from 'unified';
import { oneLine } from '../../base/text/wording.ts';
import type { Status } from '../state.ts';

export interface Span {
  start: number;
  end: number;
}

/** A heading, list item or paragraph, with the lines it wraps onto. The span runs from the start of its first line. */
export interface Entry extends Span {
  /** A heading's level, and 0 for anything else. */
  depth: number;
  line: number;
  /** Columns before the bullet. */
  indent: number;
  /** All that stands before the mark or text: indentation and bullet. */
  lead: string;
  mark?: Span & { status: Status };
  /** What follows the mark, without emphasis, link targets or comments. */
  text: string;
  /** Where each character of `text` is in the source. */
  offsets: number[];
  link?: string;
}

/** Text that Markdown takes out of play: code, raw HTML, quotes and tables. */
export interface Block extends Span {
  type: 'code' | 'html' | 'blockquote' | 'table';
  line: number;
}

export interface Outline {
  source: string;
  entries: Entry[];
  blocks: Block[];
  /** Where a new section can go: the file's end, or before a fence or comment that is never closed and would hide it. */
  end: number;
}

const BULLET = String.raw`(?:(?:[-*+•]|\d{1,9}[.)])[^\S\r\n]*)?`;
const MARK = String.raw`\\?\[[^\S\r\n]*[^\]\s\\]?\uFE0F?[^\S\r\n]*\\?\](?![(:[])|(?:✅|☑|✔|🚧|⬜|☐|🔲|⏳|⌛|🔄|❌)\uFE0F?`;
const MARKED = new RegExp(String.raw`([^\S\r\n]*${BULLET})(${MARK})[^\S\r\n]*`, 'uy');
const UNMARKED = /[^\S\r\n]*(?:(?:[-*+•]|\d{1,9}[.)])[^\S\r\n]+)?/y;
/** Markdown joins these to the paragraph above when no blank line parts them, but a person means a new line. */
const KEYWORD =
  /[^\S\r\n]*(?:[-*+] +)?[*_]*(?:next(?: steps?| up| actions?)?|at|aim|parked|done when|check|after it merges|files|branch|base|kind|cap|time[ -]?box|depends on|acceptance(?: criteria)?|closes)[*_]*:/iy;
const BOLD_LABEL = /[^\S\r\n]*\*\*[^*\r\n]{2,40}(?::\*\*|\*\*(?: \([^()\r\n]*\))?:)/y;
const OBSIDIAN_COMMENT = /^%%[ \t]*$(?:(?!```)[\s\S])*?^%%[ \t]*$/gm;
const STATUS_OF_MARK: [RegExp, Status][] = [
  [/^(x|✅|☑|✔|✓)$/iu, 'closed'],
  [/^(~|>|🚧)$/u, 'doing'],
  [/^(|⬜|☐|🔲)$/u, 'open'],
];

const commonMark = unified().use(remarkParse);
// Marks are read here. GFM's own reading of them moves a paragraph's start and not its line number.
const gfm = unified()
  .data('micromarkExtensions', [{ disable: { null: ['tasklistCheck'] } }])
  .use(remarkParse)
  .use(remarkGfm)
  .freeze();
// After parsing, GFM looks for more addresses in the text, and makes nodes of them that have no position.
for (const extension of gfm.data('fromMarkdownExtensions')?.flat() ?? []) extension.transforms = [];

/** What an address, a footnote, struck text or a table must have. A text with none parses the same, and faster, without GFM. */
const MAY_BE_GFM = /@|www\.|:\/\/|\[\^|~\S.*~|-[ \t]*[|:]|[|:][ \t]*-/is;
const parse = (text: string) => (MAY_BE_GFM.test(text) ? gfm : commonMark).parse(text);

/** The state before and after an edit, and the plan file: a command reads each several times, and a run at every turn. */
const RECENT_TEXTS = 4;
const recent = new Map<string, Outline>();

/** Call `beyondLimits` first: the parser takes seconds on text that it refuses. The answer is shared, so leave it as it is. */
export function outline(text: string): Outline {
  const found = recent.get(text) ?? parseOutline(text);
  recent.delete(text);
  recent.set(text, found);
  for (const oldest of [...recent.keys()].slice(0, -RECENT_TEXTS)) recent.delete(oldest);
  return found;
}

function parseOutline(original: string): Outline {
  const source = withPlainSpaces(original).replace(OBSIDIAN_COMMENT, (comment) => comment.replace(/./g, ' '));
  const result: Outline = { source: original, entries: [], blocks: [], end: original.length };
  // The parser counts offsets from after a byte-order mark.
  const shift = source.startsWith('\uFEFF') ? 1 : 0;
  const spanOf = ({ position }: Nodes): Span => ({
    start: (position?.start.offset ?? 0) + shift,
    end: (position?.end.offset ?? 0) + shift,
  });
  const lineStart = (offset: number) => {
    let start = offset;
    while (start > shift && !'\r\n'.includes(source.charAt(start - 1))) start--;
    return start;
  };

  /** The offsets of the characters that a reader of the rendered text sees. Line breaks stay. */
  const visible = (node: Nodes): number[] => {
    const { start, end } = spanOf(node);
    if (node.type === 'html' && node.value.startsWith('<!--')) return [];
    // `__init__.py` is a file name, though Markdown makes it bold.
    const isName = source[start] === '_' && /^\.\w/.test(source.slice(end, end + 2));
    if (!('children' in node) || isName || node.type === 'delete' || node.type === 'linkReference') {
      return range(start, end);
    }
    const children: Nodes[] = node.children;
    return children.flatMap((child, index) => {
      const before = children[index - 1];
      return [...(before ? range(spanOf(before).end, spanOf(child).start) : []), ...visible(child)];
    });
  };

  const textOf = (shown: number[]) => {
    const offsets = shown.filter((offset) => !(source[offset] === '\\' && /[|[\]*_<(]/.test(source[offset + 1] ?? '')));
    return { offsets, text: offsets.map((offset) => source[offset]).join('') };
  };

  const addParagraph = (node: Paragraph, firstLine: number) => {
    const whole = spanOf(node);
    const shown = new Set(visible(node));
    const starts = [{ start: lineStart(whole.start), line: firstLine }];
    const ends: number[] = [];
    for (const [index, lineEnd] of [...source.slice(whole.start, whole.end).matchAll(/\r\n?|\n/g)].entries()) {
      const start = whole.start + lineEnd.index + lineEnd[0].length;
      if (![MARKED, KEYWORD, BOLD_LABEL].some((pattern) => matchAt(pattern, source, start))) continue;
      ends.push(whole.start + lineEnd.index);
      starts.push({ start, line: firstLine + index + 1 });
    }
    for (const [index, { start, line }] of starts.entries()) {
      const end = ends[index] ?? whole.end;
      const marked = matchAt(MARKED, source, start);
      const prefix = (marked ?? matchAt(UNMARKED, source, start))?.[0] ?? '';
      const lead = marked?.[1] ?? prefix;
      const text = textOf(range(start + prefix.length, end).filter((offset) => shown.has(offset)));
      const entry: Entry = { depth: 0, line, start, end, lead, indent: indentOf(lead), ...text };
      if (marked?.[2]) {
        const markStart = start + lead.length;
        entry.mark = { start: markStart, end: markStart + marked[2].length, status: statusOf(marked[2]) };
      }
      result.entries.push(entry);
    }
  };

  const visit = (node: Nodes) => {
    const { start, end } = spanOf(node);
    const line = node.position?.start.line ?? 1;
    if (node.type === 'paragraph') addParagraph(node, line);
    else if (node.type === 'heading') {
      const link = node.children.find((child) => child.type === 'link')?.url;
      const place = { line, start: lineStart(start), end, lead: '', indent: 0 };
      result.entries.push({ depth: node.depth, ...place, link, ...textOf(visible(node)) });
    } else if (node.type === 'code' || node.type === 'html' || node.type === 'blockquote' || node.type === 'table') {
      result.blocks.push({ type: node.type, line, start, end });
    } else if ('children' in node) node.children.forEach(visit);
  };

  const root = parse(source);
  visit(root);
  const last = root.children.map(spanOf).at(-1);
  if (last && isUnclosed(source.slice(last.start, last.end))) result.end = lineStart(last.start);
  return result;
}

/** Where a text has code, in blocks or within a line. */
export function codeSpans(text: string): Span[] {
  const within = (node: Nodes): Span[] => {
    if ('children' in node) return node.children.flatMap(within);
    const { start, end } = node.position ?? {};
    return ['code', 'inlineCode'].includes(node.type) ? [{ start: start?.offset ?? 0, end: end?.offset ?? 0 }] : [];
  };
  return within(parse(text));
}

export function isUnclosed(block: string): boolean {
  const fence = block.match(/^(`{3,}(?=[^`\r\n]*$)|~{3,})/my)?.[1];
  if (fence) return !new RegExp(String.raw`[\r\n][ \t]*${fence}+$`).test(block.trimEnd());
  return block.trimStart().startsWith('<!--') && !block.includes('-->');
}

export interface Section {
  heading?: Entry;
  /** What stands between this heading and the next of any level. */
  entries: Entry[];
  /** Where the next heading starts. */
  end: number;
}

export function sectionsOf({ source, entries }: Outline): Section[] {
  let section: Section = { entries: [], end: source.length };
  const sections = [section];
  for (const entry of entries) {
    if (entry.depth === 0) section.entries.push(entry);
    else {
      section.end = entry.start;
      section = { heading: entry, entries: [], end: source.length };
      sections.push(section);
    }
  }
  return sections;
}

/** Pasted text has no-break spaces. One character for another keeps every offset. */
export const withPlainSpaces = (text: string) => text.replace(/\p{Zs}/gu, ' ');

/** What follows `Keyword:` exactly as it was typed, since it may hold globs or code. Undefined on any other line. */
export function valueAfter(keyword: RegExp, entry: Entry, source: string): (Span & { text: string }) | undefined {
  const found = entry.depth === 0 ? entry.text.match(keyword) : undefined;
  if (!found) return undefined;
  const afterColon = (entry.offsets[found[0].length - 1] ?? entry.end) + 1;
  const start = afterColon + (matchAt(/(?:[*_]+(?=\s|$))?[^\S\r\n]*/y, source, afterColon)?.[0].length ?? 0);
  return { start: Math.min(start, entry.end), end: entry.end, text: oneLine(source.slice(start, entry.end)) };
}

/** Whether `item` is of the list that a line such as `Next:` opens. */
export function isListedUnder(opener: Entry, item: Entry): boolean {
  return item.lead.trim() !== '' && (item.indent > opener.indent || opener.lead.trim() === '');
}

function matchAt(pattern: RegExp, source: string, offset: number) {
  pattern.lastIndex = offset;
  return pattern.exec(source);
}

const range = (start: number, end: number) => Array.from({ length: end - start }, (_, index) => start + index);

const indentOf = (lead: string) => (lead.match(/^\s*/)?.[0] ?? '').replaceAll('\t', '    ').length;

function statusOf(mark: string): Status {
  const sign = mark.replace(/[\\[\]\s]|\uFE0F/gu, '');
  return STATUS_OF_MARK.find(([pattern]) => pattern.test(sign))?.[1] ?? 'unclear';
}
