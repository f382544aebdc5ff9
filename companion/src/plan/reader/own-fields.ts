// The lines that yah's own form adds to a phase: its branch, base and kind, its cap, and its checks.
import { valueAfter } from '../markdown/outline.ts';
import { faultsOf, readPhaseLine, valuesOf } from '../markdown/phase-line.ts';
import { blocking, type Doubt } from '../state.ts';
import { readAmounts } from './bet.ts';
import type { PlanPart } from './parts.ts';
import type { PlannedPhase } from './reading.ts';
import { keyword, stated } from './statements.ts';

type OwnFields = Pick<PlannedPhase, 'title' | 'waitsOnYou' | 'branch' | 'base' | 'kind' | 'cap' | 'after' | 'checks'>;

const CHECK = /^check\s*:/i;
/** As Markdown has it: a command that holds a backtick stands between longer runs of them. */
const ONE_COMMAND = /^(`+)(?!`)((?:(?!\1).)+)\1\.?$/s;

/** `title` is the phase's heading, less its number. */
export function readOwnFields(
  { entry, inside }: PlanPart,
  title: string,
  source: string,
): { fields: OwnFields; doubts: Doubt[] } {
  // Fields stand in the heading as on a phase line, or on lines of their own: "Branch: x", "branch x | base y".
  const fieldLines = inside
    .flatMap((part) => part.entry.text.split(/\r\n?|\n/))
    .filter((line) => /^\s*(?:(?:branch|base|kind)\s*:|branch \S+\s*(?:$|[|·,]))/i.test(line))
    .map((line) => line.replace(/[.;]\s*$/, '').replace(/[.;]? +(?=(?:base|kind)\s*:)/gi, ' | '));
  const line = [`P1: ${title}`, ...fieldLines].join(' | ');
  const syntax = readPhaseLine(line);
  const doubts = faultsOf(line, syntax).map((problem) => blocking(entry.line, problem, 'Correct the field.'));
  const { branch, base, kind } = valuesOf(syntax);

  const capText = stated(/^(?:cap|time[ -]?box)\s*:/i, inside, source);
  const cap = capText === undefined ? undefined : readAmounts(capText);
  if (capText !== undefined && !cap) {
    doubts.push(blocking(entry.line, `The cap "${capText}" cannot be read.`, 'Write it as "Cap: $3 and 30m".'));
  }
  const after = stated(keyword('after (?:it merges|merge|merging)'), inside, source);
  const checks = readChecks(inside, source, doubts);
  return {
    fields: { title: syntax.title, waitsOnYou: syntax.waitsOnYou, branch, base, kind, cap, after, checks },
    doubts,
  };
}

function readChecks(parts: PlanPart[], source: string, doubts: Doubt[]): string[] {
  return parts.flatMap(({ entry }) => {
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
