import { expect, test } from 'vitest';
import { readComments } from '../../../action/src/github/comments.ts';
import { GitHubError } from '../../../action/src/github/errors.ts';
import { pullOfBranch, readPulls } from '../../../action/src/github/pulls.ts';
import { isActionInstalled, readJobLog } from '../../../action/src/github/workflows.ts';
import { addComment, editPull, markReady, openPull, postStatus } from '../../../action/src/github/writes.ts';
import { checksVerdict } from '../../../action/src/rails/checks.ts';
import { asks, numbersOf, scene } from '../scene.ts';

test('pull requests are read by branch and by number, in any state, in one request', async () => {
  const { github, stack, plain, judge, client } = await scene();
  stack(['cart', 'pay']);
  judge('pay', 'success', 'cart');
  const sha = github.merge(1);
  github.closePull(plain('tax'));
  github.as('stranger').open({ head: 'pay', fork: true });

  const pulls = await readPulls(client('owner'), {
    branches: ['cart', 'pay', 'no "such" branch'],
    numbers: [2, 3, 99],
  });
  expect(github.requests).toHaveLength(1);
  expect(pulls).toMatchObject([
    { number: 3, state: 'closed', phase: undefined },
    { number: 2, state: 'open', phase: { state: 'success' }, judge: { state: 'success' }, record: { phase: 'P2' } },
    { number: 1, state: 'merged', merge: { sha }, base: { name: 'main' }, author: { login: 'owner' } },
  ]);
  expect(pullOfBranch(pulls, 'pay').number).toBe(2);
});

test('a status counts only from a writer, and the linked issues come along', async () => {
  const { github, phase, client } = await scene();
  const issue = github.openIssue({ title: 'No cart', body: '' });
  phase('cart', { text: `Closes #${issue}` });
  github.as('writer').status('cart', 'yah/phase', 'success');
  github.as('deploy-app').status('cart', 'yah/judge', 'success');
  const [pull] = await readPulls(client('owner'), { branches: ['cart'] });
  expect(pull).toMatchObject({ phase: { state: 'success' }, judge: undefined });
  expect(numbersOf(pull.issues)).toEqual([issue]);
});

test("a failed check leads to its job's log", async () => {
  const { github, phase, client } = await scene();
  phase('cart');
  github.check('cart', 'lint', 'failure', { log: 'cart.js:1 missing semicolon' });
  const [pull] = await readPulls(client('owner'), { numbers: [1] });
  const { failed } = checksVerdict(pull);
  expect(failed).toMatchObject([{ name: 'lint' }]);
  expect(await readJobLog(client('owner'), failed[0].jobId)).toContain('missing semicolon');
  expect(await readJobLog(client('owner'), 999_999)).toBeUndefined();
});

test('comments are read past their first page, and marked by who wrote them', async () => {
  const { github, phase, client } = await scene();
  phase('cart');
  for (let index = 0; index < 100; index++) github.as('stranger').comment(1, 'Me too');
  github.as('writer').comment(1, 'Rename it');

  const comments = await readComments(client('owner'), 1);
  expect(comments.filter(({ fromWriter }) => fromWriter)).toMatchObject([{ body: 'Rename it' }]);
});

test('the Action counts as installed only while its workflow is enabled on the default branch', async () => {
  const { github, client } = await scene();
  const workflow = { '.github/workflows/yah.yml': 'on: workflow_dispatch\njobs: {}\n' };
  github.commit('setup', workflow);
  expect(await isActionInstalled(client('owner'))).toBe(false);
  github.commit('main', workflow);
  expect(await isActionInstalled(client('owner'))).toBe(true);
  github.disableWorkflow('yah.yml');
  expect(await isActionInstalled(client('owner'))).toBe(false);
});

test.each(['lost-reply', 502])('opening and commenting happen exactly once through a %s', async (fault) => {
  const { github, client } = await scene();
  github.commit('cart', { 'cart.js': '' });
  for (const field of ['createPullRequest', 'addComment']) github.fail({ when: asks(field), with: fault });
  const pull = await openPull(client('owner'), { head: 'cart', base: 'main', title: 'Cart', body: 'Adds it.' });
  await addComment(client('owner'), pull, 'Findings');
  expect(github.pulls).toMatchObject([{ number: pull.number, comments: [{ body: 'Findings' }] }]);
});

test('edits leave alone what they do not name, and a long status is cut to fit', async () => {
  const { github, client } = await scene();
  const sha = github.commit('cart', { 'cart.js': '' });
  const owner = client('owner');
  const pull = await openPull(owner, { head: 'cart', base: 'main', title: 'Cart', body: 'Adds it.', draft: true });
  await editPull(owner, pull, { title: 'Cart API' });
  await markReady(owner, pull);
  await postStatus(owner, sha, { context: 'yah/judge', state: 'failure', description: '🚫é'.repeat(200) });
  expect(github.pull(1)).toMatchObject({ title: 'Cart API', body: 'Adds it.', draft: false });
  expect(github.statuses('cart')).toMatchObject([{ state: 'failure', description: 'é'.repeat(140) }]);
});

test('a read of more pull requests than GitHub can answer in time is made in parts', async () => {
  const { github, stack, client } = await scene();
  stack(['cart']);
  const owner = client('owner');
  const query = (fields, ...rest) =>
    fields.includes('pull8:')
      ? Promise.reject(new GitHubError('unavailable', 'Timeout'))
      : owner.query(fields, ...rest);
  const numbers = Array.from({ length: 20 }, (_, index) => 20 - index);
  expect(numbersOf(await readPulls({ ...owner, query }, { numbers }))).toEqual([1]);
  expect(github.requests).toHaveLength(4);
});
