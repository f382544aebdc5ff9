// The board in a terminal: columns side by side where they fit, else one under another.

import { plainLine } from '../../../../action/src/map/escape.ts';
import { columnsOf, styled } from '../../base/text/terminal.ts';
import { type Board, type Card, costOf, describeSpend, MARKS, pullOf, type Tone } from './board.ts';

interface Line {
  text: string;
  style?: Tone | 'strong';
}

const NARROWEST_COLUMN = 22;
const WIDEST_COLUMN = 60;
const GAP = ' | ';
const STYLES = { good: 'green', waiting: 'amber', bad: 'red', plain: 'dim', strong: 'bold' } as const;

export function boardAsText(board: Board, { width, colour }: { width: number; colour: boolean }): string {
  const paint = ({ text, style }: Line) => (colour && style && text ? styled(STYLES[style], text) : text);
  const filled = board.columns.filter(({ cards }) => cards.length > 0);
  const shareOf = (count: number) => Math.floor((width - GAP.length * (count - 1)) / count);
  const shown = [board.columns, filled].find(({ length }) => length > 0 && shareOf(length) >= NARROWEST_COLUMN);
  const share = shown ? Math.min(WIDEST_COLUMN, shareOf(shown.length)) : width;
  const columns = (shown ?? filled).map(({ name, cards }): Line[] => [
    ...wrapped({ text: `${name} (${cards.length})`, style: 'strong' }, share),
    { text: '-'.repeat(Math.min(share, WIDEST_COLUMN)) },
    ...cards.flatMap((card) => [...linesOf(card).flatMap((line) => wrapped(line, share)), { text: '' }]),
  ]);
  const row = (index: number) =>
    columns
      .map((lines) => lines[index] ?? { text: '' })
      .map((line) => paint(line) + ' '.repeat(Math.max(0, share - columnsOf(line.text))))
      .join(GAP)
      .trimEnd();
  const height = Math.max(0, ...columns.map(({ length }) => length));
  const body = shown ? Array.from({ length: height }, (_, index) => row(index)) : columns.flat().map(paint);
  const heading: Line[] = [
    { text: [board.project, board.plan].filter(Boolean).join(': '), style: 'strong' },
    ...(board.plan ? [{ text: describeSpend(board.spend) }] : []),
    ...board.notes.map((text) => ({ text })),
  ];
  const top = heading.flatMap((line) => wrapped(line, width)).map(paint);
  return [...top, '', ...(filled.length > 0 ? body : [])].join('\n').trimEnd();
}

function linesOf(card: Card): Line[] {
  const { label, title, kind, here, facts } = card;
  const tags = [kind, pullOf(card), here && 'you are here'].filter(Boolean).join(', ');
  return [
    { text: `${label} ${title}`, style: 'strong' },
    { text: tags },
    ...facts.map(({ text, tone }) => ({ text: MARKS[tone] + text, style: tone })),
    { text: costOf(card), style: 'plain' },
  ];
}

/** Breaks between words, and inside a word that is wider than the column. Empty text gives no lines. */
function wrapped({ text, style }: Line, width: number): Line[] {
  const lines: string[] = [];
  for (const word of plainLine(text).split(/\s+/).filter(Boolean)) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && columnsOf(joined) <= width) {
      lines[lines.length - 1] = joined;
      continue;
    }
    lines.push('');
    for (const character of word) {
      if (lines.at(-1) && columnsOf(lines.at(-1) + character) > width) lines.push('');
      lines[lines.length - 1] += character;
    }
  }
  return lines.map((line) => ({ text: line, style }));
}
