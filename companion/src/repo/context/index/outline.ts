// Finds a file's declarations by their look, in any language, and cuts the file into sections at them.

const MODIFIER =
  '(?:export|default|public|private|protected|internal|static|final|abstract|async|override|virtual|sealed|open|data' +
  '|suspend|unsafe|declare|readonly|partial|const|inline|extern|pub(?:\\(\\w+\\))?) ';
const KEYWORD =
  '(?:class|interface|enum|struct|trait|type|record|object|module|defmodule|impl(?:<[^>\\n]{0,80}>)?|protocol|extension' +
  '|def|defp|defmacro|fn|func|fun|function\\*?|sub|proc|macro_rules!)';
const DECLARATION = new RegExp(
  [
    // class Cart, pub fn total, func (c *Cart) Total, def self.total
    `(?:${MODIFIER}){0,5}${KEYWORD} (?:\\([^)\\n]{0,80}\\) |self\\.)?(\\w+)`,
    // export const total, at the margin only
    '^(?:export |pub )?(?:const|let|var|val|static) (\\w+)',
    // public Money total(
    `(?:${MODIFIER}){1,5}(?:[\\w.<>[\\]?,]{1,80} ){0,4}(\\w+)\\(`,
    // it('adds the tax'
    '(?:describe|context|it|test)[ (][\'"`]([^\'"`\\n]{1,120})',
  ].join('|'),
  'my',
);
// total(items) {, int total(void) {
const BARE_FUNCTION =
  /(?!(?:if|for|while|switch|catch|return|function|else|new|await|throw|using|foreach|match)\b)(?:[\w.<>[\]]{1,60} \*?){0,2}(\w+)\([^()\n]{0,160}\)[^()\n;=]{0,80}\{\r?$/my;
const DEEPEST_INDENT = { declaration: 12, bareFunction: 4 };
const SPACE = 0x20;
const OPENING_BRACE = 0x7b;

const FEWEST_LINES = 10;
const MOST_LINES = 50;
/** How far above a declaration its comment may start. */
const COMMENT_LINES = 15;
const MOST_SECTIONS = 256;

interface Section {
  text: string;
  lastLine: number;
}

export interface Outline {
  symbols: string[];
  sections: Section[];
}

export function outlineOf(text: string, isCode = true): Outline {
  const starts = lineStarts(text);
  const lines = starts.length - 1;
  const isBlank = (line: number) =>
    (starts[line + 1] ?? 0) - (starts[line] ?? 0) <= 2 && text.charCodeAt(starts[line] ?? 0) <= SPACE;
  const fewest = Math.max(FEWEST_LINES, Math.ceil(lines / (MOST_SECTIONS - 1)));
  const most = Math.max(MOST_LINES, 2 * fewest);

  const symbols: string[] = [];
  const sections: Section[] = [];
  let first = 0;
  const cutBefore = (line: number) => {
    sections.push({ text: text.slice(starts[first], starts[line]), lastLine: line });
    first = line;
  };
  const paragraphStart = (line: number, floor: number) => {
    for (let above = line; above >= floor; above--) if (above === 0 || isBlank(above - 1)) return above;
    return line;
  };
  const splitLongRunBefore = (line: number) => {
    while (line - first > most + fewest) cutBefore(paragraphStart(first + most, first + most / 2 + 1));
  };

  for (let line = 0; isCode && line < lines; line++) {
    const name = declaredOn(text, starts[line] ?? 0, starts[line + 1] ?? 0);
    if (name === undefined) continue;
    symbols.push(name);
    const start = paragraphStart(line, line - COMMENT_LINES);
    splitLongRunBefore(start);
    if (start - first >= fewest) cutBefore(start);
  }
  splitLongRunBefore(lines);
  if (first < lines) cutBefore(lines);
  return { symbols, sections };
}

/** The name declared on the line from `start` to `end`, if any. */
function declaredOn(text: string, start: number, end: number): string | undefined {
  let at = start;
  while (at < end && text.charCodeAt(at) <= SPACE) at++;
  if (at === end || at - start > DEEPEST_INDENT.declaration) return undefined;
  DECLARATION.lastIndex = at;
  const match = DECLARATION.exec(text);
  if (match) return match[1] ?? match[2] ?? match[3] ?? match[4];

  let last = end - 1;
  while (text.charCodeAt(last) <= SPACE) last--;
  if (at - start > DEEPEST_INDENT.bareFunction || text.charCodeAt(last) !== OPENING_BRACE) return undefined;
  BARE_FUNCTION.lastIndex = at;
  return BARE_FUNCTION.exec(text)?.[1];
}

/** The offset of each line, and last the text's length. */
function lineStarts(text: string): number[] {
  const starts = [0];
  for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  if (starts.at(-1) !== text.length) starts.push(text.length);
  return starts;
}
