import { plainLine } from '../../../action/src/map/escape.ts';

export interface Segment {
  text: string;
  /** What it says when room is short. */
  short?: string;
  colour?: keyof typeof COLOURS;
  /** The higher, the longer it stays. */
  keep: number;
}

const COLOURS = { red: 31, green: 32, amber: 33 };
const SEPARATOR = ' | ';
const NOT_PLAIN_ASCII = /[^ -~]/;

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
  const paint = ({ text, colour: name }: Segment) => (colour && name ? `\x1b[${COLOURS[name]}m${text}\x1b[0m` : text);
  return shown.map(paint).join(SEPARATOR);
}

/** East Asian letters and emoji take two columns. Where unsure it counts two, so the line errs on the short side. */
export function columnsOf(text: string): number {
  if (!NOT_PLAIN_ASCII.test(text)) return text.length;
  const bare = text.replace(/[\u0300-\u036f\u200b-\u200d]/g, '');
  // A character beyond the basic plane already has a length of two.
  return bare.length + (bare.match(/[\u1100-\u115f\u231a-\ud7a3\uf900-\uff60\uffe0-\uffe6]/g)?.length ?? 0);
}

function printable(text: string): string {
  return NOT_PLAIN_ASCII.test(text) ? plainLine(text) : text;
}
