import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checksVerdict, isInstabilityExplained } from '../../../action/src/rails/checks.ts';

/** Each run is `[workflow, its own outcome, ...'job outcome']`, oldest first. `ci:push` names another event. */
function commit(runs, { statuses = [], required = [] } = {}) {
  const checkSuites = runs.map(([workflow, outcome], index) => {
    const [name, event = 'pull_request'] = workflow.split(':');
    return { id: `${index}`, outcome, workflow: { file: `${name}.yml`, name, event, runNumber: index } };
  });
  const checkRuns = runs
    .flatMap(([, , ...jobs], index) => jobs.map((job) => [...job.split(' '), `${index}`]))
    .map(([name, outcome, suiteId], id) => ({ id, name, outcome, suiteId }));
  return { checkSuites, checkRuns, statuses, unread: [], baseRules: { requiredChecks: required } };
}

const failed = ['ci', 'failed', 'test failed'];
const passed = ['ci', 'passed', 'test passed'];

test.each([
  ['a re-run that passed', [['ci', 'passed', 'test failed', 'test passed']], 'pass'],
  ['a re-run that failed', [['ci', 'failed', 'test passed', 'test failed']], 'failed'],
  ['a job that was allowed to fail', [['ci', 'passed', 'test passed', 'next failed']], 'pass'],
  ['only a job that was allowed to fail', [['ci', 'passed', 'next failed']], 'none'],
  ['a run that the other event cancelled', [['ci:push', 'cancelled', 'test cancelled'], passed], 'pass'],
  [
    'the same, with a job that sums up',
    [
      ['ci:push', 'failed', 'test cancelled', 'all failed'],
      ['ci', 'passed', 'test passed', 'all passed'],
    ],
    'pass',
  ],
  [
    'the same, while the other still runs',
    [
      ['ci:push', 'cancelled', 'test cancelled'],
      ['ci', 'pending'],
    ],
    'pending',
  ],
  [
    'the same, where the other skipped the job',
    [
      ['ci:push', 'cancelled', 'test cancelled'],
      ['ci', 'passed', 'test skipped', 'lint passed'],
    ],
    'failed',
  ],
  [
    'CI that waits for approval, beside a tick',
    [
      ['ci', 'unapproved'],
      ['docs', 'passed', 'docs passed'],
    ],
    'pending',
  ],
  ['a re-run that is only queued', [['ci', 'pending', 'test failed']], 'pending'],
  ['two jobs of one name, of which the first failed', [['ci', 'failed', 'test failed', 'test passed']], 'failed'],
  ['a failure that the end of its run may tolerate', [['ci', 'pending', 'lint failed', 'test pending']], 'pending'],
  ['a later run that passed', [failed, passed], 'pass'],
  ['a later run that failed', [passed, failed], 'failed'],
  ['a later run under way', [failed, ['ci', 'pending']], 'pending'],
  ['an earlier run still under way', [['ci', 'pending', 'test pending'], passed], 'pending'],
  ['a later run that skipped the failed job', [failed, ['ci', 'passed', 'test skipped', 'label passed']], 'failed'],
  ['a later run that lacks the failed job', [failed, ['ci', 'passed', 'label passed']], 'failed'],
  ['a later run that skipped everything', [passed, ['ci', 'skipped', 'test skipped']], 'pass'],
  ['a cancelled twin', [['ci', 'cancelled', 'test cancelled', 'matrix cancelled'], passed], 'pass'],
  ['a twin cancelled before it had jobs', [['ci', 'cancelled'], passed], 'pass'],
  [
    'a cancelled run whose twin skipped the job',
    [
      ['ci', 'cancelled', 'test cancelled'],
      ['ci', 'passed', 'test skipped', 'label passed'],
    ],
    'failed',
  ],
  ['the same name passing in another workflow', [failed, ['docs', 'passed', 'test passed']], 'failed'],
  ['the same name passing on another event', [failed, ['ci:push', 'passed', 'test passed']], 'failed'],
  [
    'a cancelled run whose twin passed nothing',
    [
      ['docs', 'passed', 'docs passed'],
      ['ci', 'cancelled', 'test cancelled'],
      ['ci', 'skipped', 'label skipped'],
    ],
    'failed',
  ],
  ["only a job with a name of yah's", [['ci', 'passed', 'yah/judge passed']], 'none'],
  ['only a job named rails in another workflow', [['ci', 'passed', 'rails passed']], 'pass'],
  ["more to come in yah's workflow", [['yah', 'pending', 'rails passed', 'lint passed']], 'pending'],
  ["the judge workflow's jobs", [passed, ['yah-judge', 'failed', 'judge failed']], 'pass'],
  ['only neutral and skipped results', [['ci', 'passed', 'a neutral', 'b skipped']], 'none'],
  ['the rails job beside a pass', [passed, ['yah', 'failed', 'rails failed'], ['yah', 'pending']], 'pass'],
  ['a job that waits for the rails job', [['yah', 'pending', 'test passed', 'rails pending']], 'pass'],
  ['a job that failed beside the rails job', [passed, ['yah', 'failed', 'rails failed', 'lint failed']], 'failed'],
])('%s', (_, runs, kind) => {
  expect(checksVerdict(commit(runs)).kind).toBe(kind);
});

test("yah's own statuses are neither waited for nor counted, even where GitHub requires them", () => {
  const statuses = [
    { context: 'yah/judge', state: 'pending' },
    { context: 'Yah/Phase', state: 'success' },
  ];
  const required = [{ name: 'yah/judge' }];
  expect(checksVerdict(commit([], { statuses, required }))).toEqual({ kind: 'none' });
  expect(checksVerdict(commit([passed], { statuses, required })).kind).toBe('pass');
});

test('a required job may be skipped, but has to report, even if it is named rails', () => {
  const runs = [['ci', 'passed', 'test passed', 'deploy skipped']];
  expect(checksVerdict(commit(runs, { required: [{ name: 'deploy' }] })).kind).toBe('pass');
  expect(checksVerdict(commit(runs, { required: [{ name: 'rails' }] })).kind).toBe('pending');
});

test('a failure is named by its job, or by its workflow if no job failed', () => {
  const { failed: named } = checksVerdict(commit([failed, ['docs', 'failed']]));
  expect(named.map(({ name }) => name)).toEqual(['test', 'docs workflow']);
});

test("an app's finished suite counts by its runs, which have no log to read", () => {
  const ofApp = (outcome) => ({
    ...commit([['ci', 'failed', `scan ${outcome}`]]),
    checkSuites: [{ id: '0', outcome: 'failed' }],
  });
  expect(checksVerdict(ofApp('passed')).kind).toBe('pass');
  expect(checksVerdict(ofApp('failed')).failed).toMatchObject([{ name: 'scan', jobId: undefined }]);
});

test('only a failure of the code is worth a fix', () => {
  const runs = [failed, ['docs', 'cancelled', 'docs cancelled'], ['claude:issue_comment', 'failed', 'reply failed']];
  expect(checksVerdict(commit(runs)).failed.map(({ fixable }) => fixable)).toEqual([true, false, false]);
});

test('a job that was allowed to fail holds the merge where it is named', () => {
  const runs = [['ci', 'passed', 'test passed', 'next failed']];
  expect(checksVerdict(commit(runs), { named: ['next'] }).kind).toBe('failed');
});

test('an unread page is not green', () => {
  expect(checksVerdict({ ...commit([passed]), unread: ['checks'] }).kind).toBe('pending');
});

test('instability needs a cause in sight', () => {
  const rails = ['yah', 'pending', 'rails pending'];
  expect(isInstabilityExplained(commit([passed]))).toBe(false);
  expect(isInstabilityExplained(commit([passed, rails]))).toBe(true);
  expect(isInstabilityExplained(commit([['ci', 'cancelled', 'test cancelled'], passed]))).toBe(true);
  expect(isInstabilityExplained(commit([['ci', 'passed', 'test failed', 'test passed']]))).toBe(false);
});

test('whatever came before and in whatever order it is listed, a last run that did not pass is not green', () => {
  const outcome = fc.constantFrom('pending', 'passed', 'neutral', 'skipped', 'cancelled', 'failed');
  const job = fc.tuple(fc.constantFrom('a', 'b', 'rails'), outcome).map((parts) => parts.join(' '));
  const run = fc.tuple(fc.constantFrom('ci', 'ci:push', 'yah'), outcome, fc.array(job, { maxLength: 3 }));
  const bad = fc.constantFrom('pending', 'cancelled', 'failed');
  const property = fc.property(fc.array(run, { maxLength: 5 }), outcome, bad, (before, whole, last) => {
    fc.pre(whole !== 'passed' || last !== 'failed');
    fc.pre(last !== 'cancelled' || before.every(([name]) => name !== 'ci:push'));
    const checked = commit([...before.map((parts) => parts.flat()), ['ci', whole, `a ${last}`]]);
    const reversed = {
      ...checked,
      checkRuns: checked.checkRuns.toReversed(),
      checkSuites: checked.checkSuites.toReversed(),
    };
    expect(['pending', 'failed']).toContain(checksVerdict(checked).kind);
    expect(checksVerdict(reversed).kind).toBe(checksVerdict(checked).kind);
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});
