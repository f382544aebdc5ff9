// Counts the tests that are turned off: in their code, and in what a runner says at its end. Pure.
import { stripVTControlCharacters } from 'node:util';
import { counted } from '../base/text/wording.ts';
import type { FileEdit } from './changes.ts';
import type { ProofObjection } from './claim.ts';
import { named } from './kinds/rules.ts';

/** Only marks with no condition. Whether a condition holds is for the runner to say. */
const TURNS_OFF = new RegExp(
  [
    String.raw`^\s*(await )?(it|test|describe|context|suite|specify)(\.\w+)*\.(skip|only|todo|fixme|fails|failing)(\.each\b|\(\s*(['"\x60]|[\w.]+, *(async\b|function\b|\(|\w+ =>)))`,
    String.raw`^\s*(x(it|test|describe|context|specify)|f(it|describe))(\.each\b|[( ]\s*['"])`,
    String.raw`\b(it|test|describe|suite)\(.*[{,]\s*(skip|todo|only): *(true|['"\x60])`,
    String.raw`^\s*(@|pytestmark *= *)(pytest\.)?mark\.(skip\b|xfail *(\(\s*(reason|strict|raises|\))|$))`,
    '^(collect_ignore|def pytest_ignore_collect)',
    String.raw`^\s*@(unittest\.)?(skip\b|expectedFailure)`,
    String.raw`^\tt\.Skip(f|Now)?\(|testing\.T\) \{\s*t\.Skip|^//go:build ignore`,
    String.raw`^\s*(#\[ignore\b|@(Disabled|Ignore)\b|\[(Ignore\b|(Fact|Theory)\(Skip))`,
  ]
    .map((mark) => `(${mark}).*`)
    .join('|'),
  'gm',
);
const MENTIONS_SKIPPING = /skip|todo|xfail|ignore|pending|runIf|only/i;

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
  return { skipped: total(SKIPPED) || listed.skipped, failed: total(FAILED) };
}

export interface SkipCounts {
  /** How many tests the runners skipped on the commit, and with the base's tests. */
  now: number;
  before: number;
  /** A run that failed may have stopped before it reached a test that it would skip. */
  beforeRanToItsEnd: boolean;
}

/** `tests` are the changed files that hold tests. */
export function testsTurnedOff(tests: FileEdit[], counts?: SkipCounts): ProofObjection[] {
  // The marks are compared line by line and not counted, so that turning one test on cannot hide turning another off.
  const marksIn = (lines: string[]) => (lines.join('\n').match(TURNS_OFF) ?? []).map((line) => line.replace(/\W/g, ''));
  const old = tests.flatMap(({ code }) => marksIn(code.before));
  const isNew = (mark: string) => {
    const at = old.indexOf(mark);
    if (at >= 0) old.splice(at, 1);
    return at < 0;
  };
  const marking = tests.flatMap((file) =>
    marksIn(file.code.after)
      .filter(isNew)
      .map(() => file),
  );
  const marked = marking.length;
  const mentioning = tests.filter(({ added }) => added.some((line) => MENTIONS_SKIPPING.test(line)));
  const isComparable = counts && (counts.beforeRanToItsEnd || mentioning.length > 0);
  const skipped = isComparable ? counts.now - counts.before : 0;
  if (marked <= 0 && skipped <= 0) return [];

  const where = marked > 0 ? [...new Set(marking)] : mentioning.length > 0 ? mentioning : tests;
  const what =
    marked > 0
      ? `It turns tests off in ${counted(marked, 'place')}`
      : `The runner skips ${counted(skipped, 'more test')} than before`;
  return [
    {
      outcome: 'once',
      reason: `${what}${where.length > 0 ? `: ${named(where)}` : ''}.`,
      advice: 'Turn them back on, and make them pass.',
      about: ['skips', ...where.map(({ path }) => `skips in ${path}`)],
    },
  ];
}
