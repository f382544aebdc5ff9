// Finds the tests that a phase turns off, by marks in their code and by the runner's count. Pure.
import { counted } from '../base/text/wording.ts';
import { type FileEdit, named } from './changes.ts';
import type { ProofObjection } from './claim.ts';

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
