// The approved plan, in yah's form or another planner's: its phases, and all that stands around them.

import { Refusal } from '../../base/errors.ts';
import { asText } from '../../base/files/json.ts';
import { oneLine } from '../../base/text/wording.ts';
import { mergeConflict } from '../markdown/doubts.ts';
import { beyondLimits, MAX_BYTES, tooLarge } from '../markdown/limits.ts';
import { outline, withPlainSpaces } from '../markdown/outline.ts';
import { type Doubt, describeDoubt } from '../state.ts';
import { arrange } from './arrange.ts';
import { type Passage, passagesOutside } from './background.ts';
import { type Bet, readBet } from './bet.ts';
import { readMarkdown } from './markdown.ts';
import { bodyOf, isAmong, isHeading, type PlanPart, partsOf } from './parts.ts';
import { readFrontMatter, withoutInnerFences } from './preprocess.ts';
import type { PlannedPhase, PlanReading } from './reading.ts';
import { keyword, stated } from './statements.ts';
import { readJsonPlan, readTodos } from './task-lists.ts';
import { readTaskTags } from './task-tags.ts';

export interface PlanFile {
  path: string;
  title?: string;
  text: string;
  phases: PlannedPhase[];
  /** What was taken for the phases, such as `the "Task" headings`. */
  readAs: string;
  /** All that is outside the phases. `planBackground` gives it within a size. */
  background: Passage[];
  decisions?: string;
  bet?: Bet;
  /** The issue that the last phase's pull request closes. */
  closes?: number;
  /** Lines of the plan file, such as an appetite that has no figure. A run should refuse on any that blocks. */
  doubts: Doubt[];
}

const CLOSES = /^closes:? *#(\d{1,9})\.?\s*$/im;

/** A run reads the same approved text at every turn. */
let latest: PlanFile | undefined;

/** A function of its two arguments alone, so a pinned copy reads as its file did. The answer is shared, so leave it as it is. */
export function parsePlanFile(text: string, path: string): PlanFile {
  if (latest?.text === text && latest.path === path) return latest;
  const source = withPlainSpaces(text);
  const isJson = /^\s*\{\s*"/.test(source) || /\.json$/i.test(path);
  const overLimit = isJson ? (source.length > MAX_BYTES ? tooLarge() : undefined) : beyondLimits(source);
  const refused = overLimit ?? mergeConflict(source);
  if (refused) throw new Refusal(describeDoubt({ name: path }, refused));
  latest = { path, text, ...(isJson ? { ...phasesOf(readJsonPlan(source)), background: [] } : readProse(source)) };
  return latest;
}

function phasesOf(reading: PlanReading): Pick<PlanFile, 'title' | 'phases' | 'readAs' | 'doubts'> {
  const arranged = arrange(reading);
  return {
    ...arranged,
    title: reading.title,
    doubts: [...reading.doubts, ...arranged.doubts].sort((a, b) => a.line - b.line),
  };
}

function readProse(source: string): Omit<PlanFile, 'path' | 'text'> {
  const { end, fields, doubts } = readFrontMatter(source);
  // Markdown would take the front matter's last line for a heading. Spaces keep every offset.
  const parsed = outline(source.slice(0, end).replace(/./g, ' ') + withoutInnerFences(source.slice(end)));
  const parts = partsOf(parsed);
  const titles = parts.filter(({ entry }) => entry.depth === 1);
  const top = titles.length === 1 || !titles[0]?.ordinal ? titles[0] : undefined;
  const reading =
    Array.isArray(fields.todos) && fields.todos.length > 0
      ? readTodos(fields.todos, source, { start: 0, end })
      : (readTaskTags(parsed) ?? readMarkdown({ source, parts, title: top }, parsed));

  const isInPhase = (part: PlanPart) => isAmong(reading.spans, part);
  const outside = parts.filter((part) => !isInPhase(part));
  const opening = outside.filter(({ section }) => !section || section === top);
  const status = asText(fields.status) ?? stated(keyword('status'), opening, source);
  const title = titles.find((part) => !isInPhase(part))?.entry.text ?? asText(fields.name) ?? asText(fields.title);
  const closes = outside.map(({ entry }) => entry.text.match(CLOSES)?.[1]).find(Boolean);
  const named = (name: RegExp) =>
    parts.find((part) => isHeading(part) && name.test(part.entry.text.replace(/^\P{L}+/u, '')));
  const [decisions, map] = [named(/^decisions\b/i), named(/^map$/i)];
  const bet = readBet({ source, parts, section: named(/^(?:the )?bet\b/i), isInPhase }, doubts);
  return {
    ...phasesOf({ ...reading, status, doubts: [...doubts, ...reading.doubts] }),
    title: title && oneLine(title).replace(/^plan\s*[:–—-]\s+/i, ''),
    background: passagesOutside({ source, entries: parsed.entries }, [...reading.spans, ...(map ? [map] : [])]),
    decisions: decisions && bodyOf(source, decisions),
    bet,
    closes: closes ? Number(closes) : undefined,
  };
}
