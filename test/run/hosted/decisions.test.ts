import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  fitForOutput,
  hasVerdict,
  readJudgeOutput,
  whyNotJudged,
} from '../../../companion/src/run/hosted/judge-steps.ts';
import { formatEntry, parseEntry, placesOf, spentBy, stateAfter } from '../../../companion/src/run/hosted/ledger.ts';
import { decideWave } from '../../../companion/src/run/hosted/wave.ts';

const [A, B] = ['a', 'b'].map((digit) => digit.repeat(40));
const spend = (usd = 0, hours = 0) => ({ usd, hours });
const entry = (state, more = {}) => ({
  wave: 1,
  branch: 'p',
  state,
  spent: spend(),
  share: spend(4, 5),
  head: 'aaaaaaa',
  byHand: false,
  note: 'It broke.',
  ...more,
});
const times = (count, state) => Array.from({ length: count }, () => entry(state));
const BUILD = { do: 'slice', kind: 'build' };
const READY = { step: { do: 'nothing', state: 'ready' }, isOpen: false };
const phase = (label, more = {}) => ({
  label,
  step: BUILD,
  files: [],
  isNew: true,
  isOpen: true,
  head: A,
  entries: [],
  isAnswered: false,
  byHand: false,
  ...more,
});
const books = (dollars = 12, spent = spend(), hours = undefined) => ({ appetite: { dollars, hours }, spent });

describe('a wave', () => {
  test.each([
    ['never begun', {}, true],
    ['whose runner never started', { entries: times(2, 'offered') }, true],
    ['whose runner never started, three times', { entries: times(3, 'offered') }, '3 runners in a row'],
    ['lost, cut off and lost', { entries: [entry('building'), entry('cut'), entry('building')] }, '3 runners in a row'],
    ['that failed three times, when a person asks', { entries: times(3, 'cut'), byHand: true }, true],
    ['on its second try since a person asked', { entries: [...times(3, 'cut'), entry('cut', { byHand: true })] }, true],
    ['on its fourth try since', { entries: [entry('cut', { byHand: true }), ...times(2, 'cut')] }, '3 runners'],
    ['that failed before it was last finished', { entries: [...times(2, 'cut'), entry('done'), entry('cut')] }, true],
    ['stuck', { entries: [entry('stuck')] }, 'It is stuck: It broke.'],
    ['stuck with no branch', { head: undefined, entries: [entry('stuck', { head: undefined })] }, 'It is stuck'],
    ['stuck, and pushed to since', { head: B, entries: [entry('stuck')] }, true],
    ['stuck three times, whatever was pushed', { head: B, entries: times(3, 'stuck') }, '3 runners in a row'],
    ['with an open question', { entries: [entry('asks')] }, 'asks a question'],
    ['with an answer', { entries: [entry('asks')], isAnswered: true }, true],
    ['finished in a repository that has no check', { step: { do: 'prove' }, entries: [entry('done')] }, 'It is built'],
    ['finished, and pushed to since', { step: { do: 'prove' }, head: B, entries: [entry('done')] }, true],
    ['finished, on a parent that has moved', { step: { do: 'update' }, entries: times(2, 'done') }, true],
    ['that no runner moves', { step: { do: 'update' }, entries: times(3, 'done') }, 'on the same commit'],
    ['finished, with a change request', { entries: [entry('done')] }, true],
    ['that a runner left as it was', { entries: times(2, 'done') }, 'changed nothing'],
    ['with a third question', { step: { do: 'slice', kind: 'address-review' }, entries: times(3, 'done') }, true],
    ['that waits on a person', { step: { do: 'stop', stop: { reason: 'Yours.' } }, byHand: true }, 'Yours.'],
    ["with a stranger's pull request", { strangersPull: 7, byHand: true }, 'opened #7'],
  ])('and a phase %s', (_, facts, expected) => {
    const { labels, passedOver } = decideWave([phase('P1', facts)], books());
    expect(labels).toEqual(expected === true ? ['P1'] : []);
    if (expected !== true) expect(passedOver.get('P1')).toContain(expected);
  });

  const child = phase('P2', { parent: 'P1' });
  test.each([
    ['independent phases go together', [phase('P1'), phase('P2')], books(), 'P1 P2', 6],
    ['a child waits, and money is kept for it', [phase('P1'), child], books(), 'P1', 6],
    ['it goes once its parent is built', [phase('P1', READY), child], books(12, spend(1)), 'P2', 11],
    [
      'a stuck phase holds only its own',
      [phase('P1', { entries: [entry('stuck')] }), child, phase('P3')],
      books(),
      'P3',
      4,
    ],
    [
      'the same files take turns',
      [phase('P1', { files: ['src'] }), phase('P2', { files: ['src/a.ts'] })],
      books(),
      'P1',
      6,
    ],
    ['shares round down', [phase('P1'), phase('P2'), phase('P3')], books(2), 'P1 P2 P3', 0.66],
    ['little money starts fewer', [phase('P1'), phase('P2'), phase('P3')], books(12, spend(11.4)), 'P1 P2', 0.25],
  ])('%s', (_, phases, given, labels, usd) => {
    expect(decideWave(phases, given)).toMatchObject({ labels: labels.split(' '), share: { usd, hours: 5 } });
  });

  test.each([books(12, spend(11.9)), books(12, spend(13)), books(12, spend(1, 2), 2)])(
    'ends with the appetite',
    (given) => {
      const { labels, passedOver } = decideWave([phase('P1', { byHand: true })], given);
      expect([labels, passedOver.get('P1')]).toEqual([[], expect.stringContaining('appetite is reached')]);
    },
  );

  test('never shares out more than is left', () => {
    const cents = fc.integer({ min: 0, max: 5_000 });
    const holds = (count, appetite, spent) => {
      const phases = Array.from({ length: count }, (_, index) => phase(`P${index}`));
      const { labels, share } = decideWave(phases, books(appetite / 100, spend(spent / 100)));
      return labels.length * Math.round(share.usd * 100) <= Math.max(0, appetite - spent);
    };
    fc.assert(fc.property(fc.integer({ min: 1, max: 30 }), cents, cents, holds), { seed: 7, numRuns: 500 });
  });

  test('charges a lost runner its share, and a wave its longest runner', () => {
    const entries = [
      entry('done', { spent: spend(1, 0.5) }),
      entry('stuck', { spent: spend(2, 1) }),
      entry('building', { wave: 2 }),
      entry('offered', { wave: 3 }),
    ];
    expect(spentBy(entries)).toEqual(spend(7, 6));
  });
});

describe('the ledger', () => {
  test.each([
    [{ exit: 0 }, 'done'],
    [{ exit: 8 }, 'done'],
    [{ exit: 6, hasMerged: true }, 'done'],
    [{ exit: 6 }, 'stuck'],
    [{ exit: 0, trouble: 'A tool call was denied.' }, 'stuck'],
    [{ exit: 2, asks: true }, 'asks'],
    [{ exit: 2 }, 'stuck'],
    [{ exit: 2, spent: spend(4.1) }, 'cut'],
    [{ exit: 3 }, 'stuck'],
    [{ exit: 4 }, 'stuck'],
    [{ exit: 4, spent: spend(1, 5) }, 'cut'],
    [{ exit: 7 }, 'stuck'],
    [{ exit: 9 }, 'cut'],
    [{ exit: 130 }, 'cut'],
    [{}, 'cut'],
  ])('enters %j as %s', (facts, state) => {
    expect(stateAfter({ spent: spend(1), share: spend(4, 5), asks: false, hasMerged: false, ...facts })).toBe(state);
  });

  test('reads back what it wrote, whatever the note and the branch say', () => {
    const amount = fc.integer({ min: 0, max: 999_999 }).map((cents) => cents / 100);
    const spent = fc.record({ usd: amount, hours: amount });
    const entries = fc.record({
      wave: fc.integer({ min: 1, max: 9_999 }),
      branch: fc.constantFrom('p', '2/shop/été', 'a/b/c'),
      state: fc.constantFrom('offered', 'building', 'done', 'cut', 'asks', 'stuck'),
      spent,
      share: spent,
      head: fc.constantFrom(undefined, 'abc1234'),
      byHand: fc.boolean(),
      note: fc.oneof(fc.string(), fc.constant(' at 0000000 by hand: done $0.00/9.00')),
    });
    const holds = (written) => {
      const { context, description } = formatEntry('plan-a', written);
      expect(parseEntry('plan-a', context, description)).toEqual({ ...written });
    };
    fc.assert(fc.property(entries, holds), { seed: 7 });
  });

  test.each([
    ['ci/test', 'done $1.00/2.00 0.10/5.00h'],
    ['yah/build/1/p', 'finished $1.00/2.00 0.10/5.00h'],
    ['yah/build/1/p', 'done $-1.00/2.00 0.10/5.00h'],
    ['yah/build/1/p', ''],
  ])('passes over %s: %s', (context, description) =>
    expect(parseEntry('plan-a', context, description)).toBeUndefined(),
  );

  test("reads an entry of 0.1.0, which names no plan, and passes over another plan's", () => {
    const read = (context) => parseEntry('plan-a', context, 'done $1.00/2.00 0.10/5.00h');
    expect(read('yah/build/3/shop/p1')).toMatchObject({ wave: 3, branch: 'shop/p1', spent: { usd: 1 } });
    expect(read('yah/build/plan-b/3/shop/p1')).toBeUndefined();
  });
});

describe('the judge workflow', () => {
  test.each([
    ['a closed phase', {}, {}, undefined],
    ['a fork, even by hand', { fork: true }, { byHand: true }, 'fork'],
    ["a stranger's, even by hand", {}, { isAuthorTrusted: false, byHand: true }, 'no write access'],
    ['a merged one', { state: 'merged' }, {}, 'not open'],
    ['one with no record', { record: undefined }, {}, 'not a phase'],
    ['an unverified head', { phase: undefined }, {}, 'no yah/phase'],
    ['any of a writer, by hand', { record: undefined, phase: undefined }, { byHand: true }, undefined],
  ])('and %s', (_, facts, more, why) => {
    const pull = { state: 'open', fork: false, record: {}, phase: { state: 'success' }, ...facts };
    expect(whyNotJudged({ pull, isAuthorTrusted: true, byHand: false, ...more })).toEqual(
      why && expect.stringContaining(why),
    );
  });

  test.each([
    ['success', B, true],
    ['failure', B, true],
    ['success', A, false],
    ['error', B, false],
    ['pending', B, false],
  ])('takes %s on %s for a verdict: %s', (state, base, expected) => {
    expect(hasVerdict({ judge: { state, description: `base:${base}` } }, B)).toBe(expected);
  });

  const finding = { file: 'a.js', line: 1, problem: 'Wrong.', proof: 'See.' };
  const pass = { kind: 'pass', summary: 'Fine.', findings: [] };
  const output = (more) => JSON.stringify({ commit: A, mergeBase: B, usd: 0.1, verdict: pass, ...more });
  test.each([
    ['a pass', output({}), 'pass'],
    ['a block', output({ verdict: { ...pass, kind: 'block', findings: [finding] } }), 'block'],
    ['nothing', '', 'did-not-run'],
    ['prose', 'pass', 'did-not-run'],
    ['half an answer', output({}).slice(0, -2), 'did-not-run'],
    ['a pass with findings', output({ verdict: { ...pass, findings: [finding] } }), 'did-not-run'],
    ['a pass of another commit', output({ commit: B }), 'did-not-run'],
    ['a pass on another merge base', output({ mergeBase: A }), 'did-not-run'],
    ['a refund', output({ usd: -5 }), 'did-not-run'],
  ])('reads %s', (_, text, kind) => {
    expect(readJudgeOutput(text, { pull: 1, commit: A, mergeBase: B }).verdict.kind).toBe(kind);
  });

  test("masks a verdict before it cuts it to fit a job's output", () => {
    const long = `${'語'.repeat(595)}hunter2hunter2${'語'.repeat(9_000)}`;
    const findings = Array(500).fill({ file: long, line: 1, problem: long, proof: long });
    const text = JSON.stringify(
      fitForOutput({ kind: 'block', summary: long, findings }, (each) => each.replace('hunter2hunter2', '*')),
    );
    expect(text).not.toContain('hun');
    expect(Buffer.byteLength(text)).toBeLessThan(128 * 1024);
  });
});

test('a plan that is not committed has its ledger where its first pull request starts, apart from other plans', () => {
  const views = [{ pull: { number: 9, startsFrom: B } }, { pull: { number: 7, startsFrom: A } }, {}];
  expect(placesOf(undefined, [{}])).toEqual([]);
  expect(placesOf(undefined, views)).toEqual([{ commit: A, plan: '7' }]);
  expect(placesOf({ commit: B, path: 'plan.md' }, views).map(({ commit }) => commit)).toEqual([B, A]);
});
