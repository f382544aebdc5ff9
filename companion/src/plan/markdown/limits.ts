// The Markdown parser is superlinear in lines, nesting, brackets and emphasis, so all are capped before it runs.

import type { Doubt } from '../state.ts';
import { blocking } from '../state.ts';

export const MAX_BYTES = 256 * 1024;
const MAX_DEPTH = 20;
const MAX_LINES = 4_000;
const MAX_LINES_IN_ALL = 20_000;
/** Each is a table's cell, which takes the parser some kilobytes. */
const MAX_BARS = 15_000;
/** For one paragraph. Its cost is the square of this, so paragraphs share the square. */
const MAX_PUNCTUATION = 2_000;

const NESTING = /^(?:[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])(?=[ \t])))*/;
const RULE = /^[ \t]*([-*])(?:[ \t]*\1)+[ \t]*$/;
const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/;

const SHORTEN = 'Move old entries to another file.';

export const tooLarge = () => blocking(1, `The file is larger than ${MAX_BYTES / 1024} KB.`, SHORTEN);

export const notText = (line: number) => blocking(line, 'The file is not UTF-8.', 'Save it as UTF-8.');

export function beyondLimits(source: string): Doubt | undefined {
  if (source.length > MAX_BYTES) return tooLarge();
  const indents: number[] = [];
  let [lines, bars, punctuation, spent] = [0, 0, 0, 0];
  let fence: string | undefined;
  for (const [index, line] of source.split(/\r\n?|\n/).entries()) {
    const refuse = (problem: string, fix: string) => blocking(index + 1, problem, fix);
    if (index > MAX_LINES_IN_ALL) return refuse(`The file has more than ${MAX_LINES_IN_ALL} lines.`, 'Shorten it.');
    if (line.includes('\0')) return notText(index + 1);
    const fenceHere = line.match(FENCE)?.[1];
    if (fence) {
      if (fenceHere?.startsWith(fence)) fence = undefined;
      continue;
    }
    fence = fenceHere;
    if (line.includes('\u001b')) return refuse('This line has terminal colour codes.', 'Remove them.');
    const markers = RULE.test(line) ? 0 : (line.match(NESTING)?.[0].match(/>|[-*+]|\d+/g)?.length ?? 0);
    if (markers > 0) {
      const indent = line.search(/\S/);
      while ((indents.at(-1) ?? -1) >= indent) indents.pop();
      if (indents.push(indent) + markers - 1 > MAX_DEPTH)
        return refuse(`Lists or quotes are nested more than ${MAX_DEPTH} deep.`, 'Flatten them.');
    }
    lines += line.trim() === '' ? 0 : Math.max(markers, 1);
    if (lines > MAX_LINES) return refuse(`The file has more than ${MAX_LINES} lines of text.`, SHORTEN);
    bars += line.split('|').length - 1;
    if (bars > MAX_BARS)
      return refuse(`The file has more than ${MAX_BARS} table cells.`, 'Put the table in a code fence.');
    if (line.trim() === '' || /^\s*(?:[-*+]|\d+[.)])\s/.test(line))
      [spent, punctuation] = [spent + punctuation ** 2, 0];
    punctuation += line.match(/[[\]*_~`<]/g)?.length ?? 0;
    if (spent + punctuation ** 2 > MAX_PUNCTUATION ** 2)
      return refuse('This paragraph has too many brackets and emphasis marks.', 'Put it in a code fence.');
  }
  return undefined;
}
