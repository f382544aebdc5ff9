import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parsePolicy } from '../../action/src/rails/policy.ts';
import { capOf, isUsedUp, leftOf } from '../../companion/src/kinds/cap.ts';
import { roleOf } from '../../companion/src/kinds/changes.ts';
import { outcomeOf } from '../../companion/src/kinds/decision.ts';
import { withTestModuleOf } from '../../companion/src/kinds/fix.ts';
import { HALFWAY, halfwayNudge } from '../../companion/src/kinds/halfway.ts';
import { DIFF_RULES } from '../../companion/src/kinds/rules.ts';
import { parsePlanFile } from '../../companion/src/plan/markdown/plan-file.ts';
import { sandboxForTest } from '../rig/for-test.ts';

const role = roleOf(parsePolicy(''));
const file = (path: string, added = ['code()'], removed = [], more = {}) => ({
  path,
  role: role(path),
  deleted: false,
  added,
  removed,
  ...more,
});
const lines = (count: number) => Array(count).fill('code()');
const [source, itsTest, page] = [file('src/cart.js'), file('test/cart.test.js'), file('docs/queues.md')];

test.each([
  ['feature', 'code with a test', [source, itsTest], 'pass'],
  ['feature', 'code alone', [source], 'refuse'],
  ['feature', 'code and a comment in a test', [source, file(itsTest.path, ['// later'])], 'refuse'],
  ['feature', 'code and a deleted test', [source, file(itsTest.path, [], ['code()'], { deleted: true })], 'refuse'],
  ['feature', 'Rust with its test inline', [file('src/lib.rs', ['fn a() {}', '    #[tokio::test]'])], 'pass'],
  ['feature', 'settings alone', [file('config.yml')], 'pass'],
  ['quick', '60 lines, and long tests', [file('a.js', lines(60), lines(60)), file(itsTest.path, lines(500))], 'pass'],
  ['quick', '61 lines', [file('a.js', lines(61))], 'refuse'],
  ['quick', 'four files', ['a.js', 'b.js', 'c.js', 'd.yml'].map((path) => file(path)), 'refuse'],
  ['quick', 'a long lockfile', [file('package.json'), file('package-lock.json', lines(900))], 'pass'],
  ['hotfix', 'a small tested change', [source, itsTest], 'pass'],
  ['hotfix', 'no test', [source], 'refuse'],
  ['hotfix', 'a rewrite', [file('a.js', lines(151)), itsTest], 'refuse'],
  ['docs', 'a page and comments', [page, file('a.js', ['/** Adds. */', ' * more', '// why'])], 'pass'],
  ['docs', 'code', [page, source], 'refuse'],
  ['docs', 'code after a comment', [file('a.js', ['/* why */ code()'])], 'refuse'],
  ['docs', 'a preprocessor line', [file('a.c', ['#define A 1'])], 'refuse'],
  ['docs', 'a binary', [file('lib/a.wasm', [])], 'refuse'],
  ['research', 'a page', [page], 'pass'],
  ['research', 'only a note', [file('docs/brain/queues.md')], 'refuse'],
  ['research', 'a page and code', [page, source], 'refuse'],
  ['chore', 'a rename in an assertion', [source, file(itsTest.path, ['expect(b)'], ['expect(a)'])], 'pass'],
  ['chore', 'an assertion commented out', [file(itsTest.path, ['// expect(a)'], ['expect(a)'])], 'refuse'],
])('%s: %s', (kind, _, files, expected) => {
  expect(DIFF_RULES[kind]({ files, isRevert: false, brainDir: 'docs/brain' }).kind).toBe(expected);
});

test.each([
  ['go: it is fast enough', 'go'],
  ['**NO-GO**: too slow', 'no-go'],
  ['No go - too slow', 'no-go'],
  ['Decision: pivot, to polling', 'pivot'],
  ['more info: the rate limit is unknown', 'more-info'],
  ['Go modules are cached', undefined],
  ['go-to libraries are slow', undefined],
  ['go:', undefined],
  ['It is a go: fast enough', undefined],
])('the decision in "%s"', (line, outcome) => {
  expect(outcomeOf(line)).toBe(outcome);
});

test('no reason turns a no-go into a go', () => {
  const property = fc.property(fc.string(), (reason) => outcomeOf(`no-go: ${reason}x`) === 'no-go');
  fc.assert(property, { seed: 7 });
});

test('a cap is read from the phase, has defaults, and counts every session', () => {
  const read = (line: string) =>
    parsePlanFile(`# Shop\n\n### P1 Try\nKind: spike\n${line}\nDone when: known.\n`, 'plan.md');
  const sessions = [{ usd: 1, ms: 60_000 }, { usd: 0.5, ms: 60_000 }, {}];
  const cap = capOf(read('Cap: $3 and 30m').phases[0].cap, sessions);
  expect(leftOf(cap)).toEqual({ usd: 1.5, ms: 28 * 60_000 });
  expect([isUsedUp(cap, 0.5), isUsedUp(cap)]).toEqual([true, false]);
  expect(leftOf(capOf(read('Time-box: 2h').phases[0].cap, []))).toEqual({ usd: 5, ms: 7_200_000 });
  expect(read('Cap: 2 days').doubts).toMatchObject([{ blocksRun: true, problem: 'The cap "2 days" cannot be read.' }]);
});

test('the halfway nudge comes when half the time is gone, and only once', async () => {
  const { root } = sandboxForTest();
  vi.stubEnv('CLAUDE_CONFIG_DIR', root);
  onTestFinished(() => void vi.unstubAllEnvs());
  const nudgeAt = (now: number) => halfwayNudge({ at: 100, usd: 1, givenFile: join(root, 'given') }, 'session', now);
  expect([await nudgeAt(99), await nudgeAt(100), await nudgeAt(101)]).toEqual([undefined, HALFWAY, undefined]);
});

test("a Rust file is tried with its old code and the fix's test module", () => {
  const tests = (name: string) => `#[cfg(test)]\nmod tests {\n  #[test] fn ${name}() {}\n}\n`;
  expect(withTestModuleOf(`fixed\n${tests('new')}`, `old\n${tests('old')}`)).toBe(`old\n${tests('new')}`);
  expect(withTestModuleOf(`fixed\n${tests('new')}`, 'old\n')).toBe(`old\n${tests('new')}`);
});
