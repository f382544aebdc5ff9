// The board as the mod's pane draws it: one narrow list, in the plan's order. Pure.
import { plainLine } from '../../../../action/src/map/escape.ts';
import { counted } from '../../base/text/wording.ts';
import { dollars } from '../../run/records/spend.ts';
import { type Board, type Card, describeSpend, MARKS, pullOf, type Tone } from './board.ts';

export interface PaneLine {
  text: string;
  tone?: Tone;
  isHeading?: boolean;
  isIndented?: boolean;
}

/** Of the phases that need no attention, this many of each column are listed. */
const MOST_QUIET_PHASES = 4;
const BLANK = { text: '' };
const SIGNS = { Planned: '○', Building: '●', 'Needs you': '!', 'In review': '◐', Done: '✓' };

export const paneLines = (board: Board): PaneLine[] =>
  linesOf(board).map((line) => ({ ...line, text: plainLine(line.text) }));

function linesOf(board: Board): PaneLine[] {
  const columns = board.columns.map(({ name, cards }) => {
    const quiet = cards.filter((card) => name !== 'Needs you' && !card.step && !card.facts.some(isBad));
    const hidden = name === 'Done' ? quiet.slice(0, -MOST_QUIET_PHASES) : quiet.slice(MOST_QUIET_PHASES);
    return { name, shown: cards.filter((card) => !hidden.includes(card)), hidden: hidden.length };
  });
  const place = ({ position = Number.MAX_SAFE_INTEGER }: Card) => position;
  const listed = columns
    .flatMap(({ name, shown }) => shown.map((card) => ({ name, card })))
    .sort((a, b) => place(a.card) - place(b.card));
  const leftOut = columns.flatMap(({ name, hidden }) =>
    hidden > 0 ? `${counted(hidden, 'more phase')} ${name.toLowerCase()}` : [],
  );
  return [
    { text: board.plan ?? board.project, isHeading: true },
    board.plan ? { text: describeSpend(board.spend), tone: 'plain' } : { text: 'No plan is under way.', tone: 'plain' },
    board.run ?? { text: 'No run is going. Start one with /yah:auto.', tone: 'plain' },
    BLANK,
    ...listed.flatMap(({ name, card }) => cardLines(card, name)),
    ...leftOut.map((text): PaneLine => ({ text, tone: 'plain' })),
    BLANK,
    { text: 'Logs and pictures: yah board --live', tone: 'plain' },
  ];
}

const isBad = ({ tone }: { tone: Tone }) => tone === 'bad';

function cardLines(card: Card, column: keyof typeof SIGNS): PaneLine[] {
  const name = [SIGNS[column], card.label, card.title].filter(Boolean).join(' ');
  const text = [name, pullOf(card), card.sessions > 0 && dollars(card.usd)].filter(Boolean).join(' · ');
  const isActive = column === 'Building' || column === 'Needs you';
  const facts = card.facts.filter(({ tone }) => tone !== 'plain' || column === 'Building');
  return [
    { text, isHeading: isActive, tone: column === 'Done' || column === 'Planned' ? 'plain' : undefined },
    ...facts.map(({ text, tone }) => ({ text: MARKS[tone] + text, tone, isIndented: true })),
  ];
}
