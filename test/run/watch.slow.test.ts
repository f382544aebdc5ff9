import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { claim, result } from '../rig/slices.ts';
import { building, planOf, scene, until } from './scene.ts';

const WAITING = 'Waiting for reviews and merges';

async function watching(options) {
  const world = await scene(options);
  const log = () =>
    Object.entries(world.logs())
      .flatMap(([name, text]) => (name.endsWith('.log') ? text : []))
      .join('');
  const ended = world.run('--watch');
  await until(() => world.sessions.seen.length > 0);
  await Promise.race([until(() => log().includes(WAITING)), ended.then(({ all }) => expect.fail(all))]);
  return { ...world, log, ended };
}

/** Until GitHub has had no request for ten seconds. */
async function untilQuiet(github) {
  for (let count = -1; count !== github.requests.length; await sleep(10_000)) count = github.requests.length;
}

test('it answers a late review, takes none of the commits made by hand meanwhile, and ends when the stack lands', async () => {
  const script = (session) =>
    session.kind === 'build'
      ? building(session)
      : [...claim({ 'src/P1.js': '// renamed' }).slice(0, -1), result('phase-done', 'R1 fixed: Renamed.')];
  const { github, repo, sessions, ended, log } = await watching({ script });
  await repo.git('switch', '--quiet', 'shop/p1');
  await repo.commit({ 'scratch.txt': 'mine\n' });
  await repo.git('switch', '--quiet', 'main');
  const mine = await repo.git('rev-parse', 'shop/p1');

  github.collaborators.reviewer = 'WRITE';
  github.as('reviewer').review(1, 'CHANGES_REQUESTED', { body: 'Rename it.' });
  await until(() => log().split('stop, exit 0').length === 3);
  expect(sessions.names()).toEqual(['P1 build', 'P1 address-review']);
  expect(github.file('shop/p1', 'src/P1.js')).toContain('renamed');
  expect(github.file('shop/p1', 'scratch.txt')).toBeUndefined();
  expect(await repo.git('rev-parse', 'shop/p1')).toBe(mine);

  await repo.git('branch', '--force', 'shop/p1', `${mine}^`);
  github.merge(1);
  const { exitCode, all } = await ended;
  expect(exitCode, all).toBe(0);
  expect(all).toContain('all of it has landed');
  expect(all.match(/Sessions are paid for/g)).toHaveLength(1);
  expect(all).toMatch(/The plan has cost \$[\d.]+ in all/);
});

test('without the Action, it merges once the wait for outside CI has run out, though nothing happens on GitHub', async () => {
  const config = { auto_merge: true, run_checks_wait_minutes: 0.05 };
  const { github, repo, sandbox } = await scene({ config, policy: 'auto_merge: true\nauthors: [owner]\n' });
  github.commit('earlier', { 'earlier.txt': '' });
  github.status('earlier', 'build', 'success');
  github.merge(github.open({ head: 'earlier' }));
  // On this signal, the run's clock jumps past the wait.
  const clock = `let jump = 0;
    const { now } = Date;
    Date.now = () => now() + jump;
    process.on('SIGUSR2', () => (jump = 11 * 60_000));`;
  sandbox.data.write({ 'clock.cjs': clock });
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(`${sandbox.data.path}/clock.cjs`)}` };
  const ended = repo.yah(['run', '--watch'], { env });
  let said = '';
  ended.stdout.on('data', (text) => {
    said += text;
  });
  await Promise.race([until(() => said.includes(WAITING)), ended.then(({ all }) => expect.fail(all))]);
  expect(said).toContain('has not started');
  // The watcher's first read always counts as a change, so that run has to be over too.
  const reads = () => github.requests.filter(({ query }) => query?.includes('lastEditedAt')).length;
  await until(() => reads() > 0);
  await untilQuiet(github);
  expect(github.pull(2).state).toBe('OPEN');

  ended.kill('SIGUSR2');
  expect((await ended).all).toContain('all of it has landed');
  expect(github.pull(2).state).toBe('MERGED');
});

test('while it waits a second plan can run, and --stop ends the wait', async () => {
  const { repo, run, sessions, ended, github } = await watching({});
  // It looks at everything once more before it settles.
  await until(() => github.requests.some(({ status }) => status === 304));
  expect((await repo.yah(['where', '--no-gh'])).stdout).toContain('waits for reviews and merges');
  expect((await repo.yah(['auto', 'add a footer'])).stdout).toContain('STEP task');

  repo.write({ 'blog.md': '# Blog\n\n### P1 Posts\nBranch: blog/p1\nDone when: posts exist.\n' });
  expect(await repo.yah(['plan', 'adopt', 'blog.md'])).toMatchObject({ exitCode: 0 });
  const second = await run('--plan');
  expect(second.exitCode, second.all).toBe(0);
  expect(github.pulls).toHaveLength(2);

  github.collaborators.reviewer = 'WRITE';
  github.as('reviewer').review(1, 'CHANGES_REQUESTED', { body: 'Say more.' });
  await until(() => sessions.seen.length === 3);
  expect(sessions.seen[2].text).toContain('shop/p1');

  expect((await run('--stop')).stdout).toContain('The run has ended');
  expect((await ended).exitCode).toBe(130);
});

test('fixes of a check that fails after each wait add up to the cap on slices', async () => {
  const script = (session) => claim({ 'src/P1.js': `// ${session.kind} ${Math.random()}` });
  const { github, sessions, ended, log } = await watching({ script, config: { run_iterations: 1 } });
  function failCheck() {
    github.status('shop/p1', 'lint', 'failure');
    // A status alone is seen only after minutes.
    github.comment(1, 'Hm.');
  }
  failCheck();
  await until(() => log().split('stop, exit 0').length === 3);
  failCheck();
  expect(await ended).toMatchObject({ exitCode: 4, all: expect.stringContaining('reached the cap of 1') });
  expect(sessions.names()).toEqual(['P1 build', 'P1 fix-checks']);
});

test('it gives up after run_watch_days, and does not wait behind a stop that would cost a session again', async () => {
  const patient = await scene({ config: { run_watch_days: 0.00002 } });
  expect(await patient.run('--watch')).toMatchObject({ exitCode: 4, all: expect.stringContaining('run_watch_days') });

  const script = (session) => (session.phase === 'P1' ? building(session) : [{ text: 'YAH-RESULT: blocked no disk' }]);
  const blocked = await scene({ script, state: planOf(2) });
  const { exitCode, all } = await blocked.run('--watch');
  expect([exitCode, all.includes('is blocked'), all.includes(WAITING)], all).toEqual([2, true, false]);
});
