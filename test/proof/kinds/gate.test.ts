// The gates on real git and real tests, in this process.
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyGate } from '../../../companion/src/proof/kinds/gate.ts';
import { json, repoWith } from '../../repo/rig.ts';

const POLICY = 'commands: { test: node test/total.test.js }';
const [BROKEN, FIXED] = ['exports.total = () => 1;\n', 'exports.total = () => 2;\n'];
const expecting = (total: string, from = '../src/total.js') =>
  `require('assert').ok(require('${from}').total() ${total});\n`;
const SHOP = {
  '.gitignore': 'node_modules\ngenerated.js\n.env\n',
  'src/total.js': BROKEN,
  'test/total.test.js': expecting('> 0'),
};

async function shop(files = SHOP) {
  const repo = await repoWith(files);
  const gate = (kind = 'fix', policy = POLICY) =>
    applyGate(kind, repo.withPolicy({ checkout: repo.checkout, base: 'main', policy }));
  return { ...repo, gate };
}

test('a fix passes only when its test fails on the base, and leaves nothing behind', async () => {
  const repo = await shop();
  await repo.commit({ 'src/total.js': FIXED });
  expect(await repo.gate()).toMatchObject({ kind: 'refuse', reason: expect.stringContaining('It changes no test') });
  await repo.commit({ 'test/total.test.js': expecting('< 9') });
  expect((await repo.gate()).reason).toContain('(test/total.test.js) already passes on the base');
  await repo.commit({ 'test/total.test.js': expecting('=== 2') });
  // What a killed process left: no pid is this high.
  mkdirSync(join(repo.sandbox.env.TMPDIR, 'yah-trial-99999999-x'));
  expect((await repo.gate()).kind).toBe('pass');
  expect((await repo.gate('fix', 'verify: ci')).kind).toBe('unknown');
  expect(readdirSync(repo.sandbox.env.TMPDIR).filter((name) => name.startsWith('yah-'))).toEqual([]);
  expect(await repo.git('status', '--porcelain')).toBe('');
});

test('a fix for a test that already fails needs no new one', async () => {
  const repo = await shop({ ...SHOP, 'test/total.test.js': expecting('=== 2') });
  await repo.commit({ 'src/total.js': FIXED });
  expect((await repo.gate()).kind).toBe('pass');
});

test("installed packages are copied, and a workspace's link leads to the base's code", async () => {
  const repo = await shop();
  repo.write({ 'node_modules/dep/index.js': "require('fs').writeFileSync(__dirname + '/cache', '');" });
  symlinkSync(join(repo.path, 'src'), join(repo.path, 'node_modules/shop'), 'junction');
  const needingDep = (total: string) => `require('dep');\n${expecting(total, 'shop/total.js')}`;
  await repo.commit({ 'src/total.js': FIXED, 'test/total.test.js': needingDep('< 9') });
  expect((await repo.gate()).kind).toBe('refuse');
  await repo.commit({ 'test/total.test.js': needingDep('=== 2') });
  expect((await repo.gate()).kind).toBe('pass');
  expect(existsSync(join(repo.path, 'node_modules/dep/cache'))).toBe(false);
});

test('what a copy lacks is never taken for a failure on the base', async () => {
  const repo = await shop();
  repo.write({ 'generated.js': '', '.env': '' });
  await repo.commit({
    'src/total.js': FIXED,
    'test/total.test.js': `require('../generated.js');\n${expecting('< 9')}`,
  });
  expect((await repo.gate()).kind).toBe('refuse');
  await repo.commit({ 'test/total.test.js': `require('fs').readFileSync('.env');\n${expecting('< 9')}` });
  expect(await repo.gate()).toMatchObject({ kind: 'unknown', reason: expect.stringContaining('commands.setup') });
  const withSetup = 'commands: { test: node test/total.test.js, setup: echo > .env }';
  expect((await repo.gate('fix', withSetup)).kind).toBe('refuse');
});

test('a test script that only the fix has is no failure on the base', async () => {
  const repo = await shop({ 'package.json': json({ name: 'shop' }), 'src/total.js': BROKEN });
  await repo.commit({ 'package.json': json({ name: 'shop', scripts: { test: 'node ok.js' } }), 'ok.js': '' });
  expect((await repo.gate('fix', '')).reason).toContain('It changes no test');
  const manifest = json({ name: 'shop', scripts: { test: 'node --test' } });
  await repo.commit({ 'package.json': manifest, 'src/total.js': FIXED, 'test/total.test.js': expecting('< 9') });
  expect((await repo.gate('fix', '')).reason).toContain('already passes on the base');
});

test('a test that the base lacks is laid over it, whatever its name', async () => {
  const repo = await shop({ 'src/total.js': BROKEN });
  await repo.commit({ 'src/total.js': FIXED, 'check.js': expecting('< 9', './src/total.js') });
  expect((await repo.gate('fix', 'commands: { test: node check.js }')).reason).toContain('already passes on the base');
});

test('the diff is read through renames and odd names, and a revert is a hotfix of any size', async () => {
  const repo = await shop({ ...SHOP, 'src/big.js': 'code();\n'.repeat(200) });
  await repo.git('mv', 'src/big.js', 'src/größer name.js');
  await repo.commit({ 'src/total.js': `${FIXED}diff --git a b\n` });
  expect((await repo.gate('quick')).reason).toBe('it changes 2 lines in 2 files');
  expect((await repo.gate('hotfix')).reason).toBe(
    'src/total.js changed, and no test did. Add a test of the new behaviour.',
  );
  await repo.git('branch', '--force', 'main');
  await repo.git('revert', '--no-edit', 'HEAD');
  expect((await repo.gate('hotfix')).kind).toBe('pass');
  repo.write({ 'src/total.js': 'more();\n' });
  await repo.git('commit', '--all', '--amend', '--no-edit');
  expect((await repo.gate('hotfix')).kind).toBe('refuse');
});

test("a spike's decision is a note of its own", async () => {
  const note = (line: string) => `---\ntitle: Queues\nsource: a trial\n---\n${line}\n`;
  const repo = await shop({ 'docs/brain/earlier.md': note('go: it worked') });
  await repo.commit({ 'docs/brain/_pending.md': '- go: maybe\n', 'docs/brain/fact.md': note('Queues are slow.') });
  expect((await repo.gate('spike')).kind).toBe('refuse');
  await repo.commit({ 'docs/brain/queues.md': note('no-go: too slow').replaceAll('\n', '\r\n') });
  expect(await repo.gate('spike')).toMatchObject({ kind: 'pass', decision: { outcome: 'no-go' } });
  await repo.commit({ 'docs/brain/again.md': note('go: fast enough') });
  expect((await repo.gate('spike')).reason).toContain('disagree');
});
