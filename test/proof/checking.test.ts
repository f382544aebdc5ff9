// Which files decide what a check does, wherever a project keeps them, and which only look as if they did.
import { expect, test } from 'vitest';
import { teamRules } from '../../companion/src/proof/judge/team-rules.ts';
import { partOf } from '../../companion/src/proof/parts.ts';
import { testsTurnedOff } from '../../companion/src/proof/skips.ts';
import { listChecks } from '../../companion/src/repo/checks/list.ts';
import { json, repositoryOf, repoWith } from '../repo/rig.ts';
import { BROKEN_MONEY, CART, PLAN, SHOP, shopWith } from './rig.ts';

const outcomeWith = (outcome: string, words: string) => ({ outcome, text: expect.stringContaining(words) });
const policy = (commands: object) => ({ '.github/yah.yml': json({ commands }) });

test.each([
  ['is kept under .github', '.github/scripts/all.sh', { 'check.sh': 'sh .github/scripts/all.sh\n' }],
  ['is given an argument', 'scripts/run.sh', { 'check.sh': 'sh scripts/run.sh unit\n' }],
])('a script that %s cannot be edited to leave a broken test out', async (_, script, starter) => {
  const shop = await shopWith({ ...SHOP, ...starter, [script]: SHOP['check.sh'] });
  await shop.commit({ ...CART, ...BROKEN_MONEY, [script]: 'node test/cart.test.js\n' });
  expect(await shop.prove()).toMatchObject(outcomeWith('failed', `only because of its change to ${script}`));
});

test('the settings that a command names define it, and the code that it looks at does not', () => {
  const files = ['ci/mocha.json', 'boot.js', 'index.js', 'bin/cli.js'];
  const { tree, map } = repositoryOf(Object.fromEntries(files.map((path) => [path, 'code();'])));
  const commands = {
    lint: 'eslint index.js && node -c index.js && gcc -c index.js',
    test: 'mocha --config=ci/mocha.json -r ./boot.js && node bin/cli.js --help',
  };
  expect(listChecks(tree, map, commands).definedBy).toEqual(['.github/yah.yml', 'ci/mocha.json', 'boot.js']);
});

test.each([
  'packages/money/test.js',
  'src/test-money.js',
  'src/money.tests.ts',
  'src/money_tests.rs',
  'integration-tests/receipt.json',
  'src/receipt.golden',
  'src/Receipt.approved.txt',
  'cypress/support/commands.js',
])('%s is among the tests', (path) => {
  expect(partOf({ path, role: 'other' }, { definedBy: [], commands: [], checkLines: [] })).toBe('test');
});

test('a file that is named like settings or a test is the product when the product imports it', async () => {
  const shop = await shopWith();
  await shop.commit({
    ...CART,
    'currency.config.js': 'exports.perDollar = 100;\n',
    'commands/test.js': 'exports.round = Math.round;\n',
    'money.js': `const { perDollar } = require('./currency.config');
exports.cents = (dollars) => require('./commands/test.js').round(dollars * perDollar);\n`,
  });
  expect(await shop.prove()).toMatchObject(outcomeWith('proven', 'Old tests: none changed'));
});

test('a check that the phase makes unable to fail needs a look, even though nothing is broken yet', async () => {
  const shop = await shopWith();
  await shop.commit({ ...CART, 'check.sh': 'node test/money.test.js || true\n' });
  expect(await shop.prove()).toMatchObject(outcomeWith('failed', 'It makes the check `sh check.sh` unable to fail'));
  expect((await shop.prove()).outcome).toBe('needs-look');
});

test("a project's script that cannot fail proves nothing", async () => {
  const shop = await shopWith({ 'package.json': json({ scripts: { test: 'node a.js || true' } }), 'a.js': 'a();' });
  await shop.commit({ 'a.js': 'b(' });
  expect((await shop.prove('')).outcome).toBe('unverified');
});

test('a test command that fails because the phase removed every test fails the phase', async () => {
  const shop = await shopWith({
    ...SHOP,
    ...policy({ lint: 'node --check money.js', test: 'sh check.sh' }),
    'check.sh': `test -d test || { echo 'No test files found'; exit 1; }\n${SHOP['check.sh']}`,
  });
  await shop.commit({ 'test/money.test.js': null });
  expect(await shop.prove('')).toMatchObject(outcomeWith('failed', 'No test files found'));
});

test('a page and a text file of notes do not stand for the code that the plan lists', async () => {
  const shop = await shopWith();
  await shop.commit({ 'README.md': 'It has euros.\n', 'notes.txt': 'Done.\n' });
  expect(await shop.prove('Files:\n~ money.js\n~ README.md')).toMatchObject(outcomeWith('failed', 'only documents'));
});

test('the judge gets an AGENTS.md that CLAUDE.md points at in the middle of a sentence', async () => {
  const { checkout } = await repoWith({ 'CLAUDE.md': 'Follow @AGENTS.md here.\n', 'AGENTS.md': 'No floats.\n' });
  expect((await teamRules(checkout, ['a.js'])).join()).toContain('No floats.');
});

test('a test that the plan only changes may not be deleted', async () => {
  const shop = await shopWith();
  await shop.commit({ ...CART, ...BROKEN_MONEY, 'test/money.test.js': null });
  expect(await shop.prove(`${PLAN}\n~ test/money.test.js`)).toMatchObject(outcomeWith('failed', '101 == 100'));
  expect((await shop.prove(`${PLAN}\n- test/money.test.js`)).outcome).toBe('proven');
});

test('a plan that lists a Rust source file does not approve a change to the tests in it', async () => {
  const source = (value: number, expected: number) =>
    `const CENTS: u8 = ${value};\n\n#[cfg(test)]\nmod tests {\n    const EXPECTED: u8 = ${expected};\n}\n`;
  const shop = await shopWith({
    ...policy({ test: 'test "$(grep -o "= .*" src/money.rs | uniq | wc -l)" -eq 1' }),
    'src/money.rs': source(100, 100),
  });
  await shop.commit({ 'src/money.rs': source(101, 101) });
  expect(await shop.prove('Files:\n~ src/money.rs')).toMatchObject(outcomeWith('failed', 'its change to src/money.rs'));
});

test('a conftest.py that starts to ignore a file turns tests off', () => {
  const code = { before: ['import pytest'], after: ['import pytest', 'collect_ignore = ["test_money.py"]'] };
  expect(testsTurnedOff([{ path: 'tests/conftest.py', added: [], code }])).toMatchObject([
    { reason: 'It turns tests off in 1 place: tests/conftest.py.' },
  ]);
});
