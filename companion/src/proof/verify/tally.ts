// How many tests a runner says that it skipped, and how many failed. Pure.
import { stripVTControlCharacters } from 'node:util';

/** A line with no other words than these is a runner's summary, and not the name of a test. */
const SUMMARY_WORDS = new Set(
  `test tests result total passed passing pass ok failed failing fail failure failures error errors skipped skips skip
  pending todo ignored xfailed xpassed deselected measured filtered out finished in s ms m warning warnings examples
  example runs run assertions expected known info cancelled subtests`.split(/\s+/),
);
const SKIPPED = 'skipped|skips?|pending|todo|ignored|xfailed|deselected|filtered out|(?:expected|known) fail(?:ures?)?';
const FAILED = 'failed|failing|fail|failures?|errors?|cancelled';

export interface Tally {
  skipped: number;
  failed: number;
}

/** Undefined when the output has no summary, and names no test as skipped or failed. */
export function tallyIn(output: string): Tally | undefined {
  const plain = stripVTControlCharacters(output).toLowerCase();
  const summary = plain
    .split('\n')
    .filter(
      (line) => line.length < 200 && /\d/.test(line) && line.match(/[a-z]+/g)?.every((word) => SUMMARY_WORDS.has(word)),
    );
  // Go and tape name each test that they skip, and give no total.
  const count = (lines: RegExp) => plain.match(lines)?.length ?? 0;
  const listed = { skipped: count(/^ *--- skip: |^(ok .* )?# skip\b(?!s? \d+$)/gm), failed: count(/^ *--- fail: /gm) };
  if (summary.length === 0) return listed.skipped + listed.failed > 0 ? listed : undefined;
  const total = (words: string) => {
    const figure = new RegExp(
      String.raw`(?:^[#ℹ] |[(,] ?)(?:${words})(?:[:=] ?| +(?=\d+\s*$))(\d+)|(\d+) (?:tests? )?(?:${words})\b`,
      'g',
    );
    const found = summary.flatMap((line) => [...line.matchAll(figure)]);
    return found.reduce((sum, [, after, before]) => sum + Number(after ?? before), 0);
  };
  // Jest and Vitest count no test as failed in a file that they cannot load.
  const failedFiles = Number(plain.match(/^ *test (?:suites|files):? +(\d+) failed/m)?.[1] ?? 0);
  return { skipped: total(SKIPPED) || listed.skipped, failed: total(FAILED) || failedFiles };
}
