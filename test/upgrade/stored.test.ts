// What version 0.1.0 stored opens whole. The fixture is what its own bundles wrote: see record.ts.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkoutKey } from '../../companion/src/base/config/data-folder.ts';
import { actionProcess } from '../rig/action-process.ts';
import { githubForTest, sandboxForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';

const FIXTURE = readFileSync(projectPath('test/fixtures/first-release.json'), 'utf8');
const keyOf = (mainRoot: string) => checkoutKey({ mainRoot, gitDir: '', commonDir: '' });
/** The records are dated, and the fixture only gets older. */
const ALL_DAYS = '36500';

/** A machine on which 0.1.0 was set up, and built two of a plan's three phases. */
async function upgraded({ withGitHub = false } = {}) {
  const sandbox = sandboxForTest();
  const repo = sandbox.at(join(sandbox.root, 'shop'));
  const stored = JSON.parse(FIXTURE.replaceAll('{root}', sandbox.root).replaceAll('{key}', keyOf(repo.path)));
  await sandbox.run('git', ['init', '--quiet', repo.path], { reject: true });
  await repo.run('git', ['fast-import', '--quiet'], { input: stored.history, reject: true });
  await repo.git('reset', '--quiet', '--hard', 'main');
  sandbox.at(sandbox.root).write(stored.files);
  const options = { workflows: false, now: () => Date.now() - 3_600_000 };
  const github = withGitHub ? await githubForTest(sandbox, options) : undefined;
  await github?.adopt(repo);
  for (const { statuses, ...pull } of github ? stored.pulls : []) {
    github.open(pull);
    github.check(pull.head, 'test');
    for (const { context, state, description } of statuses) github.status(pull.head, context, state, description);
  }
  const json = async (...args: string[]) => {
    const { exitCode, stdout, all } = await repo.yah([...args, '--json']);
    expect(exitCode, all).toBe(0);
    return JSON.parse(stdout);
  };
  return { sandbox, repo, stored, github, json, home: sandbox.at(sandbox.home) };
}

test('files in the data folder are still named as 0.1.0 named them', () => {
  expect(keyOf('/code/shop')).toBe('shop-927930b8');
});

test('the plan opens with its phases, pull requests, aim, follow-up and next step', async () => {
  const { json } = await upgraded();
  expect(await json('plan', 'show')).toMatchObject({
    title: 'Checkout',
    file: 'docs/plans/checkout.md',
    aim: 'Help shoppers pay in one step',
    next: 'Draft the receipt',
    waitingOnYou: ['Approve the copy'],
    phases: [
      { label: 'P1', title: 'Cart', status: 'closed', branch: 'checkout/cart', pr: 1 },
      { label: 'P2', title: 'Payment', status: 'closed', branch: 'checkout/payment', pr: 2 },
      { label: 'P3', title: 'Receipts', status: 'open' },
    ],
  });
  expect(await json('switch', 'P3')).toMatchObject({
    base: 'checkout/payment',
    doneWhen: 'A receipt arrives by mail',
    decisions: '- Prices are whole cents.',
  });
});

test('the kept copy of the plan file is read where the checked-out branch lacks the file', async () => {
  const { repo, json } = await upgraded();
  await repo.git('rm', '--quiet', 'docs/plans/checkout.md');
  expect((await json('where')).stack[1]).toMatchObject({ doneWhen: 'a test card pays.', after: 'shoppers can pay.' });
});

test('the notes open, and so does the one that waits for a source', async () => {
  const { json } = await upgraded();
  expect((await json('brain', 'find', 'refunds')).notes).toMatchObject([
    { title: 'Refunds settle overnight', summary: 'They wait for the batch.', source: 'PR #27', status: 'active' },
  ]);
  expect((await json('brain', 'pending')).notes).toMatchObject([
    { title: 'Cards expire monthly', summary: 'Nobody has checked this.' },
  ]);
});

test("the policy's commands and sensitive paths apply", async () => {
  const { repo, json } = await upgraded();
  repo.write({ 'migrations/1.js': 'up();\n' });
  expect(await json('verify')).toMatchObject({ tier: 'critical', checks: [{ command: '! grep -r broken src' }] });
});

test('the spend and the setbacks of the old run are all counted', async () => {
  const { json } = await upgraded();
  expect((await json('run', '--spend', ALL_DAYS)).total).toMatchObject({
    builds: { usd: expect.closeTo(0.0048, 6), sessionsByModel: { opus: 3 } },
    reviews: { usd: expect.closeTo(0.0064, 6), sessionsByModel: { fable: 4 } },
  });
  expect(await json('retro', '--dry-run', '--days', ALL_DAYS)).toMatchObject({ runs: 1, causes: { 'check test': 1 } });
});

test('a run goes on from the old one, with its config and appetite, and redoes no finished phase', async () => {
  const { json } = await upgraded({ withGitHub: true });
  const ready = expect.stringContaining('ready');
  expect(await json('run', '--plan', '--dry-run')).toMatchObject({
    // Only the quality profile, which the config turns on, has a plan critiqued.
    phases: [{ next: ready }, { next: ready }, { next: expect.stringContaining('critique') }],
    appetite: { dollars: 40, hours: 6, spent: { usd: expect.closeTo(0.0112, 6) } },
  });
  const continued = await json('run', '--continue', '--dry-run');
  expect(continued.phases.map(({ label }) => label)).toEqual(['P1', 'P2']);
});

test('the Action merges a pull request by its old record and statuses', async () => {
  const { sandbox, repo, github } = await upgraded({ withGitHub: true });
  const policy = repo.read('.github/yah.yml').replace('auto_merge: false', 'auto_merge: true');
  github.commit('main', { '.github/yah.yml': policy });
  const { args, env } = actionProcess(sandbox, { token: github.tokens.actions, repository: github.name });
  const { all } = await sandbox.run(process.execPath, args, { env });
  expect(github.pull(1).state, all).toBe('MERGED');
  expect(github.pull(2).body).toMatch(/<!-- yah:map -->.*Cart.*Payment.*Receipts/s);
});

test('`yah init` brings the workflows up to date, and leaves the policy alone', async () => {
  const { sandbox, repo, json } = await upgraded();
  const policy = repo.read('.github/yah.yml');
  await json('init', '--yes');
  const fresh = await sandbox.repo({ '.github/workflows/ci.yml': repo.read('.github/workflows/ci.yml') }, 'fresh');
  await fresh.yah(['init', '--yes', '--action', 'acme/yah@v1', '--judge', '--build']);
  for (const path of ['yah', 'yah-judge', 'yah-build'].map((name) => `.github/workflows/${name}.yml`))
    expect(repo.read(path)).toBe(fresh.read(path));
  expect(repo.read('.github/yah.yml')).toBe(policy);
});

test.each([
  ['at once', false],
  ["after today's setup has run too", true],
])('`yah setup --uninstall` gives back each file byte for byte, %s', async (_, setsUpAgain) => {
  const { home, stored, json } = await upgraded();
  if (setsUpAgain) await json('setup', '--yes', '--tier', 'pro', '--install-rules');
  await json('setup', '--uninstall');
  for (const [path, text] of Object.entries(stored.beforeSetup)) expect(home.read(path)).toBe(text);
});
