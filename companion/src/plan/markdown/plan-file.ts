// The approved plan, in yah's form or another planner's: its phases, and all that stands around them.

import { parseDocument } from 'yaml';
import { asRecord, asText } from '../../base/files/json.ts';
import { quietly } from '../../base/quietly.ts';
import { Refusal } from '../../base/refusal.ts';
import { oneLine } from '../../base/text/wording.ts';
import { arrange } from '../reader/arrange.ts';
import { type Passage, passagesOutside } from '../reader/background.ts';
import { type Bet, readBet } from '../reader/bet.ts';
import { readMarkdown } from '../reader/markdown.ts';
import { holds, isHeading, type Part, partsOf } from '../reader/parts.ts';
import { CONVERT, type PlannedPhase, type Reading, textOf } from '../reader/reading.ts';
import { keyword, stated } from '../reader/statements.ts';
import { readJsonPlan, readTodos } from '../reader/task-lists.ts';
import { readTaskTags } from '../reader/task-tags.ts';
import { progressOf } from '../reader/words.ts';
import { blocking, type Doubt, describeDoubt } from '../state.ts';
import { mergeConflict } from './doubts.ts';
import { beyondLimits, MAX_BYTES, tooLarge } from './limits.ts';
import { outline, withPlainSpaces } from './outline.ts';
import { labelOf } from './phase-line.ts';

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

const FRONT_MATTER = /^\uFEFF?\s*---[ \t]*\r?\n(?=[\w#-]+:|#[^\n]*\n[\w-]+:)(.*?)\r?\n---[ \t]*(?=[\r\n]|$)/s;

/** A function of its two arguments alone, so a pinned copy reads as its file did. */
export function parsePlanFile(text: string, path: string): PlanFile {
  const source = withPlainSpaces(text);
  const isJson = /^\s*\{\s*"/.test(source) || /\.json$/i.test(path);
  const overLimit = isJson ? (source.length > MAX_BYTES ? tooLarge() : undefined) : beyondLimits(source);
  const refused = overLimit ?? mergeConflict(source);
  if (refused) throw new Refusal(describeDoubt({ name: path }, refused));
  return { path, text, ...(isJson ? { ...phasesOf(readJsonPlan(source)), background: [] } : readProse(source)) };
}

function phasesOf(reading: Reading): Pick<PlanFile, 'title' | 'phases' | 'readAs' | 'doubts'> {
  const arranged = arrange(reading);
  return {
    ...arranged,
    title: reading.title,
    doubts: [...reading.doubts, ...arranged.doubts].sort((a, b) => a.line - b.line),
  };
}

function readProse(source: string): Omit<PlanFile, 'path' | 'text'> {
  const [front = '', yaml = ''] = source.match(FRONT_MATTER) ?? [];
  const matter = parseDocument(yaml);
  const fields = asRecord(matter.errors.length === 0 ? quietly(() => matter.toJS()) : undefined) ?? {};
  // Markdown would take the front matter's last line for a heading. Spaces keep every offset.
  const parsed = outline(front.replace(/./g, ' ') + source.slice(front.length));
  const parts = partsOf(parsed);
  const titles = parts.filter(({ entry }) => entry.depth === 1);
  const top = titles.length === 1 || !titles[0]?.ordinal ? titles[0] : undefined;

  const todos = Array.isArray(fields.todos) && fields.todos.length > 0 ? fields.todos : undefined;
  const reading = todos
    ? readTodos(todos, source, { start: 0, end: front.length })
    : (readTaskTags(parsed) ?? readMarkdown({ source, parts, title: top }, parsed));
  const { phases, readAs, doubts } = phasesOf(reading);
  if (matter.errors.length > 0 && /^todos:/m.test(yaml)) {
    doubts.push(
      blocking(
        1,
        'The front matter has todos, and is not valid YAML.',
        'Put quotes around each text that has a colon.',
      ),
    );
  }

  const named = (name: RegExp) =>
    parts.find((part) => isHeading(part) && name.test(part.entry.text.replace(/^\P{L}+/u, '')));
  const [decisions, bet, map] = [named(/^decisions\b/i), named(/^(?:the )?bet\b/i), named(/^map$/i)];
  const bodyOf = ({ entry, end }: Part) => textOf(source, { start: entry.end, end });
  const others = parts.filter((part) => !bet || !holds(bet, part));
  const isInPhase = (part: Part) => reading.spans.some((span) => holds(span, part));
  const outside = parts.filter((part) => !isInPhase(part));

  const status =
    asText(fields.status) ??
    stated(
      keyword('status'),
      outside.filter(({ section }) => !section || section === top),
      source,
    );
  if (progressOf(status ?? '') === 'closed' && phases.some((phase) => phase.status === 'open')) {
    const problem = `This file can be read two ways: its status is "${status}", and not all its phases are marked as finished.`;
    doubts.push(blocking(1, problem, `If there is work left, change the status. ${CONVERT}`));
  }

  const heading = titles.find((part) => !labelOf(part.entry.text) || (part === top && !reading.spans.includes(part)));
  const title =
    (heading && !reading.spans.includes(heading) ? heading.entry.text : undefined) ??
    asText(fields.name) ??
    asText(fields.title);
  const closes = outside.map(({ entry }) => entry.text.match(/^closes:? *#(\d{1,9})\.?\s*$/im)?.[1]).find(Boolean);
  const entriesOf = (some: Part[]) => some.map(({ entry }) => entry);
  return {
    title: title && oneLine(title).replace(/^plan\s*[:–—-]\s+/i, ''),
    phases,
    readAs,
    background: passagesOutside({ source, entries: parsed.entries }, [...reading.spans, ...(map ? [map] : [])]),
    decisions: decisions && bodyOf(decisions),
    bet: readBet(
      {
        section: bet && { text: bodyOf(bet), entries: entriesOf(bet.inside) },
        inPhases: entriesOf(others.filter(isInPhase)),
        elsewhere: entriesOf(others.filter((part) => !isInPhase(part))),
      },
      doubts,
    ),
    closes: closes ? Number(closes) : undefined,
    doubts,
  };
}
