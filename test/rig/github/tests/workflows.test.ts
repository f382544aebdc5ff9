import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { githubForTest, sandboxForTest } from '../../for-test.ts';
import { repositoryForTest } from './client.ts';

const workflow = (name, on, more = {}) => ({
  [`.github/workflows/${name}.yml`]: stringify({ name, on, jobs: { job: { steps: [] } }, ...more }),
});
const withWorkflows = (...files) => repositoryForTest({ listen: true }, Object.assign({}, ...files));
const started = (github) => github.runs.map(({ name, event }) => `${name} on ${event}`);

test('a real push runs CI in a checkout of that commit, and its log is served', async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo({ 'ok.txt': 'yes' });
  const github = await githubForTest(sandbox, { ci: 'cat ok.txt; grep -q yes ok.txt' });
  await github.adopt(repo);
  await repo.git('switch', '--create', 'shop/cart');
  const head = await repo.commit({ 'ok.txt': 'no' });
  await repo.git('push', 'origin', 'HEAD');
  await github.settled();

  expect(github.tip('shop/cart')).toBe(head);
  expect(github.runs.map(({ conclusion }) => conclusion)).toEqual(['success', 'failure']);
  const address = `${github.url}/repos/acme/shop/actions/jobs/${github.runs[1].jobs[0].databaseId}/logs`;
  const log = await fetch(address, { headers: { authorization: `token ${github.tokens.owner}` } });
  expect(await log.text()).toMatch(/\dZ no\n.*##\[error\]Process completed with exit code 1/);
});

test('branch, path and activity filters decide what starts', async () => {
  const { github, chain } = await withWorkflows(
    workflow('trunk-only', { pull_request: { branches: ['main'] } }),
    workflow('docs', { pull_request: { paths: ['**', '!*.txt'] } }),
    workflow('edits', { pull_request: { types: ['edited'] } }),
  );
  const [, child] = chain('cart', 'pay');
  github.edit(child, { base: 'main' });
  await github.settled();
  expect(started(github)).toEqual(['trunk-only on pull_request', 'edits on pull_request']);
});

test('a pull request that conflicts starts nothing', async () => {
  const { github } = await withWorkflows(workflow('ci', 'pull_request'));
  github.commit('cart', { 'a.txt': 'one\n' });
  github.commit('main', { 'a.txt': 'two\n' });
  github.open({ head: 'cart' });
  expect(started(github)).toEqual([]);
});

test("GITHUB_TOKEN's writes start nothing, save a dispatch; an App's do", async () => {
  const on = {
    push: { branches: ['main'] },
    status: null,
    workflow_dispatch: null,
    pull_request: { types: ['closed', 'edited'] },
  };
  const { github, chain, rest } = await withWorkflows(workflow('all', on));
  const [parent, child] = chain('cart', 'pay');
  await rest(`PUT ~/pulls/${parent}/merge`);
  await rest(`PATCH ~/pulls/${child}`, { base: 'main' });
  github.as('github-actions').status('main', 'note', 'success');
  await rest('POST ~/actions/workflows/all.yml/dispatches', { ref: 'main' });
  await rest(`PUT ~/pulls/${child}/merge`, {}, github.tokens.app);
  await github.settled();
  expect(started(github).slice(1)).toEqual(['all on workflow_dispatch', 'all on pull_request', 'all on push']);
});

test('a pull request that GITHUB_TOKEN opens waits for approval', async () => {
  const { github } = await withWorkflows(workflow('ci', 'pull_request'));
  github.commit('cart', { 'cart.txt': '' });
  github.as('github-actions').open({ head: 'cart' });
  await github.settled();
  expect(github.runs).toMatchObject([{ conclusion: 'action_required', jobs: [] }]);
  github.rerun(github.runs[0]);
  await github.settled();
  expect(github.runs).toMatchObject([{ conclusion: 'success', runAttempt: 2 }]);
});

test('workflow_run hears only the workflows it names, three levels deep; check_suite only other apps', async () => {
  const after = (name) => ({ workflow_run: { workflows: [name], types: ['completed'] } });
  const { github } = await withWorkflows(
    workflow('a', after('CI')),
    workflow('b', after('a')),
    workflow('c', after('b')),
    workflow('d', after('c')),
    workflow('suites', 'check_suite'),
  );
  github.check('main', 'lint', 'success', { workflow: 'Lint' });
  github.check('main', 'test', 'failure');
  await github.settled();
  github.check('main', 'scan', 'success', { app: 'scanner' });
  expect(github.runs.map(({ name }) => name)).toEqual(['Lint', 'CI', 'a', 'b', 'c', 'suites']);
});

test('a concurrency group keeps one run waiting and cancels the one it replaces', async () => {
  const { github } = await withWorkflows(workflow('once', 'schedule', { concurrency: 'rails-${{ github.ref }}' }));
  for (let count = 0; count < 3; count++) github.schedule();
  await github.settled();
  expect(github.runs.map(({ conclusion }) => conclusion)).toEqual(['success', 'cancelled', 'success']);
});

test("a job's token has the workflow's permissions, and only reads for a fork", async () => {
  const post = `fetch(process.env.GITHUB_API_URL + '/repos/acme/shop/issues/\${{ github.event.number }}/comments', {
    method: 'POST', headers: { authorization: 'token \${{ github.token }}' }, body: JSON.stringify({ body: 'hi' }),
  }).then((answer) => console.log('status=' + answer.status))`;
  const steps = [{ run: 'node -e "$SCRIPT" >> "$GITHUB_OUTPUT"', env: { SCRIPT: post } }];
  const definition = { permissions: { 'pull-requests': 'write' }, jobs: { say: { steps } } };
  const { github, chain } = await withWorkflows(workflow('greet', 'pull_request', definition));
  chain('cart');
  github.as('stranger').open({ head: 'cart', fork: true });
  await github.settled();
  expect(github.runs.map(({ jobs }) => jobs[0].outputs.status)).toEqual(['201', '403']);
});

test('a job is skipped when one that it needs has failed', async () => {
  const jobs = {
    build: { steps: [{ run: 'exit 3' }, { run: 'echo tidied >> "$GITHUB_STEP_SUMMARY"', if: 'always()' }] },
    test: { needs: 'build', steps: [] },
  };
  const { github } = await withWorkflows(workflow('ci', 'push', { jobs }));
  await github.settled();
  expect(github.runs[0].jobs).toMatchObject([
    { conclusion: 'failure', summary: 'tidied\n' },
    { conclusion: 'skipped' },
  ]);
});

test('a dispatch is refused for an input or a trigger that the workflow lacks', async () => {
  const { rest } = await withWorkflows(workflow('deploy', 'workflow_dispatch'), workflow('nightly', 'schedule'));
  const dispatch = async (file, inputs?) =>
    (await rest(`POST ~/actions/workflows/${file}/dispatches`, { ref: 'main', inputs })).status;
  expect([
    await dispatch('deploy.yml', { to: 'moon' }),
    await dispatch('nightly.yml'),
    await dispatch('none.yml'),
  ]).toEqual([422, 422, 404]);
});
