// What a plan may cost, and when to stop.
import { blocking, type Doubt } from '../state.ts';
import { bodyOf, holds, type PlanPart } from './parts.ts';

export interface Amounts {
  dollars?: number;
  hours?: number;
}

/** The amounts are the appetite. A part that is left out has no limit. */
export interface Bet extends Amounts {
  text: string;
  stopIfs: string[];
}

const AMOUNT = String.raw`(\d[\d,]{0,20}(?:\.\d{1,20})?|\.\d{1,20})`;
const DOLLARS = new RegExp(String.raw`\$\s*${AMOUNT}(k\b)?|${AMOUNT}\s*(?:\$|usd\b|dollars?\b)`, 'i');
const HOURS = new RegExp(String.raw`${AMOUNT}\s*(?:h|hrs?|hours?)(?![a-z])`, 'i');
const MINUTES = new RegExp(String.raw`${AMOUNT}\s*(?:m|mins?|minutes?)\b`, 'i');

const APPETITE = /\bappetite\s*[:=–—]/i;

interface BetSources {
  source: string;
  parts: PlanPart[];
  /** The heading "Bet". */
  section?: PlanPart;
  isInPhase(part: PlanPart): boolean;
}

const linesOf = (parts: PlanPart[]) =>
  parts.flatMap(({ entry }) => entry.text.split(/\r\n?|\n/).map((text, index) => ({ text, line: entry.line + index })));

/** A limit counts under any heading, since one that is overlooked would pass for no limit. */
export function readBet({ source, parts, section, isInPhase }: BetSources, doubts: Doubt[]): Bet | undefined {
  const others = parts.filter((part) => !section || !holds(section, part));
  const [inPhases, elsewhere] = [others.filter(isInPhase), others.filter((part) => !isInPhase(part))];
  const opens = ({ text }: { text: string }) => /^\s*(?:appetite\s*[:=–—]|stop[ -]if\b)/i.test(text);
  const lines = [...linesOf(section?.inside ?? []), ...linesOf(elsewhere).filter(opens)];
  for (const { line } of linesOf(inPhases).filter((each) => opens(each) && APPETITE.test(each.text))) {
    doubts.push(
      blocking(line, 'An appetite is for the whole plan, and this one is in a phase.', 'Move it under "## Bet".'),
    );
  }
  if (!section && lines.length === 0) return undefined;
  const stopIfs = lines.flatMap(({ text }) => text.match(/^\s*stop[ -]if\b:?\s*(.+)/i)?.[1] ?? []);
  const bet: Bet = { text: section ? bodyOf(source, section) : lines.map(({ text }) => text).join('\n'), stopIfs };

  const [appetite, ...later] = lines
    .filter(({ text }) => APPETITE.test(text))
    .map(({ text, line }) => ({ line, figures: text.split(APPETITE)[1]?.trim() ?? '' }));
  if (!appetite) return bet;
  const amounts = readAmounts(appetite.figures);
  if (!amounts && !/^(?:none|no limit|unlimited)\b/i.test(appetite.figures)) {
    const fix = 'Write it as "appetite: $20 and 2h".';
    doubts.push(blocking(appetite.line, `The appetite "${appetite.figures}" cannot be read.`, fix));
  }
  for (const { line } of later.filter(({ figures }) => figures !== appetite.figures)) {
    doubts.push(blocking(line, `Line ${appetite.line} gives another appetite.`, 'Keep one.'));
  }
  return { ...bet, ...amounts };
}

/** Undefined unless every figure is understood: a limit that cannot be read must not pass for no limit. */
export function readAmounts(figures: string): Amounts | undefined {
  const [money, hours, minutes] = [DOLLARS, HOURS, MINUTES].map((pattern) => figures.match(pattern));
  const amount = (text: string | undefined) => Number(text?.replace(/,(?=\d{3}\b)/g, '').replace(',', '.') ?? 0);
  const amounts: Amounts = {};
  if (money) amounts.dollars = amount(money[1] ?? money[3]) * (money[2] ? 1000 : 1);
  if (hours || minutes) amounts.hours = amount(hours?.[1]) + amount(minutes?.[1]) / 60;
  const leftOver = [money, hours, minutes].reduce(
    (text, match) => text.replace(match?.[0] ?? '', ''),
    figures.replace(/\(.*\)/, ''),
  );
  const isSound = (money || hours || minutes) && !/\d/.test(leftOver);
  return isSound && !Number.isNaN((amounts.dollars ?? 0) + (amounts.hours ?? 0)) ? amounts : undefined;
}
