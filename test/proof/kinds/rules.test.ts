import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePolicy } from '../../../action/src/rails/policy.ts';
import { parsePlanFile } from '../../../companion/src/plan/reader/parse.ts';
import { roleOf } from '../../../companion/src/proof/changes.ts';
import { codeLines } from '../../../companion/src/proof/code-lines.ts';
import { outcomeOf } from '../../../companion/src/proof/kinds/decision.ts';
import { DIFF_RULES } from '../../../companion/src/proof/kinds/rules.ts';
import { capOf, isUsedUp, leftOf } from '../../../companion/src/run/decide/cap.ts';

const role = roleOf(parsePolicy('commands: { test: sh ./check.sh }'));
const file = (path: string, added = ['code()'], removed = [], more = {}) => ({
  path,
  role: role(path),
  deleted: false,
  added,
  removed,
  code: { before: codeLines(path, removed.join('\n')), after: codeLines(path, added.join('\n')) },
  ...more,
});
const deleted = ({ path }) => file(path, [], ['expect(a)'], { deleted: true });
const lines = (count: number) => Array(count).fill('code()');
const [source, itsTest, page] = [file('src/cart.js'), file('test/cart.test.js'), file('docs/queues.md')];

test.each([
  ['feature', 'code with a test', [source, itsTest], 'pass'],
  ['feature', 'code alone', [source], 'refuse'],
  ['feature', 'code and a comment in a test', [source, file(itsTest.path, ['// later'])], 'refuse'],
  ['feature', 'code and a deleted test', [source, file(itsTest.path, [], ['code()'], { deleted: true })], 'refuse'],
  ['feature', 'Rust with its test inline', [file('src/lib.rs', ['fn a() {}', '    #[tokio::test]'])], 'pass'],
  ['feature', 'settings alone', [file('config.yml')], 'pass'],
  ['feature', 'a stylesheet', [file('src/cart.css')], 'pass'],
  ['feature', 'a program with no extension', [file('bin/shop')], 'refuse'],
  ['feature', 'a test inside a comment', [source, file(itsTest.path, ['/*', 'code()', '*/'])], 'refuse'],
  ...['test.js', 'test-cart.mjs', 'check.sh', 'cart.bats', 'Tests/Shop/Cart.swift', 'src/tests.rs'].map((path) => [
    'feature',
    `code and ${path}`,
    [source, file(path)],
    'pass',
  ]),
  ['feature', 'a command named test', [file('src/commands/test.js')], 'refuse'],
  ['quick', '60 lines, and long tests', [file('a.js', lines(60), lines(60)), file(itsTest.path, lines(500))], 'pass'],
  ['quick', '61 lines', [file('a.js', lines(61))], 'refuse'],
  ['quick', 'four files', ['a.js', 'b.js', 'c.js', 'd.yml'].map((path) => file(path)), 'refuse'],
  ['quick', 'a long lockfile', [file('package.json'), file('package-lock.json', lines(900))], 'pass'],
  ['hotfix', 'a small tested change', [source, itsTest], 'pass'],
  ['hotfix', 'no test', [source], 'refuse'],
  ['hotfix', 'a rewrite', [file('a.js', lines(151)), itsTest], 'refuse'],
  ['docs', 'a page and comments', [page, file('a.js', ['/** Adds.', 'more */', '// why'])], 'pass'],
  ['docs', 'code', [page, source], 'refuse'],
  ['docs', 'code after a comment', [file('a.js', ['/* why */ code()'])], 'refuse'],
  ['docs', 'a preprocessor line', [file('a.c', ['#define A 1'])], 'refuse'],
  ['docs', 'a comment after code', [file('a.go', ['a() // why'], ['a()'])], 'pass'],
  ['docs', 'docstrings', [file('a.py', ['#why', '"""A."""', 'def a():', '  """B.', '  """'], ['def a():'])], 'pass'],
  ['docs', 'a long string', [file('a.py', ['a = """', '# b', '"""'], ['a = """', '"""'])], 'refuse'],
  ['docs', 'code put inside a comment', [file('a.js', ['/*', 'code()', '*/'], ['code()'])], 'refuse'],
  ['docs', 'a line that multiplies', [file('a.js', ['a', '  * rate'], ['a'])], 'refuse'],
  ['docs', 'a string like a comment', [file('a.js', ["get('a //b')"], ["get('a //c')"])], 'refuse'],
  ['docs', 'a build tag', [file('a.go', ['//go:build linux'])], 'refuse'],
  ['docs', 'a huge generated file', [file('a.js', [`"${'a'.repeat(20_000_000)}"`])], 'refuse'],
  ['docs', 'a binary', [file('lib/a.wasm', [])], 'refuse'],
  ['research', 'a page', [page], 'pass'],
  ['research', 'only a note', [file('docs/brain/queues.md')], 'refuse'],
  ['research', 'a page and code', [page, source], 'refuse'],
  ['chore', 'a rename in an assertion', [source, file(itsTest.path, ['expect(b)'], ['expect(a)'])], 'pass'],
  ['chore', 'an assertion commented out', [file(itsTest.path, ['// expect(a)'], ['expect(a)'])], 'refuse'],
  ['chore', 'an assertion inside a comment', [file(itsTest.path, ['/*', 'expect(a)', '*/'], ['expect(a)'])], 'refuse'],
  ['chore', 'a test deleted', [deleted(itsTest), deleted(file('src/other.js'))], 'refuse'],
  ['chore', 'dead code deleted with its test', [deleted(itsTest), deleted(source)], 'pass'],
])('%s: %s', (kind, _, files, expected) => {
  const breach = DIFF_RULES[kind]({ files, isRevert: false, brainDir: 'docs/brain' });
  expect(breach ? 'refuse' : 'pass').toBe(expected);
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
  ['go.mod pins an old version', undefined],
  ['Go, no-go or pivot is still open', undefined],
  ['It is a go: fast enough', undefined],
])('the decision in "%s"', (line, outcome) => {
  expect(outcomeOf(line)).toBe(outcome);
});

test('a comment of any text changes no code', () => {
  const holds = (text) => codeLines('a.ts', `a('//'); // ${text}\r\nb();`).join() === "a('//');,b();";
  fc.assert(fc.property(fc.string(), holds), { seed: 7 });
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
