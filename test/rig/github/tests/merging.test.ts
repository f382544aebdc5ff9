import { expect, test } from 'vitest';
import { repositoryForTest } from './client.ts';

const noCommit = '0'.repeat(40);
const tenLines = (edits = {}) => Array.from({ length: 10 }, (_, at) => `${edits[at] ?? `line ${at}`}\n`).join('');

test.each([
  ['merge', 5],
  ['squash', 3],
  ['rebase', 4],
])('a %s makes history that git itself accepts', async (method, commits) => {
  const { github, sandbox } = await repositoryForTest(
    {},
    { 'a.txt': tenLines(), 'a/b.txt': '', 'a-b': '', 'é.txt': '' },
  );
  github.commit('cart', { 'a.txt': tenLines({ 0: 'first' }) });
  github.commit('cart', { 'a/b.txt': null, 'src/deep/cart.js': 'cart\n' });
  github.commit('main', { 'a.txt': tenLines({ 9: 'last' }) });
  github.merge(github.open({ head: 'cart' }), method);

  const bare = sandbox.at(github.gitDir);
  await bare.git('fsck', '--strict');
  expect(await bare.git('rev-list', '--count', 'main')).toBe(String(commits));
  expect(github.file('main', 'a.txt')).toBe(tenLines({ 0: 'first', 9: 'last' }));
  expect((await bare.git('ls-tree', '-rz', '--name-only', 'main')).split('\0')).toEqual([
    'a-b',
    'a.txt',
    'src/deep/cart.js',
    'é.txt',
    '',
  ]);
  expect(github.contains('main', 'cart')).toBe(method === 'merge');
});

test('mergeability is UNKNOWN at first, and again once the base moves', async () => {
  const { github, chain, readPull } = await repositoryForTest({ unknownReads: 1 });
  const [pull] = chain('cart');
  const read = async () => Object.values(await readPull(pull, 'mergeable mergeStateStatus')).join(' ');
  expect([await read(), await read()]).toEqual(['UNKNOWN UNKNOWN', 'MERGEABLE CLEAN']);
  github.commit('main', { 'cart.txt': 'other\n' });
  expect([await read(), await read()]).toEqual(['UNKNOWN UNKNOWN', 'CONFLICTING DIRTY']);
});

test.each([
  ['an optional check is running', {}, (github) => github.check('cart', 'test', 'pending'), 'UNSTABLE'],
  ['a required check has not reported', { checks: ['test'] }, () => {}, 'BLOCKED'],
  ['a required check was skipped', { checks: ['test'] }, (github) => github.check('cart', 'test', 'skipped'), 'CLEAN'],
  [
    'only a dispatched run has the required check',
    { checks: ['test'] },
    (github) => github.check('cart', 'test', 'success', { event: 'workflow_dispatch' }),
    'BLOCKED',
  ],
  [
    'a status fails beside the check of its name',
    { checks: ['test'] },
    (github) => [github.check('cart', 'test'), github.status('cart', 'test', 'failure')],
    'BLOCKED',
  ],
  [
    'the required pass is eight days old',
    { checks: ['test'] },
    (github) => [github.check('cart', 'test'), github.advance(8 * 86_400_000)],
    'BLOCKED',
  ],
  [
    'a failure was re-run and passed',
    {},
    (github) => [github.check('cart', 'test', 'failure'), github.check('cart', 'test')],
    'CLEAN',
  ],
  [
    'a cancelled run has a twin that passed',
    {},
    (github) => [github.check('cart', 'test', 'cancelled'), github.check('cart', 'test', 'success', { newRun: true })],
    'UNSTABLE',
  ],
  [
    'checks are strict and the base has moved',
    { strict: true },
    (github) => github.commit('main', { b: '' }),
    'BEHIND',
  ],
  [
    'only a stranger has approved',
    { approvals: 1 },
    (github) => github.as('stranger').review(1, 'APPROVED'),
    'BLOCKED',
  ],
  ['a writer has approved', { approvals: 1 }, (github) => github.as('writer').review(1, 'APPROVED'), 'CLEAN'],
  [
    'a push has dismissed the approval',
    { approvals: 1, dismissStale: true },
    (github) => [github.as('writer').review(1, 'APPROVED'), github.commit('cart', { b: '' })],
    'BLOCKED',
  ],
])('when %s, the merge call agrees with the merge state', async (_, rule, arrange, state) => {
  const { github, chain, readPull, rest } = await repositoryForTest();
  github.ruleset('main', rule);
  chain('cart');
  arrange(github);
  expect(await readPull(1, 'mergeStateStatus')).toEqual({ mergeStateStatus: state });
  expect((await rest('PUT ~/pulls/1/merge')).status).toBe(['CLEAN', 'UNSTABLE'].includes(state) ? 200 : 405);
});

test('a merge is refused for a moved head, a draft, a method that is off, a workflow file or a read-only token', async () => {
  const { github, chain, rest } = await repositoryForTest({ mergeMethods: ['squash'] });
  chain('cart');
  const merge = async (body, token?) =>
    (await rest('PUT ~/pulls/1/merge', { merge_method: 'squash', ...body }, token)).status;
  const sha = github.tip('cart');
  expect(await merge({ merge_method: 'merge' })).toBe(405);
  expect(await merge({}, github.tokens.readOnly)).toBe(403);
  github.commit('cart', { '.github/workflows/ci.yml': 'on: push' });
  expect(await merge({ sha })).toBe(409);
  expect(await merge({})).toBe(403);
  github.draft(1);
  expect(await merge({}, github.tokens.owner)).toBe(405);
  expect(github.pull(1).state).toBe('OPEN');
});

test('deleting a base closes its child, which can be neither retargeted nor reopened until the base is back', async () => {
  const { github, chain, rest } = await repositoryForTest();
  const [parent, child] = chain('shop/cart', 'shop/pay');
  github.merge(parent);
  await rest('DELETE ~/git/refs/heads%2Fshop%2Fcart');
  expect(github.pull(child).state).toBe('CLOSED');
  expect(() => github.edit(child, { base: 'main' })).toThrow('closed pull request');
  expect(() => github.reopen(child)).toThrow('Could not open');
  await rest('POST ~/git/refs', { ref: 'refs/heads/shop/cart', sha: github.pull(parent).headOid });
  expect(github.reopen(child).state).toBe('OPEN');
});

test("the repository's own deletion on merge retargets the child", async () => {
  const { github, chain } = await repositoryForTest({ deleteBranchOnMerge: true });
  github.merge(chain('cart', 'pay')[0]);
  expect(github.pull(2)).toMatchObject({ state: 'OPEN', base: 'main' });
  expect(github.branches()).toEqual(['main', 'pay']);
});

test('updateRefs deletes a branch only if it has not moved and is not protected', async () => {
  const { github, chain, mutate, inRepository } = await repositoryForTest();
  chain('cart', 'release');
  github.protect('release');
  const repositoryId = (await inRepository('id')).data.repository.id;
  const remove = (branch, beforeOid) =>
    mutate('updateRefs', {
      repositoryId,
      refUpdates: [{ name: `refs/heads/${branch}`, beforeOid, afterOid: noCommit }],
    });
  expect(await remove('cart', github.tip('main'))).toMatch('Expected branch to point');
  expect(await remove('release', github.tip('release'))).toMatch('protected');
  expect(await remove('cart', github.tip('cart'))).toBeUndefined();
  expect(github.branches()).toEqual(['main', 'release']);
});

test('a pull request is merged for good once its base holds its head, wherever that base is', async () => {
  const { github, chain } = await repositoryForTest();
  chain('cart', 'pay');
  github.setBranch('cart', 'pay');
  expect(github.pull(2)).toMatchObject({ state: 'MERGED', base: 'cart' });
  expect(github.contains('main', 'pay')).toBe(false);
});

test('a file that a squashed parent adds and its child deletes survives a clean merge', async () => {
  const { github, chain } = await repositoryForTest();
  chain('cart', 'pay');
  github.commit('pay', { 'cart.txt': null });
  github.merge(1, 'squash');
  github.edit(2, { base: 'main' });
  github.merge(2, 'squash');
  expect(github.file('main', 'cart.txt')).toBe('cart\n');
});

test('a native stack refuses the old calls; merge-async lands all below and rebases the rest', async () => {
  const { github, chain, rest } = await repositoryForTest();
  github.stack(chain('cart', 'pay', 'ship'));
  const top = github.tip('ship');
  expect((await rest('PUT ~/pulls/1/merge')).status).toBe(403);
  expect((await rest('PATCH ~/pulls/2', { base: 'main' })).status).toBe(422);

  const accepted = await rest('PUT ~/pulls/2/merge-async', { merge_method: 'squash' });
  expect(accepted).toMatchObject({ status: 202, body: { status: 'pending' } });
  expect((await rest(`GET ~/pulls/2/merge-async/${accepted.body.details.uuid}`)).body.status).toBe('merged');
  expect(github.pulls.map(({ state, base }) => `${state} ${base}`)).toEqual([
    'MERGED main',
    'MERGED main',
    'OPEN main',
  ]);
  expect(github.tip('ship')).not.toBe(top);
  expect(github.contains('ship', 'main')).toBe(true);
});

test('on a merge queue a method fails only in the poll, and what GITHUB_TOKEN enqueues is evicted', async () => {
  const { github, chain, rest, mutate } = await repositoryForTest();
  github.ruleset('main', { queue: true });
  chain('cart');
  const { body } = await rest('PUT ~/pulls/1/merge-async', { merge_method: 'merge' });
  expect((await rest(`GET ~/pulls/1/merge-async/${body.details.uuid}`)).body.status).toBe('failed');
  const outcomes = [];
  for (const token of [github.tokens.actions, github.tokens.app]) {
    expect(await mutate('enqueuePullRequest', { pullRequestId: github.pull(1).id }, token)).toBeUndefined();
    github.runQueue();
    outcomes.push(github.pull(1).state);
  }
  expect(outcomes).toEqual(['OPEN', 'MERGED']);
});

test('a real push to a branch that needs reviews is refused', async () => {
  const { github, sandbox } = await repositoryForTest();
  github.protect('main', { approvals: 1 });
  await sandbox.run('git', ['clone', github.gitDir, 'clone']);
  const clone = sandbox.at(`${sandbox.root}/clone`);
  await clone.commit({ 'a.txt': '' });
  expect((await clone.run('git', ['push'])).stderr).toMatch('GH006');
  expect(github.history('main')).toHaveLength(1);
});
