// Green pull requests that something harmless could keep from landing.
import { describe, expect, test } from 'vitest';
import { readPulls } from '../../action/src/github/pulls.ts';
import { checksVerdict } from '../../action/src/rails/checks.ts';
import { lines, numbersOf, scene, workflow } from './scene.ts';

const onPull = { event: 'pull_request' };
const CI = workflow('CI', ['push', 'pull_request']);

test.each([
  [
    "a private app's check, whose app the token may not read",
    (github) => github.check('cart', 'scan', 'success', { app: 'inhouse' }),
    { privateApps: ['inhouse'] },
  ],
  [
    'a run that a Copilot review started, and that waits for approval',
    (github) =>
      github.suite('cart', { workflow: 'Claude', event: 'pull_request_review', conclusion: 'action_required' }),
  ],
  [
    'a second run of CI that waits for approval after a reopening',
    (github) => github.suite('cart', { ...onPull, conclusion: 'action_required' }),
  ],
  [
    'a push run that the pull request run cancelled',
    (github) => [github.check('cart', 'test', 'cancelled'), github.check('cart', 'test', 'success', onPull)],
  ],
  [
    'a job that failed in a run that succeeded',
    (github) => [github.check('cart', 'nightly', 'failure'), github.suite('cart', { conclusion: 'success' })],
  ],
  [
    'a server that is too old for some fields',
    (github) => github.ruleset('main', { checks: ['test'] }),
    { enterprise: true, unknownFields: ['allowedMergeMethods', 'mergeQueueEntry'] },
  ],
])('it lands beside %s, and the driver sees no failure', async (_, arrange, options = {}) => {
  const { github, client, phase, run } = await scene({ files: CI, ...options });
  phase('cart');
  arrange(github);
  const [pull] = await readPulls(client(), { numbers: [1] });
  expect(checksVerdict(pull).kind).toBe('pass');
  expect(await run()).toMatchObject({ merged: [{ number: 1 }], problems: [] });
});

test('a token that may not read checks says so, and still retargets and draws', async () => {
  const { github, stack, run, statusComments } = await scene();
  stack(['cart', 'pay']);
  github.merge(1);
  const token = github.token({ permissions: { contents: 'write', 'pull-requests': 'write', statuses: 'read' } });
  expect(await run({ token })).toMatchObject({ merged: [], retargeted: [{ number: 2 }], problems: [] });
  expect(statusComments(2)[0]).toContain('may not read');
});

test('a closed child is not reopened once its author has opened a new pull request from the branch', async () => {
  const { github, stack, run } = await scene();
  stack(['cart', 'pay']);
  github.merge(1);
  github.deleteBranch('cart');
  github.open({ head: 'pay', body: github.pull(2).body });
  expect(await run()).toMatchObject({ restored: [], merged: [{ number: 3 }], problems: [] });
  expect(await run()).toMatchObject({ restored: [], problems: [] });
});

test('where a change of base dismisses approvals, the child says so before and after', async () => {
  const { github, stack, run, statusComments } = await scene();
  github.ruleset('main', { approvals: 1, dismissStale: true });
  stack(['cart', 'pay']);
  await run();
  expect(statusComments(2)[0]).toContain('Approve this once it targets `main`');
  for (const number of [1, 2]) github.as('writer').review(number, 'APPROVED');
  expect((await run()).held).toMatchObject([{ number: 2, clears: expect.stringContaining('before its base changed') }]);
});

test.each([
  ['the token in use', {}, 'app'],
  ['the policy', { app: 'deploy-app' }, 'actions'],
])("an App's statuses count where %s is that App's", async (_, policy, token) => {
  const { github, client, phase, run } = await scene({ policy });
  phase('cart');
  github.as('deploy-app').status('cart', 'yah/phase', 'success');
  github.as('deploy-app').status('cart', 'yah/judge', 'success', `base:${github.tip('main')}`);
  expect((await readPulls(client(token), { numbers: [1] }))[0].judge.state).toBe('success');
  expect(numbersOf((await run({ token })).merged)).toEqual([1]);
});

describe.each([
  ['as a check', { checks: ['CodeQL'] }],
  ['by a rule for code scanning', { scanning: true }],
])('CodeQL that runs only for the trunk, and is required %s', (_, rule) => {
  const scan = (github, branch) => github.check(branch, 'CodeQL', 'success', { workflow: 'CodeQL', event: 'dynamic' });
  async function scanned() {
    const given = await scene({ files: CI });
    given.github.ruleset('main', rule);
    given.stack(['cart', 'pay']);
    scan(given.github, 'cart');
    return given;
  }

  test("is started for the child by one restack with an App's token", async () => {
    const { github, run } = await scanned();
    expect(await run({ token: 'app' })).toMatchObject({ merged: [{ number: 1 }], restacked: [2] });
    github.check('pay', 'test');
    expect(await run({ token: 'app' })).toMatchObject({ merged: [], restacked: [], rechecks: 4 });
    scan(github, 'pay');
    expect(numbersOf((await run({ token: 'app' })).merged)).toEqual([2]);
  });

  test('has a person told how to start it with GITHUB_TOKEN', async () => {
    const { run } = await scanned();
    expect((await run()).held).toMatchObject([{ number: 2, clears: expect.stringContaining('close and reopen') }]);
  });
});

describe('looking again', () => {
  const files = {
    ...CI,
    ...workflow('Slow', 'workflow_dispatch'),
    ...workflow('yah', { workflow_run: { workflows: ['CI'] } }),
  };
  const codeQl = (github, result) => github.check('cart', 'Analyze', result, { workflow: 'CodeQL', event: 'dynamic' });
  const thread = (github) => [
    github.ruleset('main', { resolvedThreads: true }),
    github.as('writer').review(1, 'COMMENTED', { comments: [{ path: 'cart.js', line: 1, body: 'Why?' }] }),
  ];

  test.each([
    ["CodeQL's default setup", (github) => codeQl(github, 'pending'), 7],
    [
      "an organisation's workflow",
      (github) => github.check('cart', 'scan', 'pending', { workflow: 'Org', ...onPull }),
      7,
    ],
    [
      "a workflow that yah's does not list",
      (github) => github.check('cart', 'slow', 'pending', { workflow: 'Slow' }),
      7,
    ],
    ['an unresolved thread', thread, 4],
    ['listed CI, whose end is an event', (github) => github.check('cart', 'slow', 'pending'), 0],
    ['a pending status', (github) => github.status('cart', 'ci/other', 'pending'), 0],
    [
      'a status by GITHUB_TOKEN, whose end is no event',
      (github) => github.as('github-actions').status('cart', 'e2e', 'pending'),
      7,
    ],
    ['CodeQL and a judge', (github) => [codeQl(github, 'pending'), github.status('cart', 'yah/judge', 'pending')], 0],
  ])('a wait for %s is worth a bounded number of runs, or none', async (_, arrange, rechecks) => {
    const { github, phase, run } = await scene({ files });
    phase('cart');
    arrange(github);
    expect(await run()).toMatchObject({ merged: [], rechecks });
  });

  test.each([
    ['a squash', { mergeMethods: ['squash'] }, {}],
    ['a squash, whose conflict would silence the approval to come', { mergeMethods: ['squash'] }, { approvals: 1 }],
    ['strict checks', {}, { strict: true, checks: ['test'] }],
  ])('CodeQL that outlasts the parent is looked at until the restack for %s is made', async (_, options, rule) => {
    const { github, stack, run } = await scene({ files, ...options });
    github.ruleset('main', rule);
    const changeOf = (name) => ({ change: { 'shop.js': lines({ 2: name }) } });
    stack(['base', 'cart'], { base: changeOf('base'), cart: changeOf('cart') });
    github.as('writer').review(1, 'APPROVED');
    codeQl(github, 'pending');
    expect(await run({ token: 'app' })).toMatchObject({ merged: [{ number: 1 }], restacked: [], rechecks: 7 });
    codeQl(github, 'success');
    expect((await run({ token: 'app' })).restacked).toEqual([2]);
  });

  test('a real conflict is not looked at again, whatever is running', async () => {
    const { github, stack, run } = await scene({ files, mergeMethods: ['squash'] });
    stack(['base', 'cart']);
    github.commit('main', { 'cart.js': 'other\n' });
    codeQl(github, 'pending');
    expect(await run()).toMatchObject({ merged: [{ number: 1 }], rechecks: 0 });
  });

  test.each([
    ['CodeQL ends', (github) => codeQl(github, 'pending'), (github) => codeQl(github, 'success')],
    ['the last thread is resolved', thread, (github) => github.resolveThreads(1)],
  ])('a run that may wait merges when %s', async (_, arrange, clear) => {
    const { github, phase, run } = await scene({ files });
    phase('cart');
    arrange(github);
    expect((await run({ waitSeconds: 30 })).merged).toEqual([]);
    const later = github.requests.length + 4;
    github.before(({ number }) => number === later && clear(github));
    expect(await run({ waitSeconds: 30 })).toMatchObject({ merged: [{ number: 1 }], rechecks: 0 });
  });
});
