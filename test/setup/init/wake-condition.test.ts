// The written `if:`, in GitHub's own evaluator, on the payloads that the stand-in sends.
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { renderWorkflow } from '../../../companion/src/setup/init/workflow.ts';
import { postPhaseStatus } from '../../../companion/src/stack/publish.ts';
import { scene } from '../../action/scene.ts';
import { holds } from '../../rig/github/actions/expressions.ts';

const { on, jobs } = parse(
  renderWorkflow({ action: 'acme/yah@v1', wakeOn: ['CI'], app: 'Iv23', appName: 'deploy-app' }),
);
const starts = (event) => holds(jobs.rails.if, { github: { event, repository: 'acme/shop' } });
const [PHASE, PLAIN] = [1, 2];
const postingPhaseStatus =
  (proof, judged) =>
  ({ github, client }) =>
    postPhaseStatus(client('owner'), github.tip('cart'), proof, judged ? github.tip('main') : undefined);

test.each([
  ['a phase opens', 1, ({ github }) => github.open({ head: 'spare', body: github.pull(PHASE).body })],
  ['a phase is pushed to', 1, ({ github }) => github.commit('cart', { more: '' })],
  ['a phase is approved', 1, ({ github }) => github.as('writer').review(PHASE, 'APPROVED')],
  ['a phase gets a /yah comment', 1, ({ github }) => github.comment(PHASE, '/yah add a test')],
  ['yah replies to one', 1, ({ github }) => github.comment(PHASE, '<!-- yah:reply {} -->\nDone.')],
  ['a person edits a phase', 1, ({ github }) => github.edit(PHASE, { title: 'New' })],
  ["a phase's CI ends", 1, ({ github }) => github.check('cart', 'test', 'failure', { newRun: true })],
  ["a phase's outside CI ends", 1, ({ github }) => github.check('cart', 'build', 'success', { app: 'outside' })],
  ['a phase gets an outside status', 1, ({ github }) => github.status('cart', 'ci/outside', 'success')],
  ['a phase is proven, and no judge follows', 1, postingPhaseStatus('test', false)],
  ['a verdict comes', 1, ({ judge }) => judge('cart', 'failure')],
  ['a pull request opens on another', 1, ({ github }) => github.open({ head: 'spare', base: 'typo' })],
  ['an unrelated pull request merges, which may be a parent', 1, ({ github }) => github.merge(PLAIN)],
  [
    "yah's label comes and goes, with an approval between",
    3,
    ({ github }) => {
      github.label(PLAIN, 'yah:auto-merge');
      github.as('writer').review(PLAIN, 'APPROVED');
      github.unlabel(PLAIN, 'yah:auto-merge');
    },
  ],
  [
    'a base moves away and back',
    2,
    ({ github }) => {
      for (const base of ['cart', 'main']) github.edit(PLAIN, { base });
    },
  ],
  ['another bot merges a phase', 1, ({ github }) => github.as('dependabot').merge(PHASE)],
  ['the App closes a phase without merging it', 1, ({ github }) => github.as('deploy-app').closePull(PHASE)],
  [
    'the merge queue lands a phase that the App put there',
    1,
    async ({ github, run }) => {
      github.ruleset('main', { queue: true });
      expect((await run({ token: 'app' })).enqueued).toEqual([PHASE]);
      github.runQueue();
    },
  ],
  ['the daily run is due', 1, ({ github }) => github.schedule()],

  ['a phase gets any other comment', 0, ({ github }) => github.comment(PHASE, 'Nice')],
  ['an unrelated pull request gets a /yah comment', 0, ({ github }) => github.comment(PLAIN, '/yah add a test')],
  ['a status is pending', 0, ({ github }) => github.status('cart', 'ci/outside', 'pending')],
  ['a phase is proven by many checks, and a judge follows', 0, postingPhaseStatus('test, '.repeat(40), true)],
  ['a hosted build writes its account', 0, ({ github }) => github.status('cart', 'yah/build/1/cart', 'success')],
  ['a local run does', 0, ({ github }) => github.status('cart', 'yah/local-run/7/a-b', 'success')],
  ['the trunk gets a status', 0, ({ github }) => github.status('main', 'deploy', 'success')],
  ["the trunk's CI ends", 0, ({ github }) => github.check('main', 'test')],
  ["the trunk's outside CI ends", 0, ({ github }) => github.check('main', 'build', 'success', { app: 'outside' })],
  ['CI ends on a branch with no pull request', 0, ({ github }) => github.check('spare', 'test')],
  ['a phase gets another label', 0, ({ github }) => github.label(PHASE, 'docs')],
  ['the App merges a phase', 0, ({ github }) => github.as('deploy-app').merge(PHASE)],
  ["the App draws a phase's map", 0, ({ github }) => github.as('deploy-app').edit(PHASE, { body: '<!-- yah:map -->' })],
  [
    'a fork opens with a record',
    0,
    ({ github }) => github.as('stranger').open({ head: 'x', fork: true, body: github.pull(PHASE).body }),
  ],
  ['an unrelated pull request opens', 0, ({ github }) => github.open({ head: 'spare' })],
  ['an unrelated pull request is pushed to', 0, ({ github }) => github.commit('typo', { more: '' })],
  ['an unrelated pull request is approved', 0, ({ github }) => github.as('writer').review(PLAIN, 'APPROVED')],
])('when %s, %i jobs start', async (_, expected, act) => {
  const world = await scene();
  const { github } = world;
  world.phase('cart');
  world.plain('typo');
  github.commit('spare', { spare: '' });
  const from = github.events.length;
  await act(world);
  await github.settled();
  const heard = github.events
    .slice(from)
    .filter(({ name, action }) => name in on && (on[name]?.types?.includes(action) ?? true));
  expect(heard).not.toEqual([]);
  expect(heard.filter(({ payload }) => starts(payload))).toHaveLength(expected);
});

test('an event whose payload says nothing starts the job', () => {
  expect([starts({}), starts({ workflow_run: { event: 'push' } }), starts({ pull_request: {} })]).toEqual([
    true,
    true,
    true,
  ]);
});
