// Finds a file's declarations by their look, in any language, and cuts the file into sections between them.

const MODIFIER =
  '(?:export|default|public|private|protected|internal|static|final|abstract|async|override|virtual|sealed|open|data' +
  '|suspend|unsafe|declare|readonly|partial|const|inline|extern|pub(?:\\(\\w+\\))?) ';
const KEYWORD =
  '(?:class|interface|enum|struct|trait|type|record|object|module|defmodule|impl(?:<[^>\\n]{0,80}>)?|protocol|extension' +
  '|def|defp|defmacro|fn|func|fun|function\\*?|sub|proc|macro_rules!)';
const DECLARATION = new RegExp(
  [
    // class Cart, pub fn total, func (c *Cart) Total, def self.total
    `(?:${MODIFIER}){0,5}${KEYWORD} (?:\\([^)\\n]{0,80}\\) |self\\.)?(\\w+)\\b(?! \\**\\w+\\()`,
    // export const total, at the margin only
    '^(?:export |pub )?(?:const|let|var|val|static) (?![\\w *]{1,80}\\()(\\w+)',
    // public Money total(
    `(?:${MODIFIER}){1,5}(?:[\\w.<>[\\]?,]{1,80} ){0,4}\\**(\\w+)\\(`,
    // it('adds the tax'
    '(?:describe|context|it|test)[ (][\'"`]([^\'"`\\n]{1,120})',
    // Cart *Cart::copy(int size, at the margin only, since a signature in C may run over several lines
    '^(?:[\\w:<>]{1,60} ){1,4}[*&]*(?:\\w+::)*(\\w+)\\(',
  ].join('|'),
  'my',
);
// total(items) {, int total(void) {
const BARE_FUNCTION =
  /(?!(?:if|for|while|switch|catch|return|function|else|new|await|throw|using|foreach|match)\b)(?:[\w.<>[\]]{1,60} \*?){0,2}(\w+)\([^()\n]{0,160}\)[^()\n;=]{0,80}\{\r?$/my;
const DEEPEST_INDENT = { declaration: 12, bareFunction: 4 };
const TAB_WIDTH = 4;
const [TAB, SPACE, OPENING_BRACE] = [0x09, 0x20, 0x7b];
const COMMENT_STARTS = '/*#';
/** A line that starts so belongs to the declaration below it: a comment, a decorator or an attribute. */
const PREAMBLE_STARTS = '/*#@[';
const CLOSER_STARTS = '})]';

const FEWEST_LINES = 8;
const MOST_LINES = 30;
const MOST_SECTIONS = 250;
const DEEPEST_CUT = 100;
const NO_CUT = 0xff;

export interface FileSection {
  text: string;
  lastLine: number;
  /** The names that it declares. */
  symbols: string[];
  /** Of its first line, in columns. */
  indent: number;
  /** How many of its lines are neither blank nor comments. */
  codeLines: number;
  /** Whether it is a later part of the declaration that the section above began. */
  continues: boolean;
}

interface LineFacts {
  /** The offset of each line, and last the text's length. */
  starts: number[];
  /** For a line that a section may start with, its indent. For any other, `NO_CUT`. */
  cuts: Uint8Array;
  isCode: Uint8Array;
  declarations: { line: number; indent: number; name: string }[];
}

export function sectionsOf(text: string, isProgram = true): FileSection[] {
  const { starts, cuts, isCode, declarations } = readLines(text, isProgram);
  let [first, nextDeclaration] = [0, 0];
  return sectionEnds(cuts).map((lastLine) => {
    const indent = first === 0 ? 0 : Math.min(cuts[first] ?? 0, DEEPEST_CUT);
    const section: FileSection = {
      text: text.slice(starts[first], starts[lastLine]),
      lastLine,
      symbols: [],
      indent,
      codeLines: 0,
      continues: indent > 0,
    };
    for (
      let each = declarations[nextDeclaration];
      each && each.line < lastLine;
      each = declarations[++nextDeclaration]
    ) {
      section.symbols.push(each.name);
      if (each.indent <= indent) section.continues = false;
    }
    for (; first < lastLine; first++) section.codeLines += isCode[first] ?? 0;
    return section;
  });
}

/** Cuts at the least indented lines first, and deeper only inside a piece that is still long. */
function sectionEnds(cuts: Uint8Array): number[] {
  const fewest = Math.max(FEWEST_LINES, Math.ceil((2 * cuts.length) / MOST_SECTIONS));
  const most = Math.max(MOST_LINES, 2 * fewest);
  const ends: number[] = [];
  const split = (first: number, end: number, deeperThan: number): void => {
    let indent = NO_CUT;
    for (let line = first + 1; line < end; line++) {
      const cut = cuts[line] ?? NO_CUT;
      if (cut > deeperThan && cut < indent) indent = cut;
    }
    if (end - first <= most || indent === NO_CUT) {
      // A long table or string has no better place for a cut than any other.
      for (let line = first + 2 * most; line + most < end; line += 2 * most) ends.push(line);
      ends.push(end);
      return;
    }
    let start = first;
    let previous = first;
    for (let line = first + 1; line <= end; line++) {
      if (line < end && cuts[line] !== indent) continue;
      // Short pieces are joined, but a long declaration starts a section of its own.
      if (line - previous > most && previous - start >= fewest / 2) {
        ends.push(previous);
        start = previous;
      }
      previous = line;
      if (line < end && (line - start < fewest || end - line < fewest / 2)) continue;
      split(start, line, indent);
      start = line;
    }
  };
  if (cuts.length > 0) split(0, cuts.length, -1);
  return ends;
}

function readLines(text: string, isProgram: boolean): LineFacts {
  const starts = [0];
  for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  if (starts.at(-1) !== text.length) starts.push(text.length);
  const count = starts.length - 1;
  const cuts = new Uint8Array(count).fill(NO_CUT);
  const lines: LineFacts = { starts, cuts, isCode: new Uint8Array(count), declarations: [] };

  let isAfterBlank = false;
  let preambleStart = -1;
  for (let line = 0; line < count; line++) {
    const end = starts[line + 1] ?? 0;
    let at = starts[line] ?? 0;
    let indent = 0;
    for (; at < end && text.charCodeAt(at) <= SPACE; at++) indent += text.charCodeAt(at) === TAB ? TAB_WIDTH : 1;
    if (at === end) {
      isAfterBlank = true;
      preambleStart = -1;
      continue;
    }
    const opening = text.charAt(at);
    if (isAfterBlank && indent < DEEPEST_CUT && !CLOSER_STARTS.includes(opening)) cuts[line] = indent;
    isAfterBlank = false;
    if (PREAMBLE_STARTS.includes(opening)) {
      if (preambleStart < 0) preambleStart = line;
      if (COMMENT_STARTS.includes(opening) && !text.startsWith('#include', at)) continue;
    } else {
      const name = isProgram ? declaredAt(text, at, end, indent) : undefined;
      if (name !== undefined) {
        lines.declarations.push({ line, indent, name });
        cuts[preambleStart < 0 ? line : preambleStart] = indent;
      }
      preambleStart = -1;
    }
    lines.isCode[line] = 1;
  }
  return lines;
}

/** The name declared by the line whose text runs from `at` to `end`, if any. */
function declaredAt(text: string, at: number, end: number, indent: number): string | undefined {
  if (indent > DEEPEST_INDENT.declaration) return undefined;
  DECLARATION.lastIndex = at;
  const match = DECLARATION.exec(text);
  if (match) return match[1] ?? match[2] ?? match[3] ?? match[4] ?? match[5];

  let last = end - 1;
  while (text.charCodeAt(last) <= SPACE) last--;
  if (indent > DEEPEST_INDENT.bareFunction || text.charCodeAt(last) !== OPENING_BRACE) return undefined;
  BARE_FUNCTION.lastIndex = at;
  return BARE_FUNCTION.exec(text)?.[1];
}
