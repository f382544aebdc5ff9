import { plainLine } from '../../../../action/src/map/escape.ts';
import type { Counters } from './events.ts';
import type { Run } from './runs.ts';

const NAME_WIDTH = 28;
const FIGURE_WIDTH = 13;

export interface Comparison {
  runs: [string, string];
  /** `null` where a run has no measurement. */
  figures: { name: string; a: number | null; b: number | null; change: number | null }[];
}

const row = (name: string, ...cells: (string | number)[]) =>
  `${name.padEnd(NAME_WIDTH)}${cells.map((cell) => String(cell).padStart(FIGURE_WIDTH)).join('')}`;

export const counterLines = (counters: Counters) => Object.entries(counters).map(([name, count]) => row(name, count));

function usageFigures({ usage }: Run): Counters {
  if (usage.kind !== 'measured') return {};
  const { input, output, cacheRead, cacheWrite, requests, subagents } = usage;
  return {
    'input tokens': input,
    'output tokens': output,
    'cache read tokens': cacheRead,
    'cache write tokens': cacheWrite,
    'total tokens': input + output + cacheRead + cacheWrite,
    requests,
    subagents,
  };
}

function duration({ durationMs }: Run): string {
  const seconds = Math.round(durationMs / 1000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

export function runLine(run: Run): string {
  return plainLine([run.id, duration(run), run.label, run.isOpen && '(open)'].filter(Boolean).join('  '));
}

export function renderRun(run: Run): string {
  const usage =
    run.usage.kind === 'measured'
      ? ['Claude usage, from the session transcript:', ...counterLines(usageFigures(run))]
      : [`Claude usage: unavailable (${run.usage.reason})`];
  return [runLine(run), '', ...counterLines(run.counters), '', ...usage].join('\n');
}

export function compareRuns(a: Run, b: Run): Comparison {
  const own = (run: Run): Counters => ({ seconds: Math.round(run.durationMs / 1000), ...run.counters });
  // A counter that a run lacks is 0, since all its commands were recorded. Usage that it lacks is unknown.
  const paired = (first: Counters, second: Counters, absent: 0 | null) =>
    Object.keys({ ...first, ...second }).map((name) => {
      const [before, after] = [first[name] ?? absent, second[name] ?? absent];
      return { name, a: before, b: after, change: before === null || after === null ? null : after - before };
    });
  return {
    runs: [a.id, b.id],
    figures: [...paired(own(a), own(b), 0), ...paired(usageFigures(a), usageFigures(b), null)],
  };
}

export function renderComparison({ runs, figures }: Comparison): string {
  const lines = figures.map(({ name, a, b, change }) =>
    row(
      name,
      a ?? 'unavailable',
      b ?? 'unavailable',
      change === null ? '' : `${change > 0 ? '+' : ''}${change}`,
    ).trimEnd(),
  );
  const hasUsage = figures.some(({ name }) => name === 'total tokens');
  return [
    `a: ${runs[0]}`,
    `b: ${runs[1]}`,
    row('', 'a', 'b', 'change'),
    ...lines,
    ...(hasUsage ? [] : ['Claude usage: unavailable for both']),
  ].join('\n');
}
