import { stripVTControlCharacters } from 'node:util';

const MAX_LINES = 60;
const MAX_LINE_CHARACTERS = 240;
const HEADLINE =
  /\bFAIL(ED|URE)?\b|^\s*not ok\b|panicked at|^panic:|[✕✗✖×●]|\w*(Error|Exception)\b|\berror\b[:[ ]|^E {2,}|\.\w+[:(]\d+[:,]\d+|^\s*\d+\) /;
const NOISE =
  /^\s*(ok\b|PASS\b|--- PASS|=== RUN|[✓✔]|# Subtest:|Compiling |test result: ok|duration_ms:|(---|\.\.\.)$|$)|\.\.\. ok$| PASSED\b|node:internal|\(node:[\w/]+:\d+:\d+\)$|^\s*at .*node_modules/;
const LINES_AFTER = 14;
const SUMMARY_LINES = 6;

/** The lines of a failing command's output that say what failed: headlines first, then what follows each. */
export function evidenceFrom(output: string): string {
  const lines = output
    .split(/\r?\n/)
    // A progress bar redraws its line, and only the last drawing counts.
    .map((line) =>
      stripVTControlCharacters(line.slice(line.lastIndexOf('\r') + 1).slice(0, 4 * MAX_LINE_CHARACTERS)).trimEnd(),
    )
    .map((line) => (line.length > MAX_LINE_CHARACTERS ? `${line.slice(0, MAX_LINE_CHARACTERS)}…` : line))
    .filter((line) => !NOISE.test(line));
  if (lines.length <= MAX_LINES) return lines.join('\n');

  const fromEnd = (count: number) => Array.from({ length: count }, (_, index) => lines.length - 1 - index);
  const headlines = lines.flatMap((line, index) => (HEADLINE.test(line) ? [index] : [])).slice(0, MAX_LINES / 3);
  const details = headlines.flatMap((at) => Array.from({ length: LINES_AFTER + 2 }, (_, step) => at - 1 + step));
  const wanted = [
    ...headlines,
    ...fromEnd(SUMMARY_LINES),
    ...details,
    ...(headlines.length > 0 ? [] : fromEnd(MAX_LINES)),
  ];
  const kept = [...new Set(wanted)]
    .filter((index) => index in lines)
    .slice(0, MAX_LINES)
    .sort((a, b) => a - b);
  return kept
    .flatMap((index, position) => {
      const gap = index - (kept[position - 1] ?? -1) - 1;
      return gap > 0 ? [`… ${gap} lines left out`, lines[index]] : [lines[index]];
    })
    .join('\n');
}
