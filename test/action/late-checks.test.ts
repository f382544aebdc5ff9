// Outside CI that has not started is invisible, so yah expects what it has seen before, for a while.
import { expect, test } from 'vitest';
import { numbersOf, RAILS_RUN, scene } from './scene.ts';

const WAITING = {
  merged: [],
  held: [{ gate: 'checks', kind: 'wait', reason: expect.stringMatching(/^`build` .* has not started/) }],
  rechecks: 8,
};
const asStatus = (github, branch, result = 'success') => github.status(branch, 'build', result);
const asApp = (github, branch, result = 'success') => github.check(branch, 'build', result, { app: 'circle' });

/** With a clock that stands still until the test moves it. `report` is outside CI on a pull request that a person merged. */
async function timed(report?, options = {}) {
  let now = Date.UTC(2026, 0, 1);
  const given = await scene({ now: () => now, ...options });
  if (report) {
    const number = given.plain('earlier');
    report(given.github, 'earlier');
    given.github.merge(number, options.mergeMethods?.[0]);
  }
  const pass = (minutes) => {
    now += minutes * 60_000;
  };
  return { ...given, pass, merges: async (settings?) => numbersOf((await given.run(settings)).merged) };
}

test.each([
  ['a status', asStatus, {}],
  ["an app's check", asApp, {}],
  ["a private app's check", asApp, { privateApps: ['circle'] }],
])('%s that a merged pull request had is waited for, and then decides', async (_, report, options) => {
  const { github, phase, run, merges, requestsOf } = await timed(report, options);
  phase('cart');
  github.suite('cart', { app: 'circle' });
  expect(await run()).toMatchObject(WAITING);
  expect(await requestsOf(run)).toHaveLength(2);
  report(github, 'cart', 'failure');
  expect((await run()).held).toMatchObject([{ gate: 'checks', kind: 'refuse' }]);
  report(github, 'cart');
  expect(await merges()).toEqual([2]);
});

test('a fix waits for the status that failed before it, though nothing has ever merged', async () => {
  const { github, phase, finish, run } = await timed();
  phase('cart');
  asStatus(github, 'cart', 'failure');
  github.commit('cart', { 'fix.js': '' });
  finish('cart');
  expect(await run()).toMatchObject(WAITING);
});

test('a child waits for what its parent had, in the very run that merges the parent', async () => {
  const { github, stack, run, pass } = await timed();
  stack(['cart', 'pay']);
  asStatus(github, 'cart');
  // The change of base may be what starts it.
  pass(60);
  expect(await run()).toMatchObject({ ...WAITING, merged: [{ number: 1 }] });
});

test("one that never starts is given ten minutes from the end of the last check, not counting yah's own", async () => {
  const { github, phase, run, merges, pass } = await timed(asStatus);
  phase('cart');
  github.check('cart', 'slow', 'pending');
  pass(30);
  github.check('cart', 'slow');
  pass(9);
  github.check('cart', 'rails', 'success', RAILS_RUN);
  github.status('cart', 'yah/phase', 'success');
  expect(await run()).toMatchObject(WAITING);
  pass(1);
  expect(await merges()).toEqual([2]);
});

test('a run that may wait sees the time run out', async () => {
  const { github, phase, merges, pass } = await timed(asStatus);
  phase('cart');
  github.before(() => pass(2));
  expect(await merges({ waitSeconds: 900 })).toEqual([2]);
});

test('a status that is posted again and again does not put the end off for good', async () => {
  const { github, phase, merges, pass } = await timed(asStatus);
  phase('cart');
  pass(7 * 60);
  github.status('cart', 'deploy-window', 'success');
  expect(await merges()).toEqual([2]);
});

test.each([
  ['passed', 'success', [1, 2]],
  ['failed', 'failure', [1]],
])('after a restack, one that %s on the same content before it', async (_, result, merged) => {
  const { github, stack, merges } = await timed(undefined, { mergeMethods: ['squash'] });
  stack(['cart', 'pay'], { pay: { change: { 'cart.js': 'other\n' } } });
  asStatus(github, 'cart');
  asStatus(github, 'pay', result);
  github.label(2, 'yah:hold');
  const before = github.tip('pay');
  const first = await merges();
  expect(github.tip('pay')).not.toBe(before);
  github.check('pay', 'test');
  github.unlabel(2, 'yah:hold');
  expect([...first, ...(await merges())]).toEqual(merged);
});

test.each([
  ['an app that has only ever left its suites queued', (github, branch) => github.suite(branch, { app: 'idle' })],
  ['an app that was not told of this commit', asApp],
  ['a job of a workflow', (github, branch) => github.check(branch, 'docs', 'success', { workflow: 'Docs' })],
  ["yah's own status", (github, branch) => github.status(branch, 'yah/judge', 'success')],
  ['a status that only the trunk gets', (github) => github.status('main', 'deploy', 'success')],
  [
    'a pull request into another branch',
    (github) => {
      for (const branch of ['release', 'hotfix']) github.commit(branch, { [branch]: '' });
      asStatus(github, 'hotfix');
      github.merge(github.open({ head: 'hotfix', base: 'release' }));
    },
  ],
  [
    "a bot's status on its own pull request",
    (github) => {
      github.commit('bump', { 'lock.json': '' });
      github.as('deploy-app').status('bump', 'stability-days', 'success');
      github.merge(github.as('deploy-app').open({ head: 'bump' }));
    },
  ],
])('nothing waits because of %s', async (_, arrange) => {
  const { github, phase, merges } = await timed(arrange);
  const number = phase('cart');
  github.suite('cart', { app: 'idle' });
  expect(await merges()).toEqual([number]);
});
