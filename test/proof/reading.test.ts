// The parts of the proof that only read: the planned work, a commit's parts, and tests that are turned off.
import { describe, expect, test } from 'vitest';
import { parsePolicy } from '../../action/src/rails/policy.ts';
import { roleOf } from '../../companion/src/proof/changes.ts';
import { codeLines } from '../../companion/src/proof/code-lines.ts';
import { combine, partOf } from '../../companion/src/proof/parts.ts';
import { missingWork } from '../../companion/src/proof/planned-work.ts';
import { testsTurnedOff } from '../../companion/src/proof/skips.ts';
import { tallyIn } from '../../companion/src/proof/verify/tally.ts';

const role = roleOf(parsePolicy(''));
const file = (path: string, now = 'code()', before = '') => ({
  path,
  role: role(path),
  added: now.split('\n'),
  code: { before: codeLines(path, before), after: codeLines(path, now) },
});

describe('the planned work', () => {
  const objections = (planned: string[], files, { decided = [], others = [], ...claim } = {}) =>
    missingWork(
      {
        label: 'P1',
        openTasks: [],
        files: planned.map((line) => ({ change: line[0], path: line.slice(2) })),
        ...claim,
      },
      { files, paths: [...files.map(({ path }) => path), ...others], decided, brainDir: 'docs/brain' },
    ).map(({ outcome, reason }) => `${outcome}: ${reason}`);
  const [cart, notes] = [file('cart.js'), file('NOTES.md')];

  test.each([
    ['a new file is missing', ['+ cart.js'], [notes], {}, 'The plan adds `cart.js`, and the commit does not have it.'],
    [
      'a new file is a comment',
      ['+ cart.js'],
      [file('cart.js', '// TODO')],
      {},
      'The plan adds `cart.js`, and it has no code.',
    ],
    ['a file stays', ['- old/'], [cart], { others: ['old/a.js'] }, 'The plan removes `old/`, and it is still there.'],
    ['no planned file changes', ['~ money.js'], [cart], {}, 'It changes none of the files that the plan lists.'],
    [
      'only the planned page changes',
      ['~ a.js', '~ README.md'],
      [file('README.md')],
      {},
      'It changes only documents, and the plan lists code.',
    ],
    ['a sub-task is open', [], [cart], { openTasks: ['Add tax'] }, 'The sub-task "Add tax" is not ticked.'],
    [
      'only notes change',
      [],
      [notes, file('docs/brain/cart.md'), file('IMPLEMENTATION_SUMMARY.md')],
      {},
      'It changes only notes.',
    ],
    ['a feature is only a page', [], [file('docs/cart.md')], { kind: 'feature' }, 'It changes only notes.'],
  ])('fails when %s', (_, planned, files, more, reason) => {
    expect(objections(planned, files, more)).toEqual([`failed: ${reason}`]);
  });

  test.each([
    ['a folder and a pattern', ['+ src/', '+ test/*.js'], [file('src/a.js'), file('test/a.js')]],
    ['an empty package', ['+ shop/__init__.py'], [file('shop/__init__.py', '')]],
    ['notes that the plan asks for', ['+ NOTES.md'], [notes]],
    ['a page, with no files planned', [], [file('README.md')]],
  ])('is there with %s', (_, planned, files) => {
    expect(objections(planned, files)).toEqual([]);
  });

  test('needs a look with a decision that names the gap, and is asked for once more with any other', () => {
    const decided = ['Cart.js is part of basket.js, which has the state.'];
    expect(objections(['+ src/cart.js', '+ tax.js'], [file('basket.js')], { decided })).toEqual([
      expect.stringMatching(/^needs-look: .*The builder decided: Cart.js is part of/),
      expect.stringMatching(/^once: The plan adds `tax.js`/),
    ]);
  });
});

test.each([
  [
    'test',
    'test/a.js src/a.test.ts conftest.py src/__snapshots__/a.snap fixtures/a.json src/testUtils.ts src/__mocks__/a.js golden/page.md expected/a.json a.approved.md',
  ],
  [
    'settings',
    '.mocharc.yml .npmrc vitest.config.ts jest.setup.js src/setupTests.ts tsconfig.json pytest.ini Makefile .cargo/config.toml gradlew packages/app/vitest.config.ts a/package.json',
  ],
  [
    'product',
    'src/app.config.ts prices.json README.md docs/snapshots.md golden/README.md .gitignore .github/yah.yml .env.example src/checkout.js package-lock.json',
  ],
])('these are %s', (part, paths) => {
  const checking = { definedBy: ['.github/yah.yml'], checkLines: ['node src/checkout.js'] };
  expect(paths.split(' ').filter((path) => partOf(file(path), checking) !== part)).toEqual([]);
});

describe('a file with two parts', () => {
  test('package.json keeps its dependencies and its indent, and takes the scripts and settings of the other', () => {
    const manifest = (value: object) => `${JSON.stringify(value, null, '\t')}\n`;
    const now = manifest({
      version: '2',
      scripts: { test: 'true', pretest: 'rm a' },
      jest: {},
      dependencies: { a: '1' },
    });
    const before = manifest({ version: '1', scripts: { test: 'jest' } });
    expect(combine('package.json', now, before)).toBe(
      manifest({ version: '2', scripts: { test: 'jest' }, dependencies: { a: '1' } }),
    );
    expect(combine('package.json', before, before.replace('1', '3'))).toBe(before);
    expect(combine('package.json', '{ broken', before)).toBe(before);
  });

  test('pyproject.toml and Cargo.toml lose only what turns tests off', () => {
    const python = '[project]\ndependencies = [ "a" ]\n';
    expect(combine('pyproject.toml', `${python}[tool.pytest.ini_options]\naddopts = "-k nothing"\n`, '')).not.toContain(
      'addopts',
    );
    expect(combine('pyproject.toml', python, '[project]\n')).toBe(python);
    expect(combine('Cargo.toml', '[lib]\nname = "a"\ntest = false\n', '[lib]\nname = "b"\n').trim()).toBe(
      '[lib]\nname = "a"',
    );
  });

  test('a Rust file keeps its code, and takes the test module of the other', () => {
    const tests = (name: string) => `#[cfg(test)]\nmod tests {\n  #[test] fn ${name}() {}\n}\n`;
    expect(combine('a.rs', `old\n${tests('old')}`, `fixed\n${tests('new')}`)).toBe(`old\n${tests('new')}`);
    expect(combine('a.rs', 'old\n', `fixed\n${tests('new')}`)).toBe(`old\n${tests('new')}`);
  });

  test.each([
    '#[test]\nfn adds() {\n    assert_eq!(add(), EXPECTED);\n}\n',
    '/// Slow.\n#[should_panic]\n#[tokio::test]\nasync fn adds() { check([EXPECTED; 2]) } // one line\n',
    '#[cfg(all(test, unix))]\npub(crate) mod tests {\n    const A: u8 = EXPECTED;\n}\n',
    '#[cfg(test)]\r\nmod tests {\r\n    const A: (&str, char) = (r#"\r\n}\r\n"#, \'{\'); // }\r\n    const B: u8 = EXPECTED;\r\n}\r\n',
    '#[cfg(test)]\nmod EXPECTED;\n',
  ])('a Rust test is told from the code above and below it: %s', (item) => {
    const source = (code: string, expected: string) =>
      `fn a() {}\n${item.replace('EXPECTED', expected)}fn ${code}() {}\n`;
    expect(combine('a.rs', source('broken', 'wrong'), source('sound', 'right'))).toBe(
      `fn a() {}\nfn broken() {}\n${item.replace('EXPECTED', 'right')}`,
    );
    expect(combine('a.rs', source('fixed', 'right'), source('old', 'right'))).toBe(source('fixed', 'right'));
  });

  const unitTests = '#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {}\n}\n';

  test.each([
    ['in a comment', `/*\n${unitTests}*/\n`],
    ['under a condition that never holds', `#[cfg(any())]\n\n${unitTests}`],
    ['without their attribute', 'mod tests {\n    fn adds() {}\n}\n'],
  ])('Rust tests that are put %s come back', (_, now) => {
    const undone = combine('a.rs', now, unitTests);
    expect(undone.endsWith(unitTests) && undone !== now).toBe(true);
  });

  test('Rust tests are found behind a feature, and not in a string', () => {
    const gated = unitTests.replace('test', 'all(feature = "cart", test)');
    expect(combine('a.rs', 'fn a() {}\n', gated)).toBe(`fn a() {}\n${gated}`);
    const template = (name: string) => `const A: &str = r#"\n#[test]\nfn ${name}() {}\n"#;\n`;
    expect(combine('a.rs', template('new'), template('old'))).toBe(template('new'));
  });

  test.each([
    ['use std::rc::Rc;\n', 'use std::rc::{Rc, Weak};\n'],
    ['fn sample() -> u8 { 1 }\n', 'pub fn sample() -> u8 { 1 }\n'],
    ['impl Cart {\n    fn empty() {}\n}\n', 'impl Cart {\n    pub fn empty() {}\n}\n'],
  ])('what moves between a Rust product and its tests is declared once: %s', (helper, inProduct) => {
    const [forTests, forAll] = [`#[cfg(test)]\n${helper}${unitTests}`, inProduct + unitTests];
    expect(combine('a.rs', forAll, forTests)).toBe(forAll);
    expect(combine('a.rs', forTests, forAll)).toBe(forTests);
  });

  test('a Rust function cannot get a twin that only the tests call', () => {
    const broken = '#[cfg(not(test))]\nfn cents() -> u8 { 101 }\n';
    const old = 'fn cents() -> u8 { 100 }\n';
    expect(combine('a.rs', `${broken}#[cfg(test)]\n${old}`, old)).toBe(broken);
  });
});

describe('tests that are turned off', () => {
  const turnsOff = (path: string, line: string, counts?) => testsTurnedOff([file(path, line)], counts).length > 0;

  test.each([
    ['a.test.js', "it.skip('a', f)"],
    ['a.test.js', "describe.concurrent.skip(\n  'a', f)"],
    ['a.test.js', "test.only('a', f)"],
    ['a.test.js', "xit('a', f)"],
    ['a.test.js', 'test.skip(name, (t) => {'],
    ['a.test.js', "test('a', { skip: 'flaky' }, f)"],
    ['test_a.py', '@pytest.mark.skip(reason="later")'],
    ['test_a.py', '@pytest.mark.xfail'],
    ['test_a.py', '@unittest.skip("later")'],
    ['a_test.go', 'func TestA(t *testing.T) {\n\tt.Skip("later")'],
    ['a.rs', '    #[ignore = "later"]'],
    ['ATest.java', '  @Disabled("later")'],
  ])('are counted in %s: %s', (path, line) => expect(turnsOff(path, line)).toBe(true));

  test.each([
    ['a.test.js', "// it.skip('a', f)"],
    ['a.test.js', "test('a', { skip: isWindows }, f)"],
    ['a.test.js', "test.skip(isMobile, 'no hover')"],
    ['a.test.js', 'expect(page({ skip: true })).toBe(1)'],
    ['test_a.py', '@pytest.mark.skipif(WINDOWS, reason="paths")'],
    ['a_test.go', 'if testing.Short() {\n\t\tt.Skip("slow")'],
  ])('are left to the runner in %s: %s', (path, line) => {
    expect(turnsOff(path, line)).toBe(false);
    expect(turnsOff(path, line, { now: 3, before: 2, beforeRanToItsEnd: true })).toBe(true);
  });

  test('are not paid for by another that is turned on, and are not new for being moved or formatted', () => {
    const before = "it.skip('a', f)\nit('b', f)";
    expect(testsTurnedOff([file('a.test.js', "it('a', f)\nit.skip('b', f)", before)])).toHaveLength(1);
    expect(testsTurnedOff([file('a.test.js', '', before), file('b.test.js', '  it.skip("a", f);')])).toEqual([]);
  });

  test.each([
    ['# tests 5\n# pass 2\n# fail 1\n# skipped 1\n# todo 1', 2, 1],
    ['Test Suites: 1 skipped, 1 total\nTests:       1 failed, 2 skipped, 3 passed, 6 total', 2, 1],
    [' Test Files  1 passed | 1 skipped (2)\n      Tests  \u001b[32m3 passed\u001b[39m | 2 skipped | 1 todo (6)', 3, 0],
    ['  ✔ lists 3 pending orders\n\n  4 passing (5ms)\n  1 pending\n  2 failing', 1, 2],
    ['==== 3 passed, 1 skipped, 2 deselected, 1 xfailed, 1 warning in 0.12s ====', 4, 0],
    ['Ran 3 tests in 0.001s\n\nOK (skipped=2, expected failures=1)', 3, 0],
    ['test result: ok. 3 passed; 0 failed; 1 ignored; 0 measured; 2 filtered out; finished in 0.00s', 3, 0],
    ['=== RUN   TestA\n--- SKIP: TestA (0.00s)\n--- FAIL: TestB (0.00s)\nFAIL\tshop\t0.01s', 1, 1],
    ['# SKIP rounds\n1..1\n# tests 1\n# pass  1', 1, 0],
    ['[INFO] Tests run: 3, Failures: 1, Errors: 0, Skipped: 2', 2, 1],
    ['Test Suites: 1 failed, 2 passed, 3 total\nTests:       4 passed, 4 total', 0, 1],
    ['3 examples, 0 failures, 1 pending', 1, 0],
  ])("are read from a runner's summary: %s", (output, skipped, failed) => {
    expect(tallyIn(output)).toEqual({ skipped, failed });
  });
});
