import { expect, test } from 'vitest';
import { emptyState } from '../../../companion/src/plan/state.ts';
import { chooseStep } from '../../../companion/src/session/auto/step.ts';

const phaseWith = (fields = {}) => ({ label: 'P1', title: 'Cart', status: 'doing', doneWhen: 'it adds up', ...fields });
const plan = (...phases) => ({
  state: { kind: 'open' },
  stack: phases,
  phase: phases.find(({ status }) => status !== 'closed'),
});
const pull = (fields = {}) => ({ number: 7, head: 'cart', state: 'open', checks: 'pass', failed: [], ...fields });
const done = (fields) => ({ ...plan(phaseWith({ status: 'closed', pull: pull(fields) })), state: { kind: 'done' } });
const ended = (exit, options = { mode: 'auto' }) => ({ run: { state: 'ended', target: 'P1', exit, options } });
const next = (text, laterCommits = 0) => ({ next: { text, laterCommits } });
const open = plan(phaseWith());
const laterIsVague = plan(phaseWith(), phaseWith({ label: 'P2', status: 'open', doneWhen: 'TBD' }));
const running = { run: { state: 'running', target: 'P1', activity: 'building' } };
const dirty = { uncommitted: ['cart.js'] };
const followUps = (fields) => ({
  state: { aim: 'none', followUps: [{ title: 'Refunds', status: 'open', ...fields }] },
});

// What is chosen with no words, with "here", with a task, and at a hand-over.
test.each([
  ['an open phase', open, 'run start task run'],
  ['a live run', { ...open, ...running }, 'watch watch watch watch'],
  ['a doubt', { state: { doubts: [{ blocksRun: true }] } }, 'repair repair repair repair'],
  ['a warning', { ...open, state: { doubts: [{ blocksRun: false }] } }, 'run start task run'],
  ['a question', { ...open, ...next('NEEDS-HUMAN: Which?'), ...ended(2) }, 'answer answer task answer'],
  ["the user's own phase", plan(phaseWith({ waitsOnYou: true })), 'yours yours task yours'],
  ['a stalled run', { ...open, ...ended(3) }, 'stopped start task run'],
  ['a run that died', { ...open, ...dirty, run: { state: 'died' } }, 'stopped start task run'],
  ['a paused run', { ...open, ...ended(0, { mode: 'supervised' }) }, 'stopped start task run'],
  ['a run that reached --until', { ...open, ...ended(0, { until: 'P1' }) }, 'stopped start task run'],
  ['a run that finished another plan', { ...open, ...ended(0) }, 'run start task run'],
  ['a vague phase', plan(phaseWith({ doneWhen: undefined })), 'settle settle task settle'],
  ['a vague phase further on', laterIsVague, 'settle start task settle'],
  [
    'a vague phase that is closed',
    plan(phaseWith({ status: 'closed', doneWhen: '' }), phaseWith()),
    'run start task run',
  ],
  ["uncommitted work on the phase's branch", { ...open, ...dirty }, 'wrap start task run'],
  ['the same on another branch', { ...open, ...dirty, branch: 'mine' }, 'run start task run'],
  ['a stale NEXT', { ...open, ...next('Go on', 2) }, 'wrap start task run'],
  ['failing checks', done({ checks: 'fail' }), 'fix-pull fix-pull task rest'],
  ['a change request', done({ review: 'changes-requested' }), 'fix-pull fix-pull task rest'],
  ['a conflict', done({ conflicts: true }), 'fix-pull fix-pull task rest'],
  ['a green pull request', done(), 'merge merge task rest'],
  ["a finished plan's NEXT", { ...done({ state: 'merged' }), ...next('Merge it') }, 'aim aim task rest'],
  [
    "this branch's failing pull request",
    { branch: 'cart', github: { pulls: [pull({ checks: 'fail' })] } },
    'fix-pull fix-pull task rest',
  ],
  ["another branch's", { branch: 'main', github: { pulls: [pull({ checks: 'fail' })] } }, 'aim aim task rest'],
  ['a NEXT with no plan', next('Rename it'), 'continue continue task rest'],
  ['a NEXT of none', next('None.'), 'aim aim task rest'],
  [
    'a run that stopped over a closed phase',
    { ...done({ checks: 'fail' }), ...ended(2) },
    'stopped fix-pull task rest',
  ],
  ['work in progress with no plan', { state: { doing: [{ title: 'Flaky test' }] } }, 'continue continue task rest'],
  ['nothing, and no aim', {}, 'aim aim task rest'],
  ['a follow-up', followUps(), 'pick pick task rest'],
  ["a follow-up that is the user's", followUps({ waitsOnYou: true }), 'ask ask task rest'],
  ['nothing, and the aim declined', { state: { aim: 'none' } }, 'ask ask task rest'],
])('%s', (_, given, steps) => {
  const situation = { stack: [], uncommitted: [], ...given, state: { ...emptyState('STATE.md'), ...given.state } };
  const chosen = ['none', 'here', 'task', 'hand-over'].map((wish) => chooseStep({ ...situation, wish }).name);
  expect(chosen.join(' ')).toBe(steps);
});

test.each([
  ['change of mind: no emails', open, 'revise'],
  ['drop p1', { ...open, ...running }, 'revise'],
  ['add a phase for refunds', done(), 'revise'],
  ['fix the P7 printer driver', open, 'task'],
  ['drop P1', done({ state: 'merged' }), 'task'],
])('"%s" is a change of mind only while it can be about the plan', (typed, facts, name) => {
  const state = { ...emptyState('STATE.md'), ...facts.state };
  expect(chooseStep({ ...facts, state, uncommitted: [], wish: 'task', typed }).name).toBe(name);
});
