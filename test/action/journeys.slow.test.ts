// The built Action in the workflow that `yah init` writes, woken only by the stand-in's events.
import { expect, test } from 'vitest';
import { githubForTest, modelForTest, sandboxForTest } from '../rig/for-test.ts';
import { scriptSessions, verdict } from '../rig/slices.ts';

const CI = 'name: CI\non: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: "true"\n';

async function installed(policy, options = {}) {
  const sandbox = sandboxForTest();
  const github = await githubForTest(sandbox, { now: () => Date.now() - 60_000, unknownReads: 0, ...options });
  const repo = await sandbox.repo({ '.github/workflows/ci.yml': CI, '.github/yah.yml': `auto_merge: true\n${policy}` });
  const yah = (...args) => repo.yah(args, { reject: true });
  await yah('init', '--yes', '--no-plugin', '--no-claude-md', '--action', 'acme/you-are-here@v1');
  await repo.git('add', '.github');
  await repo.git('commit', '--message', 'Add yah');
  await github.adopt(repo);
  return { sandbox, github, repo, yah, states: () => github.pulls.map(({ state }) => state) };
}

test('with labels alone, a stack waits for CI, whose end wakes the run that lands it', async () => {
  const { github, states } = await installed('');
  github.commit('cart', { 'cart.js': '' });
  github.commit('pay', { 'pay.js': '' }, { from: 'cart' });
  await github.settled();
  github.check('cart', 'slow', 'pending', { newRun: true });
  github.label(github.open({ head: 'cart' }), 'yah:auto-merge');
  github.label(github.open({ head: 'pay', base: 'cart' }), 'yah:auto-merge');
  await github.settled();
  expect(states()).toEqual(['OPEN', 'OPEN']);

  github.check('cart', 'slow');
  await github.settled();
  expect(github.runs.at(-1).event).toBe('workflow_run');
  expect(states()).toEqual(['MERGED', 'MERGED']);
  expect(github.branches()).toEqual(['main']);
  expect(github.pulls.map(({ comments }) => comments.length)).toEqual([1, 1]);
  expect(github.runs.filter(({ conclusion, suite }) => (conclusion ?? suite.conclusion) !== 'success')).toEqual([]);
});

test('by hand with the companion, a judged stack lands by squashes and keeps a deletion', async () => {
  const policy = 'authors: [owner]\njudge: required\ncommands: { test: "true" }\n';
  const { sandbox, github, repo, yah, states } = await installed(policy, { mergeMethods: ['squash'] });
  await modelForTest(sandbox, { steps: [scriptSessions(() => verdict()).step] });
  await yah('doctor');
  repo.write({
    'STATE.md': '## Plan: Shop\n- [ ] P1 Cart | branch cart\n- [ ] P2 Pay | branch pay\n',
    '.git/info/exclude': 'STATE.md\n',
  });
  await repo.git('switch', '--create', 'cart');
  await repo.commit({ 'cart.js': 'cart\n', 'stub.js': 'stub\n' });
  await yah('pr', '--ready');
  await repo.git('switch', '--create', 'pay');
  await repo.git('rm', 'stub.js');
  await repo.commit({ 'pay.js': 'pay\n' });
  await yah('pr', '--ready');
  await github.settled();
  expect(states()).toEqual(['OPEN', 'OPEN']);

  await yah('judge', '1');
  await github.settled();
  expect(states()).toEqual(['MERGED', 'OPEN']);
  await yah('restack');
  await yah('judge');
  await github.settled();
  expect(states()).toEqual(['MERGED', 'MERGED']);
  expect([github.file('main', 'pay.js'), github.file('main', 'stub.js')]).toEqual(['pay\n', undefined]);
});
