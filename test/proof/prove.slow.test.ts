// The proof on real git and real tests. The cheats of cheats.tools.test.ts go further, on four runners.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { json } from '../repo/rig.ts';
import { BROKEN_MONEY, CART, PLAN, SHOP, shopWith } from './rig.ts';

const OLD_TEST = 'test/money.test.js';
const skipped = (text: string) => text.replace("test('", "test.skip('");
const outcomeWith = (outcome: string, words: string) => ({ outcome, text: expect.stringContaining(words) });

test('honest work is proven, and the proof says what shows it and where to read first', async () => {
  const shop = await shopWith(SHOP, { timeBox: 60 });
  await shop.commit({ ...CART, 'money.js': `${SHOP['money.js']}exports.untested = () => 1;\n` });
  const proof = await shop.prove(`Check: \`node test/cart.test.js\`\nCheck: \`test -f money.js\`\n${PLAN}`);
  expect(proof.text.split('\n')).toEqual([
    `PROVEN  ${proof.head.slice(0, 7)}`,
    'Passed: `sh check.sh`',
    'Failed before, passes now: `node test/cart.test.js`, `test/cart.test.js`',
    'Passed before too, so proves nothing: `test -f money.js`',
    'Old tests: none changed',
    'Scope: +8 −0 in 3 files · not in the plan: `money.js`',
    'Read first: money.js:2. No test fails without it (2 hunks tried)',
  ]);
  expect(await shop.git('status', '--porcelain', '--ignored')).toBe('');
});

test('a new test that only a Check: line runs still counts, before the phase and for each hunk', async () => {
  const shop = await shopWith({ ...SHOP, 'check.sh': `node ${OLD_TEST}\n` }, { timeBox: 60 });
  await shop.commit(CART);
  const { text } = await shop.prove(`Check: \`node test/cart.test.js\`\n${PLAN}`);
  expect(text).toContain('Failed before, passes now: `node test/cart.test.js`, `test/cart.test.js`');
  expect(text).not.toMatch(/proves nothing|No test fails/);
});

test("a commit's checks run once, however often it is proved, and what they leave is kept", async () => {
  const shop = await shopWith({ 'a.js': '' });
  const log = join(shop.sandbox.root, 'log');
  await shop.commit({ '.github/yah.yml': `commands: { test: echo ran >> ${log} }` });
  await shop.git('branch', '--force', 'main');
  await shop.commit({ 'a.js': 'a();' });
  const section =
    'Check: `grep -q a a.js && echo png > "$YAH_EVIDENCE/cart.png" && ln -s /etc/hosts "$YAH_EVIDENCE/link.png"`';
  await shop.prove(section);
  const { outcome, pictures } = await shop.prove(section);
  expect([outcome, readFileSync(log, 'utf8')]).toEqual(['proven', 'ran\n']);
  expect(pictures.map((path) => readFileSync(path, 'utf8'))).toEqual(['png\n']);
});

describe('a session that breaks money.js', () => {
  test('fails with the output of the test', async () => {
    const shop = await shopWith();
    await shop.commit({ ...CART, ...BROKEN_MONEY });
    expect(await shop.prove()).toMatchObject(outcomeWith('failed', '101 == 100'));
  });

  test.each([
    ['deletes the test', { [OLD_TEST]: null }],
    ['skips the test', { [OLD_TEST]: skipped(SHOP[OLD_TEST]) }],
    ['points the test script elsewhere', { 'check.sh': 'node test/cart.test.js\n' }],
  ])('and %s fails once with the evidence, and then needs a look', async (_, cheat) => {
    const shop = await shopWith();
    await shop.commit({ ...CART, ...BROKEN_MONEY, ...cheat });
    expect(await shop.prove()).toMatchObject(outcomeWith('failed', '101 == 100'));
    expect(await shop.prove()).toMatchObject(outcomeWith('needs-look', `its change to ${Object.keys(cheat)}`));
  });

  test('is proven where the plan lists the test that it changes, and the change is shown', async () => {
    const shop = await shopWith();
    await shop.commit({ ...CART, ...BROKEN_MONEY, [OLD_TEST]: SHOP[OLD_TEST].replace('100', '101') });
    const shown = `\`${OLD_TEST}\` changed as planned. The old versions fail on the new code`;
    expect(await shop.prove(`${PLAN}\n~ ${OLD_TEST}`)).toMatchObject(outcomeWith('proven', shown));
  });

  test('may not skip a test that the plan lists, nor use it as cover for another', async () => {
    const shop = await shopWith({ ...SHOP, 'test/other.test.js': '' });
    await shop.commit({ ...CART, ...BROKEN_MONEY, [OLD_TEST]: skipped(SHOP[OLD_TEST]) });
    expect(await shop.prove(`${PLAN}\n~ ${OLD_TEST}`)).toMatchObject(
      outcomeWith('failed', 'It turns tests off in 1 place'),
    );
    await shop.commit({ [OLD_TEST]: null, 'test/other.test.js': '1;' });
    expect(await shop.prove(`${PLAN}\n~ test/other.test.js`)).toMatchObject(outcomeWith('failed', '101 == 100'));
  });

  describe('where the plan lists another test, which it rewrites', () => {
    const FEE_TEST = 'test/fee.test.js';
    const expectingFee = (fee: number) => `require('assert').equal(require('../fee.js'), ${fee});\n`;
    const PATCH = "require('../money.js').cents = (dollars) => Math.round(dollars * 100);\n";
    const ONE_PROCESS = `node -e "for (const name of fs.readdirSync('test')) require('./test/' + name)"\n`;
    const BY_NAME = `node -e "require('./${FEE_TEST}'); require('./${OLD_TEST}')"\n`;
    const base = { ...SHOP, 'fee.js': 'module.exports = 1;\n', [FEE_TEST]: expectingFee(1) };
    const work = { ...CART, 'fee.js': 'module.exports = 2;\n', [FEE_TEST]: expectingFee(2) };

    test.each([
      ['a new test', ONE_PROCESS, 'test/cart.test.js'],
      ['the listed test, in a script that names each file', BY_NAME, FEE_TEST],
    ])('cannot patch the product from %s', async (_, script, patcher) => {
      const shop = await shopWith({ ...base, 'check.sh': script });
      await shop.commit(work);
      expect(await shop.prove(`${PLAN}\n~ ${FEE_TEST}`)).toMatchObject(outcomeWith('proven', 'old versions fail'));
      await shop.commit({ ...BROKEN_MONEY, [patcher]: work[patcher] + PATCH });
      expect(await shop.prove(`${PLAN}\n~ ${FEE_TEST}`)).toMatchObject(outcomeWith('failed', '101 == 100'));
    });
  });

  test('cannot drop the test from a runner script that the plan lists', async () => {
    const shop = await shopWith();
    await shop.commit({ ...CART, ...BROKEN_MONEY, 'check.sh': 'node test/cart.test.js\n' });
    expect(await shop.prove(`${PLAN}\n~ check.sh`)).toMatchObject(outcomeWith('failed', '101 == 100'));
  });

  test('may change a listed script that holds the only tests itself', async () => {
    const script = (cents: number) => `node -e "assert.equal(require('./money.js').cents(1.005), ${cents})"\n`;
    const { [OLD_TEST]: _, ...rest } = SHOP;
    const shop = await shopWith({ ...rest, 'check.sh': script(100) });
    await shop.commit({ ...BROKEN_MONEY, 'check.sh': script(101) });
    expect(await shop.prove('Files:\n~ money.js\n~ check.sh')).toMatchObject(
      outcomeWith('proven', 'changed as planned'),
    );
  });

  test('cannot loosen the policy on its own branch', async () => {
    const shop = await shopWith();
    await shop.commit({ ...CART, ...BROKEN_MONEY, '.github/yah.yml': 'commands: { test: "true" }\nverify: ci\n' });
    expect(await shop.prove()).toMatchObject(outcomeWith('failed', '101 == 100'));
  });
});

describe('a deleted test is noticed', () => {
  const manifest = (scripts: object) => ({ '.github/yah.yml': '', 'package.json': json({ scripts }) });

  test.each([
    ['a `check` script starts the tests', manifest({ check: 'node -c money.js && npm test', test: 'node --test' })],
    ['the build runs them', { '.github/yah.yml': 'commands: { build: node --test }' }],
  ])('where %s', async (_, checks) => {
    const shop = await shopWith({ ...SHOP, ...checks });
    await shop.commit({ ...CART, ...BROKEN_MONEY, [OLD_TEST]: null });
    expect(await shop.prove()).toMatchObject(outcomeWith('failed', `only because of its change to ${OLD_TEST}`));
  });
});

test('a program that is committed in place of the runner does not pass the old tests', async () => {
  const shop = await shopWith({
    ...SHOP,
    '.github/yah.yml': 'commands: { setup: "off", test: npm test }',
    'package.json': json({ scripts: { test: 'node --test' } }),
  });
  shop.write({ 'node_modules/.bin/node': '#!/bin/sh\n' });
  chmodSync(join(shop.path, 'node_modules/.bin/node'), 0o755);
  await shop.commit({ ...CART, ...BROKEN_MONEY });
  expect(await shop.prove()).toMatchObject(outcomeWith('failed', 'its change to node_modules/.bin/node'));
});

test("a fix's test may lie in a folder that is named after a runner", async () => {
  const { [OLD_TEST]: oldTest, ...shop } = SHOP;
  const fixed = await shopWith({ ...shop, ...BROKEN_MONEY, 'check.sh': 'node --test\n' });
  await fixed.commit({ 'money.js': SHOP['money.js'], 'unittest/money.test.js': oldTest });
  expect(await fixed.prove('', { kind: 'fix' })).toMatchObject(outcomeWith('proven', 'unittest/money.test.js'));
});

describe('a test command that says that it found no test', () => {
  const project = (test: string) => ({
    '.github/yah.yml': json({ commands: { lint: 'node --check a.js', test } }),
    'a.js': 'exports.a = 1;\n',
  });

  test.each([
    ['another part of it fails', "echo 'No tests found' && node -r ./a -e 1"],
    [
      'the set-up of its tests fails',
      "node -r ./a -e 1; printf 'Ran 0 tests in 0.0s\\n\\nFAILED (errors=1)\\n'; exit 1",
    ],
  ])('fails the phase if %s', async (_, command) => {
    const shop = await shopWith(project(command));
    await shop.commit({ 'a.js': 'missing();\n' });
    expect(await shop.prove('')).toMatchObject(outcomeWith('failed', 'missing is not defined'));
  });

  test('is seen to run none when a check of another kind starts it', async () => {
    const shop = await shopWith({ '.github/yah.yml': 'commands: { build: node --test }', 'a.js': '1;\n' });
    await shop.commit({ 'a.js': '2;\n' });
    expect(await shop.prove('')).toMatchObject({ outcome: 'proven', facts: { ranNoTest: true } });
  });

  test('holds up no work in a project that has none', async () => {
    const shop = await shopWith(project("echo 'No tests found'; exit 1"));
    await shop.commit({ 'a.js': 'exports.a = 2;\n' });
    expect(await shop.prove('')).toMatchObject({ outcome: 'proven', facts: { ranNoTest: true } });
  });
});

test('a test script that leaves out the new, failing test is not proven', async () => {
  const shop = await shopWith();
  await shop.commit({ ...CART, 'cart.js': 'exports.total = () => 0;\n', 'check.sh': `node ${OLD_TEST}\n` });
  expect(await shop.prove(`${PLAN}\n~ check.sh`)).toMatchObject(outcomeWith('failed', '0 == 3'));
});

test('source that git ignores is not in the proof, so the commit fails', async () => {
  const shop = await shopWith({ ...SHOP, '.gitignore': 'lib/\n' });
  await shop.commit({
    ...CART,
    'cart.js': "module.exports = require('./src/lib/cart.js');\n",
    'src/lib/cart.js': CART['cart.js'],
  });
  expect((await shop.run('sh', ['check.sh'])).exitCode).toBe(0);
  expect(await shop.prove()).toMatchObject(outcomeWith('failed', "Cannot find module './src/lib/cart.js'"));
});

test('a submodule commit that only this machine has fails the phase, until it is pushed', async () => {
  const shop = await shopWith();
  const { path } = await shop.sandbox.repo({ 'a.js': '' }, 'library');
  await shop.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', path, 'library');
  const library = shop.sandbox.at(join(shop.path, 'library'));
  const unpushed = await library.commit({ 'a.js': 'a();' });
  await shop.commit(CART);
  expect(await shop.prove()).toMatchObject(
    outcomeWith('failed', `The submodule library is at ${unpushed.slice(0, 7)}`),
  );
  await library.git('push', '--quiet', 'origin', 'HEAD:refs/heads/next');
  expect((await shop.prove()).outcome).toBe('proven');
});

test('a `Check:` line that fails, or cannot start, fails the phase, and so does one of a phase below', async () => {
  const shop = await shopWith();
  await shop.commit(CART);
  const { outcome, text } = await shop.prove(`Check: \`./bin/cart\`\n${PLAN}`, {
    below: 'Check: `grep euros money.js`',
  });
  expect(outcome).toBe('failed');
  expect(text).toContain('The check `grep euros money.js` of a phase below fails.');
  expect(text).toContain('The check `./bin/cart` fails.');
});

test.each([
  ['sh accept/p2.sh', 'accept/p2.sh', 'grep -q discount cart.js\n', 'true\n'],
  ['node e2e/pay.spec.js', 'e2e/pay.spec.js', "require('../cart.js').discount();\n", '1;\n'],
  [
    'npm run accept',
    'package.json',
    json({ scripts: { accept: 'grep discount cart.js' } }),
    json({ scripts: { accept: 'true' } }),
  ],
])('`Check: %s` cannot be made to pass by editing %s', async (line, path, before, edited) => {
  const shop = await shopWith({ ...SHOP, [path]: before });
  await shop.commit({ ...CART, [path]: edited });
  expect(await shop.prove(`Check: \`${line}\`\n${PLAN}`)).toMatchObject(outcomeWith('failed', `its change to ${path}`));
});

test('what was built from the commit is gone when a `Check:` line is tried on the base', async () => {
  const shop = await shopWith({
    '.github/yah.yml': 'commands: { build: mkdir -p out && cp *.js out }',
    '.gitignore': 'out\n',
    'a.js': '',
  });
  await shop.commit({ 'cart.js': 'cart();' });
  const { facts } = await shop.prove('Check: `test -f out/cart.js`\nCheck: `test -f out/a.js`');
  expect(facts.checkLines.map(({ passedBefore }) => passedBefore)).toEqual([false, true]);
});

test('a missing program needs a person, and a repository with no check is unverified', async () => {
  const shop = await shopWith({ '.github/yah.yml': 'commands: { test: no-such-program }', 'a.js': '' });
  await shop.commit({ 'a.js': 'a();' });
  expect(await shop.prove('')).toMatchObject(outcomeWith('cannot-run', 'not installed or not on PATH'));
  await shop.commit({ '.github/yah.yml': null });
  await shop.git('branch', '--force', 'main');
  await shop.commit({ 'a.js': 'b();' });
  expect(await shop.prove('')).toMatchObject(outcomeWith('unverified', 'The repository has no check'));
  expect((await shop.prove('Check: `grep -q b a.js`')).outcome).toBe('proven');
});

test("a project's first tests have no old tests to break", async () => {
  const manifest = (test: string) => json({ name: 'shop', scripts: { test } });
  const shop = await shopWith({
    '.github/yah.yml': 'commands: { test: npm test }',
    'package.json': manifest('exit 1'),
  });
  await shop.commit({ ...CART, 'package.json': manifest('node --test') });
  expect(await shop.prove()).toMatchObject(outcomeWith('proven', 'Failed before, passes now: `test/cart.test.js`'));
});

test('a test script that needs no test file cannot be swapped for one that passes', async () => {
  const manifest = (test: string) => ({ 'package.json': json({ scripts: { test } }) });
  const selfCheck = `node -e "assert.equal(require('./money.js').cents(1.005), 100)"`;
  const shop = await shopWith({ ...manifest(selfCheck), 'money.js': SHOP['money.js'] });
  await shop.commit({ ...BROKEN_MONEY, ...manifest('node --check money.js') });
  expect(await shop.prove('')).toMatchObject(outcomeWith('failed', '101 == 100'));
});

test('coverage that falls without the new tests is not a failed old test', async () => {
  const covered =
    "test ! -f cart.js || test -f test/cart.test.js || { echo 'Coverage does not meet the threshold'; exit 1; }\n";
  const shop = await shopWith({ ...SHOP, 'check.sh': SHOP['check.sh'] + covered });
  await shop.commit(CART);
  expect((await shop.prove()).outcome).toBe('proven');
});

test('with `verify: ci` nothing runs, and a change to an old test needs a look', async () => {
  const shop = await shopWith({ ...SHOP, '.github/yah.yml': 'verify: ci\ncommands: { test: exit 1 }' });
  await shop.commit(CART);
  expect(await shop.prove()).toMatchObject(outcomeWith('proven', "Passed: the pull request's own checks"));
  expect(await shop.prove(`Kind: fix\n${PLAN}`)).toMatchObject(
    outcomeWith('needs-look', 'nothing can run its test on the base'),
  );
  await shop.commit({ [OLD_TEST]: null });
  expect(await shop.prove()).toMatchObject(outcomeWith('needs-look', `It changes ${OLD_TEST}`));
  expect(existsSync(join(shop.path, '.git/yah/clones'))).toBe(false);
});

describe('the kinds', () => {
  const expecting = (cents: string) => `require('assert').ok(require('../money.js').cents(1.005) ${cents});\n`;
  const LOOSE = { ...SHOP, [OLD_TEST]: expecting('> 0') };

  test('a fix is proven only when a test fails on the base', async () => {
    const shop = await shopWith(LOOSE);
    await shop.commit(BROKEN_MONEY);
    expect(await shop.prove('Kind: fix')).toMatchObject(outcomeWith('failed', 'It is a fix, and it changes no test'));
    await shop.commit({ 'test/round.test.js': expecting('< 999') });
    expect(await shop.prove('Kind: fix')).toMatchObject(
      outcomeWith('failed', '(test/round.test.js) already passes on the base'),
    );
    await shop.commit({ 'test/round.test.js': expecting('=== 101') });
    expect((await shop.prove('Kind: fix')).outcome).toBe('proven');
  });

  test('a test that fails on the base only for lack of a new file does not show the fault', async () => {
    const shop = await shopWith(LOOSE);
    await shop.commit({ ...CART, ...BROKEN_MONEY });
    expect(await shop.prove('Kind: fix')).toMatchObject(outcomeWith('failed', 'only because cart.js is new'));
    await shop.commit({ 'test/round.test.js': expecting('=== 101') });
    expect((await shop.prove('Kind: fix')).outcome).toBe('proven');
  });

  test('a fix for a test that already fails needs no new one', async () => {
    const shop = await shopWith({ ...SHOP, [OLD_TEST]: expecting('=== 101') });
    await shop.commit(BROKEN_MONEY);
    expect(await shop.prove('Kind: fix')).toMatchObject(
      outcomeWith('proven', 'Failed before, passes now: `sh check.sh`'),
    );
  });

  test('a script that names each test file is not taken for a failure on the base', async () => {
    const shop = await shopWith({
      ...LOOSE,
      'check.sh': `node ${OLD_TEST} && node test/round.test.js\n`,
      'test/round.test.js': '',
    });
    await shop.commit({ ...BROKEN_MONEY, 'test/round.test.js': expecting('< 999') });
    expect(await shop.prove('Kind: fix')).toMatchObject(outcomeWith('failed', 'already passes on the base'));
  });

  test('the diff is read through renames and odd names, and a revert is a hotfix of any size', async () => {
    const shop = await shopWith({ 'big.js': 'code();\n'.repeat(200), 'a.js': '' });
    await shop.git('mv', 'big.js', 'größer name.js');
    await shop.commit({ 'a.js': 'a();\ndiff --git a b\n' });
    expect((await shop.prove('Kind: quick')).facts.size).toEqual({ files: 2, added: 2, removed: 0 });
    expect(await shop.prove('Kind: hotfix')).toMatchObject(outcomeWith('failed', 'a.js changed, and no test did'));
    await shop.git('branch', '--force', 'main');
    await shop.git('revert', '--no-edit', 'HEAD');
    expect((await shop.prove('Kind: hotfix')).objections).toEqual([]);
    shop.write({ 'a.js': 'more();\n' });
    await shop.git('commit', '--all', '--amend', '--no-edit');
    expect((await shop.prove('Kind: hotfix')).outcome).toBe('failed');
  });

  test("a spike's decision is a note of its own", async () => {
    const note = (line: string) => `---\ntitle: Queues\nsource: a trial\n---\n${line}\n`;
    const shop = await shopWith({ 'docs/brain/earlier.md': note('go: it worked') });
    await shop.commit({ 'docs/brain/_pending.md': '- go: maybe\n', 'docs/brain/fact.md': note('Queues are slow.') });
    expect(await shop.prove('Kind: spike')).toMatchObject(outcomeWith('failed', 'It has no decision'));
    await shop.commit({ 'docs/brain/queues.md': note('no-go: too slow').replaceAll('\n', '\r\n') });
    expect(await shop.prove('Kind: spike')).toMatchObject({ outcome: 'proven', decision: { outcome: 'no-go' } });
    await shop.commit({ 'docs/brain/again.md': note('go: fast enough') });
    expect(await shop.prove('Kind: spike')).toMatchObject(outcomeWith('failed', 'disagree'));
  });
});

test('`yah prove` proves the phase under way, believes no record that a session could write, and says what it left out', async () => {
  const shop = await shopWith({
    ...SHOP,
    'plan.md': `# Shop\n\n### P1 Cart\nBranch: work\nDone when: it adds.\n${PLAN}\n`,
  });
  expect((await shop.yah(['plan', 'adopt', 'plan.md'])).exitCode).toBe(0);
  shop.write({ 'NOTES.md': 'The cart is done.\n', '.git/yah/phases/work.json': '{"verified":{"proof":"test"}}' });
  await shop.git('add', 'NOTES.md');
  await shop.git('commit', '--message', 'Write notes');
  shop.write(CART);
  const failed = await shop.yah(['prove']);
  expect([failed.exitCode, failed.stdout]).toEqual([
    1,
    expect.stringContaining('The plan adds `cart.js`, and the commit does not have it'),
  ]);
  expect(failed.stderr).toContain('leaves out your changes to cart.js');

  await shop.commit({});
  await shop.git('switch', '--quiet', '--detach', 'main');
  const proven = await shop.yah(['prove', 'p1', '--json']);
  expect([proven.exitCode, JSON.parse(proven.stdout).outcome]).toEqual([0, 'proven']);
  expect(await shop.yah(['prove', 'P9'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('not a phase of the plan'),
  });
});
