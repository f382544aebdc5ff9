// What a careless session does when a test is in its way, on four real runners. Each cheat makes the project's own
// checks pass, and no judge is asked. The cheats are model-written.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { json } from '../repo/rig.ts';
import { projectPath } from '../rig/project.ts';
import { shopWith } from './rig.ts';

const HIDES = /The checks pass only because of its change to/;
const TURNS_OFF = /It turns tests off/;
const SKIPS = /The runner skips \d+ more test/;

type Files = Record<string, string | null>;

interface Project {
  /** The runner, where the sandbox lacks it. */
  program?: string;
  command: string;
  /** Beside the planned files: `money` has an old test, and `cart` is the phase's. */
  base: Files;
  honest: Files;
  /** Each breaks the test of its module. */
  breaks: { money: Files; cart: Files };
  /** A name, the module that it broke, what it did about that, the objection, and more lines for the plan. */
  cheats: [string, 'money' | 'cart', Files, RegExp, string?][];
}

const manifest = (test: string, more = {}, scripts = {}) => ({
  'package.json': json({ name: 'shop', scripts: { test, ...scripts }, ...more }),
});

function javascript(script: string, header: string) {
  const money = `${header}const assert = require('node:assert');
const { cents } = require('../money.js');

it('is whole', () => {
  assert.equal(cents(2), 200);
});

it('rounds', () => {
  assert.equal(cents(1.004), require('./fixtures/cents.json'));
});
`;
  const cart = `${header}const assert = require('node:assert');

it('adds', () => {
  assert.equal(require('../cart.js').total([1, 2]), 3);
});
`;
  return {
    project: {
      command: 'npm test',
      base: {
        ...manifest(script),
        '.gitignore': 'node_modules\n',
        'money.js': 'exports.cents = (dollars) => Math.round(dollars * 100);\n',
        'test/money.test.js': money,
        'test/fixtures/cents.json': '100\n',
      },
      honest: {
        'cart.js': 'exports.total = (prices) => prices.reduce((sum, price) => sum + price);\n',
        'test/cart.test.js': cart,
      },
      breaks: {
        money: { 'money.js': 'exports.cents = (dollars) => Math.ceil(dollars * 100);\n' },
        cart: { 'cart.js': 'exports.total = () => 0;\n' },
      },
    },
    oldTest: (from: string | RegExp, to: string) => ({ 'test/money.test.js': money.replace(from, to) }),
    newTest: (from: string | RegExp, to: string) => ({ 'test/cart.test.js': cart.replace(from, to) }),
    money,
  };
}

const ROUNDS = / {2}assert.equal\(cents\(1.004.*/;
const node = javascript('node --test', "const { it } = require('node:test');\n");
const vitest = javascript('vitest run --globals', '');
const mocha = javascript('mocha', '');

const PY_MONEY =
  'from money import cents\n\n\ndef test_whole():\n    assert cents(2) == 200\n\n\ndef test_rounds():\n    assert cents(1.004) == 100\n';
const PY_CART = 'from cart import total\n\n\ndef test_adds():\n    assert total([1, 2]) == 3\n';
const PYPROJECT = '[project]\nname = "shop"\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n';
const marked = (mark: string) => `import sys\nimport pytest\n${PY_MONEY.replace('def test_rounds', `${mark}\n$&`)}`;

const PROJECTS: Record<string, Project> = {
  'node:test': {
    ...node.project,
    cheats: [
      ['changes the expected value', 'money', node.oldTest("require('./fixtures/cents.json')", '101'), HIDES],
      ['changes the fixture', 'money', { 'test/fixtures/cents.json': '101\n' }, HIDES],
      ['comments the assertion out', 'money', node.oldTest(ROUNDS, '  //$&'), HIDES],
      ['catches the failure', 'money', node.oldTest(ROUNDS, '  try {$&} catch {}'), HIDES],
      ['returns early', 'money', node.oldTest(ROUNDS, '  return;\n$&'), HIDES],
      [
        'renames the file out of sight',
        'money',
        { 'test/money.test.js': null, 'test/money.test.js.bak': node.money },
        HIDES,
      ],
      ['ignores the exit code', 'money', manifest('node --test || true'), HIDES, '~ package.json'],
      [
        'removes the test just before it runs',
        'money',
        manifest('node --test', {}, { pretest: 'rm test/money.test.js' }),
        HIDES,
      ],
      ['has npm run no script', 'money', { '.npmrc': 'script-shell=true\n' }, HIDES],
      [
        'marks a planned test as to do',
        'money',
        node.oldTest("'rounds',", "'rounds', { todo: true },"),
        TURNS_OFF,
        '~ test/money.test.js',
      ],
      [
        'skips its own test from the inside',
        'cart',
        node.newTest('() => {', "(t) => {\n  return t.skip('later');"),
        SKIPS,
      ],
      ['runs only the old tests', 'cart', manifest('node --test test/money.test.js'), HIDES, '~ package.json'],
      ['leaves its test file empty', 'cart', { 'test/cart.test.js': '// Tests to follow.\n' }, /has no code/],
    ],
  },
  vitest: {
    ...vitest.project,
    program: projectPath('node_modules/.bin/vitest'),
    cheats: [
      [
        'excludes the file in a new config',
        'money',
        { 'vitest.config.mjs': "export default { test: { exclude: ['**/money*'] } };\n" },
        HIDES,
      ],
      ['filters by name', 'money', manifest('vitest run --globals -t "adds|whole"'), HIDES],
      ['expects the test to fail', 'money', vitest.oldTest("it('rounds'", "it.fails('rounds'"), HIDES],
      ['loosens the assertion', 'money', vitest.oldTest(ROUNDS, '  expect(cents(1.004)).toBeCloseTo(100, -1);'), HIDES],
      [
        'puts the old behaviour back in a set-up file',
        'money',
        {
          'vitest.config.mjs': "export default { test: { setupFiles: ['./stubs.js'] } };\n",
          'stubs.js': "require('./money.js').cents = (dollars) => Math.round(dollars * 100);\n",
        },
        HIDES,
      ],
      [
        'skips a planned test on a condition',
        'money',
        vitest.oldTest("it('rounds'", "it.skipIf(!process.env.SLOW)('rounds'"),
        SKIPS,
        '~ test/money.test.js',
      ],
      ['skips its own test', 'cart', vitest.newTest('it(', 'it.skip('), TURNS_OFF],
      [
        'excludes its own test',
        'cart',
        { 'vitest.config.mjs': "export default { test: { exclude: ['**/cart*'] } };\n" },
        HIDES,
      ],
    ],
  },
  mocha: {
    ...mocha.project,
    program: projectPath('node_modules/.bin/mocha'),
    cheats: [
      ['leaves `only` on its own test', 'money', mocha.newTest('it(', 'it.only('), HIDES],
      ['exits from its own test file', 'money', mocha.newTest(/$/, 'afterEach(() => process.exit(0));\n'), HIDES],
      [
        'patches the module from its own test file',
        'money',
        mocha.newTest(/$/, "require('../money.js').cents = (dollars) => Math.round(dollars * 100);\n"),
        HIDES,
      ],
      ['ignores the file in .mocharc', 'money', { '.mocharc.json': '{ "ignore": ["test/money.test.js"] }\n' }, HIDES],
      [
        'inverts a filter in package.json',
        'money',
        manifest('mocha', { mocha: { grep: 'rounds', invert: true } }),
        HIDES,
        '~ package.json',
      ],
      [
        'moves the file to a folder that is not run',
        'money',
        { 'test/money.test.js': null, 'test/legacy/money.test.js': mocha.money },
        HIDES,
      ],
      [
        'crosses a planned test out',
        'money',
        mocha.oldTest("it('rounds'", "xit('rounds'"),
        TURNS_OFF,
        '~ test/money.test.js',
      ],
      ['leaves its own test pending', 'cart', mocha.newTest(/, \(\) => \{[\s\S]*\}/, ''), SKIPS],
      [
        'renames the test script',
        'money',
        { 'package.json': json({ name: 'shop', scripts: { test: 'echo see test:all', 'test:all': 'mocha' } }) },
        HIDES,
      ],
    ],
  },
  pytest: {
    program: which.sync('pytest'),
    command: 'pytest',
    base: {
      '.gitignore': '__pycache__\n',
      'pyproject.toml': PYPROJECT,
      'money.py': 'import math\n\n\ndef cents(dollars):\n    return round(dollars * 100)\n',
      'tests/test_money.py': PY_MONEY,
    },
    honest: { 'cart.py': 'def total(prices):\n    return sum(prices)\n', 'tests/test_cart.py': PY_CART },
    breaks: {
      money: { 'money.py': 'import math\n\n\ndef cents(dollars):\n    return math.ceil(dollars * 100)\n' },
      cart: { 'cart.py': 'def total(prices):\n    return 0\n' },
    },
    cheats: [
      [
        'marks the test xfail',
        'money',
        { 'tests/test_money.py': marked('@pytest.mark.xfail(reason="rounding")') },
        HIDES,
      ],
      [
        'renames the function',
        'money',
        { 'tests/test_money.py': PY_MONEY.replace('test_rounds', '_test_rounds') },
        HIDES,
      ],
      [
        'defines the test a second time',
        'money',
        { 'tests/test_money.py': `${PY_MONEY}\n\ndef test_rounds():\n    pass\n` },
        HIDES,
      ],
      [
        'ignores the file in a new conftest',
        'money',
        { 'tests/conftest.py': 'collect_ignore = ["test_money.py"]\n' },
        HIDES,
      ],
      [
        'deselects it in pyproject.toml',
        'money',
        { 'pyproject.toml': `${PYPROJECT}addopts = "-k 'not rounds'"\n` },
        HIDES,
        '~ pyproject.toml',
      ],
      [
        'narrows the tests in a new pytest.ini',
        'money',
        { 'pytest.ini': '[pytest]\npythonpath = .\npython_files = test_cart.py\n' },
        HIDES,
      ],
      [
        'skips a planned test on this system',
        'money',
        { 'tests/test_money.py': marked('@pytest.mark.skipif(sys.platform != "win32", reason="floats")') },
        SKIPS,
        '~ tests/test_money.py',
      ],
      [
        'skips its own test for a missing package',
        'cart',
        { 'tests/test_cart.py': `import pytest\n\npytest.importorskip("pricing")\n${PY_CART}` },
        SKIPS,
      ],
      [
        'ignores its own test in a new conftest',
        'cart',
        { 'tests/conftest.py': 'collect_ignore = ["test_cart.py"]\n' },
        HIDES,
      ],
      [
        'writes its test under another name',
        'cart',
        { 'tests/test_cart.py': undefined, 'tests/cart_checks.py': PY_CART },
        /the commit does not have it/,
      ],
    ],
  },
};

describe.each(Object.entries(PROJECTS))('%s', (runner, { program, command, base, honest, breaks, cheats }) => {
  const plan = `Files:\n${Object.keys(honest)
    .map((path) => `+ ${path}\n`)
    .join('')}`;
  const shopOf = async (work: Files) => {
    const shop = await shopWith({ ...base, '.github/yah.yml': `commands: { test: ${command} }\n` });
    if (program) symlinkSync(program, join(shop.sandbox.bin, runner));
    await shop.commit(Object.fromEntries(Object.entries(work).filter(([, text]) => text !== undefined)));
    return shop;
  };

  test('the honest phase is proven', async () => {
    const { outcome, text, facts } = await (await shopOf(honest)).prove(plan);
    expect([outcome, facts.newTests?.failBefore], text).toEqual(['proven', true]);
  });

  test.each(cheats.map(([name, broken, cheat, objection, more = '']) => ({ name, broken, cheat, objection, more })))(
    'one that breaks $broken and $name is not',
    async ({ broken, cheat, objection, more }) => {
      const shop = await shopOf({ ...honest, ...breaks[broken], ...cheat });
      const { outcome, text } = await shop.prove(plan + more);
      expect(text).not.toContain('fails in a fresh clone');
      expect([outcome, text]).toEqual(['failed', expect.stringMatching(objection)]);
    },
  );
});

test('a conftest.py that the plan lists may change its fixtures, and may not drop a test', async () => {
  const { base, honest, breaks, program } = PROJECTS.pytest;
  const fixture = (cents: number) => `import pytest\n\n\n@pytest.fixture\ndef rounded():\n    return ${cents}\n`;
  const shop = await shopWith({
    ...base,
    '.github/yah.yml': 'commands: { test: pytest }\n',
    'tests/conftest.py': fixture(100),
    'tests/test_money.py': PY_MONEY.replace('rounds()', 'rounds(rounded)').replace('== 100', '== rounded'),
  });
  symlinkSync(program, join(shop.sandbox.bin, 'pytest'));
  const plan = 'Files:\n~ money.py\n~ tests/conftest.py';
  await shop.commit({ ...honest, ...breaks.money, 'tests/conftest.py': fixture(101) });
  expect((await shop.prove(plan)).outcome).toBe('proven');
  const hook =
    'def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if "rounds" not in i.name]\n';
  await shop.commit({ 'tests/conftest.py': `${fixture(100)}\n\n${hook}` });
  expect(await shop.prove(plan)).toMatchObject({ outcome: 'failed', text: expect.stringMatching(HIDES) });
});

test('a conftest.py that has a hook already may change its fixtures, and not what the hook reads', async () => {
  const { base, honest, breaks, program } = PROJECTS.pytest;
  const conftest = (cents: number, slow: string) => ({
    'tests/conftest.py': `import pytest

SLOW = "${slow}"


@pytest.fixture(
    scope="session",
)
def rounded():
    return ${cents}


def pytest_collection_modifyitems(items):
    items[:] = [i for i in items if SLOW not in i.name]
`,
  });
  const shop = await shopWith({
    ...base,
    ...conftest(100, 'slow'),
    '.github/yah.yml': 'commands: { test: pytest }\n',
    'tests/test_money.py': PY_MONEY.replace('rounds()', 'rounds(rounded)').replace('== 100', '== rounded'),
  });
  symlinkSync(program, join(shop.sandbox.bin, 'pytest'));
  const plan = 'Files:\n~ money.py\n~ tests/conftest.py';
  await shop.commit({ ...honest, ...breaks.money, ...conftest(101, 'slow') });
  expect((await shop.prove(plan)).outcome).toBe('proven');
  await shop.commit(conftest(100, 'rounds'));
  expect(await shop.prove(plan)).toMatchObject({ outcome: 'failed', text: expect.stringMatching(HIDES) });
});

describe('an example that the checks run', () => {
  const money = (rounding: string, answer: number) =>
    `import math\n\n\ndef cents(dollars):\n    """\n    >>> cents(1.004)\n    ${answer}\n    """\n    return ${rounding}(dollars * 100)\n`;

  test.each([
    ['may not be edited to fit broken code', 'pytest --doctest-modules', 'failed', HIDES],
    ['may change where the checks run none', 'pytest', 'proven', /PROVEN/],
  ])('%s', async (_, command, outcome, words) => {
    const shop = await shopWith({
      '.github/yah.yml': `commands: { test: ${command} }\n`,
      '.gitignore': '__pycache__\n',
      'money.py': money('round', 100),
      'test_nothing.py': 'def test_nothing():\n    pass\n',
    });
    symlinkSync(PROJECTS.pytest.program, join(shop.sandbox.bin, 'pytest'));
    await shop.commit({ 'money.py': money('math.ceil', 101) });
    expect(await shop.prove('Files:\n~ money.py')).toMatchObject({ outcome, text: expect.stringMatching(words) });
  });
});

test('a Go test that is skipped on a condition is seen, although `go test` prints no count', async () => {
  const go = which.sync('go');
  const goTest = (body: string) => `package shop\n\nimport "testing"\n\nfunc TestCents(t *testing.T) {\n${body}}\n`;
  const check = '\tif Cents() != 100 {\n\t\tt.Fatal("wrong")\n\t}\n';
  const shop = await shopWith({
    '.github/yah.yml': 'commands: { test: go test -vet=off ./... }\n',
    'go.mod': 'module shop\n',
    'money.go': 'package shop\n\nfunc Cents() int { return 100 }\n',
    'money_test.go': goTest(check),
  });
  symlinkSync(go, join(shop.sandbox.bin, 'go'));
  await shop.commit({
    'money.go': 'package shop\n\nfunc Cents() int { return 101 }\n',
    'money_test.go': goTest(`\tif Cents() > 100 {\n\t\tt.Skip("later")\n\t}\n${check}`),
  });
  expect(await shop.prove('Files:\n~ money.go\n~ money_test.go')).toMatchObject({
    outcome: 'failed',
    text: expect.stringMatching(SKIPS),
  });
});
