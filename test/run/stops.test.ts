// Why a run ends, and with which exit code, as tables. exit-codes.test.ts has each code end to end.
import { describe, expect, test } from 'vitest';
import { GitHubError } from '../../action/src/github/errors.ts';
import { PolicyError } from '../../action/src/rails/policy.ts';
import { parseConfig } from '../../companion/src/base/config/config.ts';
import { EXIT, Refusal } from '../../companion/src/base/errors.ts';
import { withinAllowance } from '../../companion/src/run/decide/allowance.ts';
import { conclude, isMergeComing } from '../../companion/src/run/decide/conclusion.ts';
import { describeStep } from '../../companion/src/run/decide/next-step.ts';
import { fold, initialState, phaseState } from '../../companion/src/run/decide/state.ts';
import { canWait } from '../../companion/src/run/decide/watching.ts';
import { stateAfter } from '../../companion/src/run/hosted/ledger.ts';
import { nextLine, stopFor } from '../../companion/src/run/stop.ts';

const { config } = parseConfig({});
const NO_MERGES = { isOn: false, before: [], byDriver: [], held: [], problems: [] };

describe('with nothing left to do', () => {
  const pull = { number: 1, url: '#1', state: 'open', labels: [], reviews: [], restackedFrom: [], head: { sha: 'a' } };
  const merged = { pull: { ...pull, state: 'merged' }, landed: true };
  const provedAs = (outcome: string) => ({
    proved: { record: { commit: 'a', outcome }, reasons: ['It skips a test.'] },
  });
  const [verified, doubted, unchecked] = [
    provedAs('proven'),
    provedAs('needs-look'),
    { progress: provedAs('unverified') },
  ];

  function conclusion({
    target = 'P1',
    later = 'closed',
    progress = verified,
    rules = {},
    merges = {},
    kind,
    ...more
  }) {
    const view = {
      phase: { label: 'P1', branch: 'cart', status: 'closed', kind },
      base: 'main',
      head: 'a',
      pull,
      ...more,
    };
    const phases = [{ view, progress, step: { do: 'nothing' }, memory: {}, rules: { inPlan: true, ...rules } }];
    const survey = { views: [view, { phase: { label: 'P2', status: later }, landed: later === 'closed' }], phases };
    return conclude({ target }, survey, { ...NO_MERGES, ...merges });
  }

  test.each([
    [{}, 'Review from the bottom, starting with #1. Once the stack has merged, run `yah sync`.'],
    [{ later: 'open' }, 'Build the rest, from P2: `yah run --plan`.'],
    [{ progress: doubted }, 'Look at #1. To accept it, run `yah pr --ready`'],
    [merged, 'Run `yah sync` to catch your checkout up: all of it has landed.'],
    [{ ...merged, later: 'open' }, 'Build the rest, from P2: `yah run --plan`.'],
    [{ ...merged, stranded: 'abc1234' }, 'open its pull request with `yah pr`.'],
    [{ merges: { problems: ['The merge was refused.'] } }, 'Put that right, then go on with `yah run --continue`.'],
  ])('%j goes on with: %s', (situation, words) => {
    expect(nextLine(conclusion(situation))).toContain(words);
  });

  test.each([
    [{}, '0 P1: #1 is ready. It is proven. The merge is yours.'],
    [
      { merges: { isOn: true, held: [{ number: 1, reason: 'It is a draft.' }] } },
      '0 P1: #1 is built, and has not merged yet. It is proven. It is a draft.',
    ],
    [{ pull: { ...pull, reviews: [{ state: 'changes-requested' }] } }, /#1 is built\..* has asked for changes/],
    [{ progress: doubted }, '2 P1 needs a look\nP1: #1 needs a look. It skips a test.'],
    [{ progress: doubted, pull: { ...pull, labels: ['yah:auto-merge'] } }, /^0 .*A person has accepted it/],
    [{ progress: doubted, pull: { ...pull, phase: { state: 'success' } } }, /^0 .*A person has accepted it/],
    [unchecked, /^0 .*It is unverified/],
    [{ pull: undefined, kind: 'spike' }, '0 P1: cart on main, in this repository. It is proven.'],
    [{ pull: undefined, rules: { hasOrigin: true } }, '0 P1: cart on main, pushed. It is proven.'],
    [{ pull: undefined, landed: true }, '0 P1: closed, with nothing left to land'],
    [{ pull: undefined, landed: true, kind: 'spike' }, '0 P1: decided; its note is on cart'],
    [merged, '6 P1: #1 was merged'],
    [{ ...merged, merges: { byDriver: [1] } }, '8 P1: #1 was merged by yah'],
    [{ ...merged, target: null, merges: { byDriver: [1] } }, '0 plan done\nP1: #1 was merged'],
    [{ ...merged, target: null }, '0 plan done\nP1: #1 was merged'],
    [{ target: null, later: 'open' }, /^0 done as far as asked; still open: P2\n/],
    [{ ...merged, stranded: 'abc1234' }, /^2 PR #1 merged without the last commits/],
    [{ ...merged, stranded: 'abc1234', later: 'open' }, '6 P1: #1 was merged'],
    [{ merges: { problems: ['The merge was refused.'] } }, '2 The merge was refused.'],
  ])('%j ends with %s', (situation, expected) => {
    const { exit, reason } = conclusion(situation);
    expect(`${exit} ${reason}`).toEqual(typeof expected === 'string' ? expected : expect.stringMatching(expected));
  });

  test.each([
    ['is proven', verified, true],
    ['needs a look', doubted, false],
    ['has no check', unchecked.progress, false],
  ])('with auto-merge on and yah/phase missing, a phase that %s is waited for: %s', (_, progress, isComing) => {
    const phases = [{ view: { phase: { label: 'P1' }, head: 'a', pull }, progress, rules: { inPlan: true } }];
    const merges = { ...NO_MERGES, isOn: true, held: [{ number: 1, gates: [{ kind: 'wait' }] }] };
    const run = { config, options: {}, scope: {} };
    expect(isMergeComing(run, { phases, usage: { elapsedMs: 0 } }, merges, { report: {}, waitedMs: 0 })).toBe(isComing);
  });
});

test.each(Object.entries(EXIT))('a run that ends as %s names one command that goes on', (_, exit) => {
  expect(nextLine({ exit, reason: '' }).match(/`[^`]+`/g)).toEqual([
    exit === 0 ? '`yah where`' : '`yah run --continue`',
  ]);
});

test.each([
  [new Refusal('capped', 4), 4],
  [new Refusal('a file is in the way'), 2],
  [new GitHubError('forbidden', 'no access'), 2],
  [new PolicyError(1, 'unknown key'), 2],
  [Object.assign(new Error('unforeseen'), { exitCode: 7 }), 1],
])('%s stops a run with %i', (error, exit) => {
  expect(stopFor(error)).toMatchObject({ exit, reason: error.message });
});

test.each([
  [{ do: 'slice', kind: 'build' }, 'a build slice'],
  [{ do: 'ask', question: 'Which?' }, 'look for an answer to: Which?'],
  [{ do: 'wait', for: 'ci' }, 'wait for ci'],
  [{ do: 'stop', stop: { exit: 6, reason: 'Closed.' } }, 'stop with exit 6: Closed.'],
  [{ do: 'nothing', state: 'landed' }, 'nothing, it has landed'],
  [{ do: 'nothing', state: 'ready' }, 'nothing, it is ready'],
])('a dry run tells %j', (step, words) => {
  expect(describeStep(step)).toBe(words);
});

test.each([
  [{ exit: 2, hasMerged: true }, 'stuck'],
  [{ exit: 3, asks: true }, 'stuck'],
  [{ exit: 2, spent: { usd: 5, hours: 0 } }, 'cut'],
])('a runner that ends with %j is %s', (ending, state) => {
  expect(stateAfter({ spent: { usd: 0, hours: 0 }, share: { usd: 5, hours: 1 }, ...ending })).toBe(state);
});

test.each([
  [{ exit: 0, survey: {} }, true],
  [{ exit: 2, survey: {}, canWait: true }, true],
  [{ exit: 2, survey: {}, isBuilt: true }, true],
  [{ exit: 2, survey: {} }, false],
  [{ exit: 3, survey: {} }, false],
  [{ exit: 5 }, true],
  [{ exit: 1 }, false],
])('after %j, whether --watch stays is %s', (ended, stays) => {
  expect(canWait(ended)).toBe(stays);
});

describe('as events come in', () => {
  const HOUR = 3_600_000;
  const subject = { label: 'P1', branch: 'cart' };

  /** The stop that the events lead to, or else the step that is taken where a build slice is due. */
  function outcomeOf(events, elapsedMs = 0) {
    const state = events.reduce((each, event) => fold(each, subject, event), initialState());
    const usage = { elapsedMs, slices: 0, closed: [], planSpend: { usd: 0, hours: 0 } };
    const situation = { view: { phase: subject }, ...phaseState(state, 'cart') };
    const step = withinAllowance({ config, options: {} }, usage, situation, { do: 'slice', kind: 'build' });
    const stop = state.stops[0] ?? step.stop;
    return stop
      ? `${stop.endsRun ? 'run' : 'phase'} ${stop.exit} ${stop.reason} ${nextLine(stop)}`
      : describeStep(step);
  }

  const ended = (ending) => ({ type: 'session-ended', kind: 'build', usd: 1, ending, at: 0 });
  const limited = (window: string) => ended({ kind: 'limited', window, resetsAt: (4 * HOUR) / 1000, reason: 'Limit.' });
  const outage = ended({ kind: 'overloaded', reason: '529' });
  const slice = (more = {}) => ({
    type: 'slice-ended',
    kind: 'build',
    ending: { kind: 'answered', text: 'Done!' },
    result: { kind: 'progress' },
    commits: [],
    moved: true,
    ...more,
  });
  const idle = slice({ moved: false });
  const cutOff = { ending: { kind: 'failed', reason: 'It went silent.' }, result: undefined };

  test.each([
    ['a login that fails', [ended({ kind: 'cannot-start', reason: 'No login.' })], /^run 2 No login/],
    ['the weekly limit', [limited('seven_day')], /^phase 7 The seven day limit/],
    ['the 5-hour limit', [limited('five_hour')], /^sleep through the 5-hour limit/],
    ['the same, slept through', [limited('five_hour'), { type: 'slept', from: 0, until: 1 }], /^a build slice/],
    ['the sixth outage', Array(6).fill(outage), /^sleep through an outage/],
    ['the seventh', Array(7).fill(outage), /^run 2 The API is still down/],
    ['the same, with an answer between', [...Array(6).fill(outage), ended({ kind: 'answered' }), outage], /^sleep/],
    ['no result line', [slice({ result: undefined })], /^phase 2 .*without a YAH-RESULT/],
    [
      'a session that is cut off',
      [slice(cutOff)],
      /^phase 2 P1: It went silent.* Next: Go on with `yah run --continue`/,
    ],
    ["the same, by the run's time", [slice({ ...cutOff, lateStop: { exit: 4, reason: 'Late.' } })], /^phase 4 Late/],
    ["the same, at a spike's cap", [slice({ ...cutOff, isAtCap: true })], /^a build slice/],
    ['the same, since its work is not wanted', [slice({ ...cutOff, ending: { kind: 'aborted' } })], /^a build slice/],
    ['the fourth try of a step', [{ type: 'step-started', step: 'publish', tries: 4 }], /^a build slice/],
    ['the fifth', [{ type: 'step-started', step: 'publish', tries: 5 }], /^phase 2 P1: the publish step was tried 4/],
    [
      'a forbidden push',
      [{ type: 'push-denied', by: 'a check', reason: 'main' }],
      /^run 2 The push guard denied a check/,
    ],
    ['one slice with no change', [idle], /^a build slice/],
    ['two', [idle, idle], /^phase 3 P1 stalled.*`yah steer --phase P1/],
    ['two, with a change between', [idle, slice(), idle], /^a build slice/],
    ['a denial and no change', [slice({ moved: false, denial: 'rm' })], /^phase 2 .*got nowhere: rm/],
    ['a denial and a change', [slice({ denial: 'rm' })], /^a build slice/],
    ['a block', [slice({ result: { kind: 'blocked', detail: 'No key.' } })], /^phase 2 P1 is blocked: No key/],
    ['a question', [{ type: 'asked', question: 'Which?' }], /^phase 2 P1 asks: Which.* Next: Once you have answered/],
  ])('%s', (_, events, expected) => {
    expect(outcomeOf(events)).toMatch(expected);
  });

  test("a limit that would outlast the run's time stops it", () => {
    expect(outcomeOf([limited('five_hour')], 3 * HOUR)).toMatch(/^phase 4 Waiting out the 5-hour limit/);
  });

  test('an event changes nothing of the state that it is folded into', () => {
    const state = initialState({ cart: { claimed: 'a' } });
    const copy = structuredClone(state);
    for (const event of [{ type: 'slice-started', kind: 'fix-findings', from: 'a' }, outage, idle, { type: 'closed' }])
      expect(fold(state, subject, event)).not.toEqual(copy);
    expect(state).toEqual(copy);
  });
});
