import { expect, test } from 'vitest';
import { looksFlaky } from '../../companion/src/run/steps/triage.ts';
import { bash, result } from '../rig/slices.ts';
import { building, scene } from './scene.ts';

test.each([
  ['npm error network read ECONNRESET', true],
  ['The runner has received a shutdown signal.', true],
  ['Error: Timeout of 2000ms exceeded.', true],
  ['', true],
  ['AssertionError: expected 3 to be 4', false],
  [
    '##[group]Run npm ci\nretrying after ETIMEDOUT\n##[group]Run npm test\nError: expected 3\n##[error]exit code 1',
    false,
  ],
])('whether this log looks flaky: %j', (log, isFlaky) => {
  expect(looksFlaky(log)).toBe(isFlaky);
});

const resetUnless = (condition: string) =>
  `test -e src || exit 0; ${condition} || { echo "Error: read ECONNRESET"; exit 1; }`;

test('a job that looks flaky runs once more, and buys no slice if it then passes', async () => {
  const { run, sessions } = await scene({ github: { ci: resetUnless('test "$GITHUB_RUN_ATTEMPT" = 2') } });
  const { exitCode, all } = await run('--plan');
  expect(exitCode, all).toBe(0);
  expect(all).toContain('may be flaky, so it runs once more');
  expect(sessions.names()).toEqual(['P1 build']);
});

test('one that fails twice gets a slice', async () => {
  const script = (session) =>
    session.kind === 'build' ? building(session) : [bash('touch mended'), result('phase-done')];
  const { run, sessions, github } = await scene({ script, github: { ci: resetUnless('test -e mended') } });
  const { exitCode, all } = await run('--plan');
  expect(exitCode, all).toBe(0);
  expect(sessions.names()).toEqual(['P1 build', 'P1 fix-checks']);
  expect(github.requests.filter(({ path }) => path.endsWith('/rerun-failed-jobs'))).toHaveLength(1);
});

test('a check that is red on the trunk too is named and holds up no building, and its fix is merged in', async () => {
  const { run, sessions, github } = await scene({ phases: 2, github: { ci: 'test -e mended' } });
  github.check('main', 'test', 'failure');
  const first = await run('--plan');
  expect(first.exitCode, first.all).toBe(0);
  expect(first.all).toMatch(/P2: \S+ is built.* test fails there, as it does on main/);
  expect(sessions.names()).toEqual(['P1 build', 'P2 build']);

  github.commit('main', { mended: 'yes' });
  github.check('main', 'test', 'success');
  const second = await run('--plan');
  expect(second.exitCode, second.all).toBe(0);
  expect(second.all).toMatch(/P2: \S+ is ready/);
  expect(github.file('shop/p2', 'mended')).toBe('yes');
  expect(sessions.names()).toHaveLength(2);
});
