import { describe, expect, test } from 'vitest';
import { withProse } from '../../companion/src/stack/prose.ts';
import { asks, lines, numbersOf, scene, workflow } from './scene.ts';

const SAME_LINE = Object.fromEntries(
  ['cart', 'pay', 'mail'].map((name) => [name, { change: { 'shop.js': lines({ 2: name }), [`${name}.js`]: '' } }]),
);
const squashing = (options = {}) =>
  scene({ mergeMethods: ['squash'], ...options, files: { 'shop.js': lines(), ...options.files } });
const fetches = (commands) => commands.filter(([name]) => name === 'fetch');

describe('after a squash', () => {
  test('a child whose plain merge is right lands as it is, on its checks and its verdict', async () => {
    const { github, stack, judge, run } = await squashing({ policy: { judge: 'required' } });
    stack(['cart', 'pay']);
    judge('cart');
    judge('pay', 'success', 'cart');
    const head = github.tip('pay');
    expect(await run()).toMatchObject({ restacked: [], merged: [{ number: 1 }, { number: 2, sha: head }] });
  });

  test('judged phases that edit one line land in one run, with signed commits and no force push', async () => {
    const { github, stack, judge, run } = await squashing({ policy: { judge: 'required' } });
    github.ruleset('main', { signed: true });
    stack(['cart', 'pay', 'mail'], SAME_LINE);
    for (const { head, base } of github.pulls) judge(head, 'success', base);
    const tops = github.pulls.map(({ headOid }) => headOid);
    github.commit('main', { 'shop.js': lines({ 15: 'other' }) });

    expect(await run()).toMatchObject({ restacked: [2, 3], problems: [], held: [], unsettled: false });
    expect(github.file('main', 'shop.js')).toBe(lines({ 2: 'mail', 15: 'other' }));
    expect(github.pulls.map(({ headOid }, at) => github.contains(headOid, tops[at]))).toEqual([true, true, true]);
    expect(github.requests.filter(({ path }) => path.includes('/statuses'))).toEqual([]);
  });

  test.each(['squash', 'rebase'])('a file that the child deleted stays deleted after a %s', async (method) => {
    const { github, stack, run } = await scene({ mergeMethods: [method] });
    stack(['cart', 'pay'], { pay: { change: { 'cart.js': null, 'pay.js': 'pay\n' } } });
    github.commit('main', { 'later.js': 'later\n' });
    expect(await run()).toMatchObject({ restacked: [2], held: [] });
    expect(['cart.js', 'pay.js'].map((path) => github.file('main', path))).toEqual([undefined, 'pay\n']);
  });

  test('a real conflict is held with its files, is not fetched again, and lands once it is resolved', async () => {
    const { github, stack, finish, run, requestsOf, gitCommands, statusComments } = await squashing();
    stack(['cart', 'pay'], SAME_LINE);
    github.merge(1, 'squash');
    github.commit('main', { 'shop.js': lines({ 2: 'theirs' }) });
    const reason = 'It conflicts with the trunk in `shop.js`.';
    expect(await run()).toMatchObject({ restacked: [], held: [{ reason, needsRestack: true }] });
    expect(statusComments(2)[0]).toContain('`shop.js`');

    gitCommands.length = 0;
    expect([(await requestsOf(run)).length, gitCommands]).toEqual([2, []]);
    github.mergeInto('pay', 'main', { 'shop.js': lines({ 2: 'both' }), 'cart.js': '' });
    finish('pay');
    expect(numbersOf((await run()).merged)).toEqual([2]);
    expect(github.file('main', 'shop.js')).toBe(lines({ 2: 'both' }));
  });

  test('it is restacked before its review, and costs two requests and no fetch while it waits', async () => {
    const { github, stack, run, requestsOf, gitCommands } = await squashing();
    github.protect('main', { approvals: 1 });
    stack(['cart', 'pay'], SAME_LINE);
    github.as('writer').review(1, 'APPROVED');
    expect(await run()).toMatchObject({ restacked: [2], held: [{ number: 2, gate: 'reviews' }] });
    gitCommands.length = 0;
    expect([(await requestsOf(run)).length, gitCommands]).toEqual([2, []]);
    github.as('writer').review(2, 'APPROVED');
    expect(numbersOf((await run()).merged)).toEqual([2]);
    expect(fetches(gitCommands)).toHaveLength(1);
  });

  test("the commit has the pull request's own title and description", async () => {
    const { github, stack, run } = await squashing();
    stack(['cart', 'pay'], { pay: { title: 'Take payments', text: 'By card.\r\n\r\nCloses #9', draft: true } });
    await run();
    github.ready(2);
    await run();
    expect(github.history('main')[0].message).toBe('Take payments (#2)\n\nBy card.\n\nCloses #9');
  });

  test('the commit has none of the escapes that yah wrote into the description', async () => {
    const { github, phase, run } = await squashing();
    const summary = 'Adds __init__.py, where a < b.';
    phase('cart', { title: 'Read *args', text: withProse('', { summary }, true) });
    await run();
    expect(github.history('main')[0].message).toBe(`Read *args (#1)\n\n${summary}`);
  });

  test("a sensitive file of the parent's, which a person merged, does not hold the child", async () => {
    const { github, stack, run } = await squashing({ policy: { sensitive: ['cart.js'] } });
    stack(['cart', 'pay']);
    github.merge(1, 'squash');
    expect(await run()).toMatchObject({ restacked: [2], merged: [{ number: 2 }] });
  });
});

describe('what holds for the new head', () => {
  async function fixedBelow(on) {
    const given = await scene({ files: workflow('CI', on) });
    given.stack(['cart', 'pay']);
    given.github.commit('cart', { 'fix.js': 'fix\n' });
    given.finish('cart');
    given.judge('cart');
    given.judge('pay', 'success', 'cart');
    return given;
  }

  test('after a fix to the parent, its proof and verdict do, and its checks do not', async () => {
    const { github, run } = await fixedBelow('pull_request');
    const report = await run({ token: 'app' });
    expect(report).toMatchObject({ merged: [{ number: 1 }], restacked: [2] });
    expect(report.held[0].gates.filter(({ kind }) => kind !== 'pass').map(({ name }) => name)).toEqual(['checks']);
    github.check('pay', 'test', 'failure');
    expect((await run({ token: 'app' })).merged).toEqual([]);
    github.check('pay', 'test');
    expect(numbersOf((await run({ token: 'app' })).merged)).toEqual([2]);
  });

  test('with GITHUB_TOKEN, a person is asked to approve the run', async () => {
    const { github, run } = await fixedBelow('pull_request');
    await run();
    github.suite('pay', { event: 'pull_request', conclusion: 'action_required' });
    expect(await run()).toMatchObject({ restacked: [], held: [{ clears: expect.stringContaining('Approve it') }] });
  });

  test('GITHUB_TOKEN makes no restack whose CI nobody could start', async () => {
    const { run } = await fixedBelow('push');
    expect(await run()).toMatchObject({ restacked: [], held: [{ gate: 'stack', clears: 'Run `yah restack`.' }] });
  });

  test('a failure or a block on the old head holds too', async () => {
    const { github, stack, judge, run } = await squashing();
    stack(['cart', 'pay'], SAME_LINE);
    const old = github.tip('pay');
    github.check(old, 'test', 'failure');
    expect(await run()).toMatchObject({ restacked: [2], held: [{ gate: 'checks', kind: 'refuse' }] });
    github.check(old, 'test');
    judge(old, 'failure');
    expect(await run()).toMatchObject({ merged: [], held: [{ gate: 'judge', kind: 'refuse' }] });
  });

  test('nothing does for a commit that only says that it is a restack', async () => {
    const { github, phase, run } = await scene();
    phase('cart');
    github.commit('cart', { 'more.js': '' }, { message: `Merge main\n\nRestacked-From: ${github.tip('cart')}` });
    expect(await run()).toMatchObject({ merged: [], held: [{ gate: 'phase' }] });
  });

  test('a note in the status comment allows no merge', async () => {
    const { github, stack, run } = await scene();
    stack(['cart', 'pay']);
    github.closePull(1);
    github.edit(2, { base: 'main' });
    await run();
    const [comment] = github.pull(2).comments;
    const forged = comment.body.replace(/"objection":\{.*?\},/, '');
    expect(forged).not.toBe(comment.body);
    github.editComment(comment, forged);
    expect((await run()).merged).toEqual([]);
  });

  test("GitHub's required checks run again, and yah's own required statuses are posted on it", async () => {
    const { github, stack, judge, run } = await squashing();
    github.protect('main', { checks: ['test', 'yah/phase', 'yah/judge'] });
    stack(['cart', 'pay'], SAME_LINE);
    for (const { head, base } of github.pulls) judge(head, 'success', base);
    expect(await run({ token: 'app' })).toMatchObject({ restacked: [2], held: [{ gate: 'checks' }] });
    github.check('pay', 'test');
    expect(await run({ token: 'app' })).toMatchObject({ merged: [{ number: 2 }], problems: [] });
  });

  test('strict checks get their update once nothing else holds it', async () => {
    const { github, phase, run } = await scene();
    github.protect('main', { checks: ['test'], strict: true, approvals: 1 });
    phase('cart');
    github.commit('main', { 'other.js': '' });
    expect((await run()).restacked).toEqual([]);
    github.as('writer').review(1, 'APPROVED');
    expect(await run()).toMatchObject({ restacked: [1], merged: [] });
    github.check('cart', 'test');
    expect(numbersOf((await run()).merged)).toEqual([1]);
  });
});

describe('when a restack cannot be made', () => {
  async function due(options?) {
    const given = await squashing(options);
    given.stack(['cart', 'pay'], SAME_LINE);
    given.github.merge(1, 'squash');
    return given;
  }

  test.each([
    ['a phase that is not finished', ({ github }) => github.check(github.commit('pay'), 'test')],
    ['a judge at work', ({ github }) => github.status('pay', 'yah/judge', 'pending')],
    ['a dry run', () => {}, { dryRun: true }],
    ["a person's token", () => {}, { token: 'owner', user: { autoMerge: true } }],
  ])('the branch is left alone for %s', async (_, arrange, options = {}) => {
    const given = await due();
    arrange(given);
    const head = given.github.tip('pay');
    await given.run(options);
    expect(given.github.tip('pay')).toBe(head);
  });

  test('a hold puts off a restack, unless a conflict would keep its removal from raising an event', async () => {
    const { github, phase, run } = await due();
    phase('mail', { base: 'cart', change: { 'cart.js': null } });
    for (const number of [2, 3]) github.label(number, 'yah:hold');
    expect(await run()).toMatchObject({ restacked: [2], merged: [] });
  });

  test('a push in the instant before is not overwritten', async () => {
    const { github, run, justBefore } = await due();
    justBefore('updateRefs', () => github.commit('pay', { 'late.js': 'late\n' }));
    expect(await run()).toMatchObject({ restacked: [], merged: [], problems: [] });
    expect(github.file('pay', 'late.js')).toBe('late\n');
  });

  test("GitHub's refusal is shown, and not tried again", async () => {
    const { github, run, requestsOf } = await due();
    const when = ({ variables }) => variables?.m0?.refUpdates?.[0].name === 'refs/heads/pay';
    github.fail({ when, times: 9, with: 403, message: 'refusing to allow a GitHub App to update workflow' });
    expect((await run()).held).toMatchObject([{ reason: expect.stringContaining('refusing to allow') }]);
    expect((await requestsOf(run)).filter(asks('updateRefs'))).toEqual([]);
  });

  test('what the API will not take is pushed', async () => {
    const { github, run } = await due();
    github.fail({ when: ({ path }) => path.includes('/git/'), times: 9, with: 422 });
    expect(await run()).toMatchObject({ restacked: [2], merged: [{ number: 2 }] });
  });

  test('without git it is held, and a stack of merge commits still lands', async () => {
    const squashed = await due();
    expect(await squashed.run({ objects: undefined })).toMatchObject({ held: [{ gate: 'stack', kind: 'unknown' }] });

    const { github, stack, run } = await scene();
    stack(['cart', 'pay', 'mail']);
    github.commit('main', { 'other.js': '' });
    expect(numbersOf((await run({ objects: undefined })).merged)).toEqual([1, 2, 3]);
  });

  test('a rebase that would replay a dropped commit is left to a person', async () => {
    const { github, stack, run } = await scene({ mergeMethods: ['rebase'] });
    stack(['cart', 'pay'], { cart: { change: { 'cart.js': '', 'secret.js': '' } } });
    github.commit('cart', { 'cart.js': '' }, { from: 'main' });
    github.merge(1, 'rebase');
    expect(await run()).toMatchObject({ restacked: [], held: [{ reason: expect.stringContaining('would replay') }] });
  });
});

describe('`native_stacks: true`', () => {
  const policy = { native_stacks: true };

  test('makes one stack of the phases, which lands although GitHub rebases it', async () => {
    const { github, stack, judge, run } = await squashing({ policy });
    stack(['cart', 'pay', 'mail'], { ...SAME_LINE, cart: { ...SAME_LINE.cart, draft: true } });
    for (const { head, base } of github.pulls) judge(head, 'success', base);
    expect(await run()).toMatchObject({ linked: [2, 3], problems: [] });
    expect(numbersOf(github.pull(1).stack.pulls)).toEqual([1, 2, 3]);
    github.ready(1);
    expect(numbersOf((await run()).merged)).toEqual([1, 2, 3]);
    expect(github.file('main', 'shop.js')).toBe(lines({ 2: 'mail' }));
  });

  test('is only a note where the repository does not have them', async () => {
    const { stack, run } = await scene({ policy, nativeStacks: false });
    stack(['cart', 'pay'], { cart: { draft: true } });
    expect(await run()).toMatchObject({
      problems: [],
      unsettled: false,
      notes: [expect.stringContaining('native_stacks')],
    });
  });
});
