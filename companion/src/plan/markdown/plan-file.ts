// The approved plan: a `### P<n>` section for each phase, the Decisions, and the Bet.

import type { FileChange } from '../../../../action/src/map/phase-map.ts';
import { Refusal } from '../../base/refusal.ts';
import { oneLine } from '../../base/text/wording.ts';
import { blocking, type Doubt, describeDoubt, type PhaseDraft } from '../state.ts';
import { mergeConflict } from './doubts.ts';
import { beyondLimits } from './limits.ts';
import { type Entry, isListedUnder, type Outline, outline, valueAfter, withPlainSpaces } from './outline.ts';
import { faultsOf, labelOf, readPhaseLine, valuesOf } from './phase-line.ts';
import { plannedFiles } from './planned-files.ts';

export interface PlannedPhase extends PhaseDraft {
  /** Its whole section, heading included. */
  text: string;
  doneWhen?: string;
  after?: string;
  /** Shell commands, each of which exits 0 once the phase is built. */
  checks: string[];
  /** For a spike. */
  cap?: Amounts;
  files: FileChange[];
  line: number;
}

interface Amounts {
  dollars?: number;
  hours?: number;
}

interface Bet {
  text: string;
  /** The appetite. A part that is left out has no limit. */
  dollars?: number;
  hours?: number;
  stopIfs: string[];
}

export interface PlanFile {
  path: string;
  title?: string;
  text: string;
  phases: PlannedPhase[];
  decisions?: string;
  bet?: Bet;
  /** Lines of the plan file, such as an appetite that has no figure. A run should refuse on any that blocks. */
  doubts: Doubt[];
}

interface Part {
  heading: Entry;
  entries: Entry[];
  end: number;
}

export function parsePlanFile(text: string, path: string): PlanFile {
  const source = withPlainSpaces(text);
  const refused = beyondLimits(source) ?? mergeConflict(source);
  if (refused) throw new Refusal(describeDoubt({ name: path }, refused));
  const parsed = outline(source);
  const headings = parsed.entries.filter(({ depth }) => depth > 0);
  const named = (name: RegExp) => {
    const heading = headings.find(({ text }) => name.test(text.replace(/^[^\p{L}]+/u, '')));
    return heading && partUnder(parsed, heading);
  };
  const doubts: Doubt[] = [];
  const [decisions, bet, map] = [named(/^decisions\b/i), named(/^(?:the )?bet\b/i), named(/^map$/i)];

  const phases: PlannedPhase[] = [];
  let outer: Part | undefined;
  for (const heading of headings.filter(({ text }) => labelOf(text))) {
    if ([outer, map, decisions].some((part) => part?.entries.includes(heading))) continue;
    outer = partUnder(parsed, heading);
    phases.push(readPhase(parsed, outer, doubts));
  }
  const title = headings.find(({ depth, text }) => depth === 1 && !labelOf(text))?.text;
  return {
    path,
    title: title && oneLine(title).replace(/^plan\s*[:–—-]\s+/i, ''),
    text,
    phases,
    decisions: decisions && bodyOf(source, decisions),
    bet: bet && readBet(source, bet, doubts),
    doubts,
  };
}

function partUnder({ entries, source }: Outline, heading: Entry): Part {
  const from = entries.indexOf(heading) + 1;
  let to = from;
  while (entries[to] && !(entries[to]?.depth && (entries[to]?.depth ?? 0) <= heading.depth)) to++;
  return { heading, entries: entries.slice(from, to), end: entries[to]?.start ?? source.length };
}

const bodyOf = (source: string, { heading, end }: Part) =>
  source.slice(heading.end, end).trim().replace(/\r\n?/g, '\n');

function readPhase({ source }: Outline, part: Part, doubts: Doubt[]): PlannedPhase {
  const { heading, entries, end } = part;
  // Fields stand in the heading as on a phase line, or on lines of their own: "Branch: x", "branch x | base y".
  const fieldLines = entries
    .flatMap(({ text }) => text.split(/\r\n?|\n/))
    .filter((line) => /^\s*(?:(?:branch|base|kind)\s*:|branch \S+\s*(?:$|[|·,]))/i.test(line))
    .map((line) => line.replace(/[.;]\s*$/, '').replace(/[.;]? +(?=(?:base|kind)\s*:)/gi, ' | '));
  const line = [heading.text, ...fieldLines].join(' | ');
  const syntax = readPhaseLine(line);
  for (const problem of faultsOf(line, syntax)) {
    doubts.push(blocking(heading.line, problem, 'Correct the field.'));
  }
  const { branch, base, kind } = valuesOf(syntax);
  const stated = statement(/^(?:cap|time[ -]?box)\s*:/i, entries, source);
  const cap = stated === undefined ? undefined : readAmounts(stated);
  if (stated !== undefined && !cap) {
    const fix = 'Write it as "Cap: $3 and 30m".';
    doubts.push(blocking(heading.line, `The cap "${stated}" cannot be read.`, fix));
  }
  return {
    label: syntax.label ?? '',
    title: syntax.title,
    waitsOnYou: syntax.waitsOnYou,
    branch,
    base,
    kind,
    text: source.slice(heading.start, end).trim().replace(/\r\n?/g, '\n'),
    doneWhen: statement(/^done[ -]when\s*(?::|$)/i, entries, source),
    after: statement(/^after(?: it merges| merge| merging)\s*(?::|$)/i, entries, source),
    checks: readChecks(entries, source, doubts),
    cap,
    files: plannedFiles(source.slice(heading.end, end)),
    line: heading.line,
  };
}

/** The text after a keyword, or else the list that follows it. */
function statement(keyword: RegExp, entries: Entry[], source: string): string | undefined {
  const index = entries.findIndex(({ text }) => keyword.test(text));
  const entry = entries[index];
  if (!entry) return undefined;
  const inline = valueAfter(keyword, entry, source)?.text;
  if (inline) return inline;
  const following = entries.slice(index + 1);
  const belongs = (each: Entry) => each.depth === 0 && (entry.depth > 0 || isListedUnder(entry, each));
  const count = following.findIndex((each) => !belongs(each));
  return (
    following
      .slice(0, count < 0 ? undefined : count)
      .map(({ text }) => oneLine(text))
      .join('; ') || undefined
  );
}

const CHECK = /^check\s*:/i;
/** As Markdown has it: a command that holds a backtick stands between longer runs of them. */
const ONE_COMMAND = /^(`+)(?!`)((?:(?!\1).)+)\1\.?$/s;

function readChecks(entries: Entry[], source: string, doubts: Doubt[]): string[] {
  return entries.flatMap((entry) => {
    const value = valueAfter(CHECK, entry, source);
    if (!value) return [];
    // The source is read, since the spaces inside a command count.
    const written = source.slice(value.start, value.end).trim();
    const command = written
      .match(ONE_COMMAND)?.[2]
      ?.replace(/[ \t]*(?:\r\n?|\n)\s*/g, ' ')
      .trim();
    if (command) return command;
    const fix = 'Write it as "Check: `npm test`", with one such line for each command.';
    doubts.push(blocking(entry.line, 'This "Check:" line is not one shell command in backticks.', fix));
    return [];
  });
}

const AMOUNT = String.raw`(\d[\d,]{0,20}(?:\.\d{1,20})?|\.\d{1,20})`;
const DOLLARS = new RegExp(String.raw`\$\s*${AMOUNT}(k\b)?|${AMOUNT}\s*(?:\$|usd\b|dollars?\b)`, 'i');
const HOURS = new RegExp(String.raw`${AMOUNT}\s*(?:h|hrs?|hours?)(?![a-z])`, 'i');
const MINUTES = new RegExp(String.raw`${AMOUNT}\s*(?:m|mins?|minutes?)\b`, 'i');

function readBet(source: string, part: Part, doubts: Doubt[]): Bet {
  const lines = part.entries.flatMap(({ text, line }) =>
    text.split(/\r\n?|\n/).map((each, index) => ({ text: each, line: line + index })),
  );
  const stopIfs = lines.flatMap(({ text }) => text.match(/^\s*stop[ -]if\b:?\s*(.+)/i)?.[1] ?? []);
  const bet: Bet = { text: bodyOf(source, part), stopIfs };
  const appetite = lines.find(({ text }) => /\bappetite\s*[:=–—]/i.test(text));
  if (!appetite) return bet;

  const figures = appetite.text.replace(/^.*?\bappetite\s*[:=–—]/i, '');
  const amounts = readAmounts(figures);
  if (!amounts && !/^\s*(?:none|no limit|unlimited)\b/i.test(figures)) {
    const fix = 'Write it as "appetite: $20 and 2h".';
    doubts.push(blocking(appetite.line, `The appetite "${figures.trim()}" cannot be read.`, fix));
  }
  return { ...bet, ...amounts };
}

/** Undefined unless every figure is understood: a limit that cannot be read must not pass for no limit. */
function readAmounts(figures: string): Amounts | undefined {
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
