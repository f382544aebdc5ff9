import { plainLine } from '../../../../action/src/map/escape.ts';
import { columnsOf, NOT_PLAIN_ASCII, type Style, styled } from '../../base/text/terminal.ts';

export interface Segment {
  text: string;
  /** What it says when room is short. */
  short?: string;
  colour?: Style;
  /** The higher, the longer it stays. */
  keep: number;
}

const SEPARATOR = ' | ';
/** Claude Code indents the line, and cuts one that reaches the edge. */
export const MARGIN_COLUMNS = 4;

/** One line of at most `width` columns. Segments first shorten and then leave, the least needed first. */
export function fitLine(segments: Segment[], { width, colour }: { width: number; colour: boolean }): string {
  const shown = segments.map((segment) => ({ ...segment, text: printable(segment.text) }));
  const tooWide = () => columnsOf(shown.map(({ text }) => text).join(SEPARATOR)) > width;
  const leastNeededFirst = tooWide() ? shown.toSorted((a, b) => a.keep - b.keep) : [];
  for (const segment of leastNeededFirst) {
    if (segment.short && tooWide()) segment.text = printable(segment.short);
  }
  for (const segment of leastNeededFirst) {
    if (shown.length > 1 && tooWide()) shown.splice(shown.indexOf(segment), 1);
    else while (segment.text !== '' && tooWide()) segment.text = [...segment.text].slice(0, -1).join('');
  }
  const paint = ({ text, colour: name }: Segment) => (colour && name ? styled(name, text) : text);
  return shown.map(paint).join(SEPARATOR);
}

function printable(text: string): string {
  return NOT_PLAIN_ASCII.test(text) ? plainLine(text) : text;
}
