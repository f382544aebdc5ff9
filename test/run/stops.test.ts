// Why a run ends, and with which exit code, as tables. exit-codes.test.ts has each code end to end.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { GitHubError } from '../../action/src/github/errors.ts';
import { PolicyError } from '../../action/src/rails/policy.ts';
import { parseConfig } from '../../companion/src/base/config/config.ts';
import { Refusal } from '../../companion/src/base/refusal.ts';
import { conclude } from '../../companion/src/run/decide/conclusion.ts';
import { describeStep } from '../../companion/src/run/decide/next-step.ts';
import { stopFor } from '../../companion/src/run/failure.ts';
import { Floor } from '../../companion/src/run/floor.ts';
import { stateAfter } from '../../companion/src/run/hosted/ending.ts';
import { admit, weather } from '../../companion/src/run/sessions.ts';
import { askOnPull } from '../../companion/src/run/steps/ask.ts';
import { judgePhase } from '../../companion/src/run/steps/review.ts';
import { refuseRailsHits, resultOf, settle } from '../../companion/src/run/steps/settle.ts';
import { RunStop } from '../../companion/src/run/stop.ts';
import { sandboxForTest } from '../rig/for-test.ts';

describe('with nothing left to do', () => {
  const pull = { number: 1, url: '#1', state: 'open' };
  const merged = { pull: { ...pull, state: 'merged' }, landed: true };
  const unchecked = { progress: { verified: {} } };

  function conclusion({ target = 'P1', later = 'closed', progress = {}, rules = {}, merges = {}, kind, ...more }) {
    const view = { phase: { label: 'P1', branch: 'cart', status: 'closed', kind }, base: 'main', pull, ...more };
    const survey = { views: [view, { phase: { label: 'P2', status: later } }], phases: [{ view, progress, rules }] };
    const { exit, reason } = conclude({ target }, survey, {
      problems: [],
      isByYah: () => false,
      holdOn() {},
      ...merges,
    });
    return `${exit} ${reason}`;
  }

  test.each([
    [{ progress: { verified: { proof: 'test' } } }, '0 P1: #1 is ready. The merge is yours.'],
    [{ merges: { holdOn: () => 'a review.' } }, '0 P1: #1 is ready. It is held: a review. The merge is yours.'],
    [{ progress: { withheld: 'a denial' } }, '0 P1: #1 is ready. It is held: a denial. The merge is yours.'],
    [unchecked, /^0 .*It is unverified/],
    [{ ...unchecked, rules: { verifyInCi: true } }, '0 P1: #1 is ready. The merge is yours.'],
    [{ pull: undefined, kind: 'spike' }, '0 P1: cart on main, in this repository.'],
    [{ pull: undefined, rules: { hasOrigin: true } }, '0 P1: cart on main, pushed.'],
    [{ pull: undefined, landed: true }, '0 P1: closed, with nothing left to land'],
    [{ pull: undefined, landed: true, kind: 'spike' }, '0 P1: decided; its note is on cart'],
    [merged, '6 P1: #1 was merged'],
    [{ ...merged, merges: { isByYah: () => true } }, '8 P1: #1 merged by yah'],
    [{ ...merged, target: null }, '0 plan done\nP1: #1 was merged'],
    [{ target: null, later: 'open' }, /^0 done as far as asked; still open: P2\n/],
    [{ ...merged, stranded: 'abc1234' }, /^2 PR #1 merged without the last commits/],
    [{ ...merged, stranded: 'abc1234', later: 'open' }, '6 P1: #1 was merged'],
    [{ merges: { problems: ['The merge was refused.'] } }, '2 The merge was refused.'],
  ])('%j ends with %s', (situation, expected) => {
    expect(conclusion(situation)).toEqual(typeof expected === 'string' ? expected : expect.stringMatching(expected));
  });
});

test.each([
  [new Refusal('capped', 4), 4],
  [new Refusal('a file is in the way'), 2],
  [new GitHubError('forbidden', 'no access'), 2],
  [new PolicyError(1, 'unknown key'), 2],
  [Object.assign(new Error('unforeseen'), { exitCode: 7 }), 1],
])('%s stops a run with %i', (error, exit) => {
  expect(stopFor(error)).toEqual({ exit, reason: error.message });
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

describe('as it goes', () => {
  const HOUR = 3_600_000;

  function turnWith({ elapsedMs = 0, outages = 0, stalls = 0, status = 'doing', folder = '' } = {}) {
    const usage = { elapsedMs, slices: 0, closed: [], planSpend: { usd: 0, hours: 0 } };
    const run = {
      config: parseConfig({}).config,
      options: { jobs: 1 },
      signal: new AbortController().signal,
      reporter: { say() {}, doing() {} },
      secrets: { mask: (text) => text },
      scope: { stack: {} },
      project: { checkout: { commonDir: join(folder, '.git') }, history: { madeSince: async () => [] } },
      meter: { outages, startedAt: Date.now() - elapsedMs, usage: () => usage, sleepUntil: async () => {} },
    };
    return {
      run,
      view: { phase: { label: 'P1', branch: 'cart', status } },
      progress: {},
      memory: { slices: 0, stalls },
    };
  }

  /** What stops, the whole run or only the phase, and with which code. */
  async function stopOf(work: () => unknown) {
    try {
      await work();
      return 'nothing';
    } catch (error) {
      return `${error instanceof RunStop ? 'run' : 'phase'} ${stopFor(error).exit}`;
    }
  }

  const limited = (window: string, hours: number) => ({
    kind: 'limited',
    window,
    resetsAt: (Date.now() + hours * HOUR) / 1000,
  });
  test.each([
    ['an answer', { kind: 'answered' }, {}, 'nothing'],
    ['a login that fails', { kind: 'cannot-start' }, {}, 'run 2'],
    ['the weekly limit', limited('seven_day', 1), {}, 'phase 7'],
    ['the 5-hour limit', limited('five_hour', 4), {}, 'nothing'],
    ['the same, with too little time left', limited('five_hour', 4), { elapsedMs: 3 * HOUR }, 'phase 4'],
    ['the sixth outage', { kind: 'overloaded' }, { outages: 5 }, 'nothing'],
    ['the seventh', { kind: 'overloaded' }, { outages: 6 }, 'run 2'],
  ])('%s', async (_, ending, state, expected) => {
    expect(await stopOf(() => weather(turnWith(state).run, ending))).toBe(expected);
  });

  test.each([
    [{ kind: 'answered', text: 'YAH-RESULT: progress' }, {}, 'nothing'],
    [{ kind: 'answered', text: 'Done!' }, {}, 'phase 2'],
    [{ kind: 'failed' }, {}, 'phase 2'],
    [{ kind: 'failed' }, { elapsedMs: 6 * HOUR }, 'phase 4'],
  ])('the ending %j with %j stops %s', async (ending, state, expected) => {
    expect(await stopOf(() => resultOf(turnWith(state), { ending }))).toBe(expected);
  });

  test.each([
    [[{ refusedBy: 'hook', reason: 'yah push guard: no' }], [], 'run 2'],
    [[{ refusedBy: 'hook', reason: 'a hook of my own' }], [], 'nothing'],
    [[], ['main is a protected branch'], 'run 2'],
  ])('the denials %j and the refused pushes %j stop %s', async (denials, pushes, expected) => {
    const rails = { disallowedTools: [], takeRefusedPushes: () => pushes };
    expect(await stopOf(() => refuseRailsHits({ denials }, { rails }))).toBe(expected);
  });

  test('a question with no GitHub waits for an answer in the plan', async () => {
    await expect(askOnPull(turnWith({ folder: sandboxForTest().root }), 'Which?')).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining('P1 asks: Which?'),
    });
  });

  test('a phase with no merge base is not judged', async () => {
    expect(await stopOf(() => judgePhase(turnWith()))).toBe('phase 2');
  });

  const building = { do: 'slice', kind: 'build' };
  test.each([
    ['a refusal holds up its own phase', building, new Refusal('No.', 3), {}, [3, 6]],
    ['the end of the run starts nothing more', building, new RunStop({ exit: 2, reason: 'No.' }), {}, [2]],
    ['nor does a fault', building, new Error('No.'), {}, [1]],
    ['a step that changes nothing is given up', { do: 'gate' }, undefined, {}, [2, 6]],
    ['a wait ends with the clock', { do: 'wait' }, undefined, { elapsedMs: 6 * HOUR }, [4, 6]],
  ])('%s', async (_, step, error, state, exits) => {
    const turn = turnWith({ ...state, folder: sandboxForTest().root });
    const floor = new Floor({ ...turn.run, beforeSlice: () => Promise.reject(error) });
    const other = { view: { phase: { label: 'P2' } }, step: { do: 'stop', stop: { exit: 6, reason: 'Closed.' } } };
    const phases = [{ step }, other].map((each) => ({ ...turn, ...each }));
    for (let round = 0; round < 6; round++) {
      floor.start({ phases, policy: { hooks: {} } });
      await floor.drain();
      floor.collect();
    }
    expect(floor.stops.map(({ exit }) => exit)).toEqual(exits);
  });

  const denials = [{ tool: 'Bash', subject: 'rm -r build' }];
  test.each([
    ['no change, for the second time', {}, 'phase 3'],
    ['a changed file', { after: { tree: 'new' } }, 'nothing'],
    ['a ticked sub-task', { after: { ticked: 1 } }, 'nothing'],
    ['a denial and no change', { denials }, 'phase 2'],
    ['a denial and a change', { denials, after: { tree: 'new' } }, 'nothing'],
    ['a block', { kind: 'blocked', after: { tree: 'new' } }, 'phase 2'],
    ['a question with nowhere to ask it', { kind: 'needs-human', status: 'closed' }, 'phase 2'],
  ])('a slice with %s', async (_, { kind = 'progress', denials = [], after, status }, expected) => {
    const turn = turnWith({ stalls: 1, status, folder: sandboxForTest().root });
    const before = { tree: 'old', ticked: 0 };
    const attempt = { kind: 'build', session: { denials }, before, after: { ...before, ...after } };
    const goOn = () => settle(turn, attempt, { kind, detail: 'Why.' }).then(() => admit(turn, 'build'));
    expect(await stopOf(goOn)).toBe(expected);
  });
});
