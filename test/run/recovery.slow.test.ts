// However a run ends, no agent goes on, its work is kept, and a person's is never touched.

import { spawn } from 'node:child_process';
import { existsSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { identify } from '../../companion/src/agents/processes.ts';
import { pidSpace } from '../../companion/src/base/processes.ts';
import { bash, result } from '../rig/slices.ts';
import { building, processesIn, scene, until } from './scene.ts';

// It spends $0.30, leaves a new file, and then goes on editing from a process that ignores TERM and has no environment.
const ENDLESS = `echo half > new.js; env -i /bin/sh -c 'trap "" TERM; echo $$ > ../../editor.pid; while :; do echo more >> new.js; sleep 0.1; done'`;

async function midSlice(start = (world) => world.run('P1')) {
  const script = ({ text }) =>
    text.includes('UNCOMMITTED') ? [result('phase-done')] : [bash(ENDLESS, { usage: { output_tokens: 30_000 } })];
  const world = await scene({ github: false, script });
  const running = start(world);
  const pidFile = join(world.sandbox.root, 'editor.pid');
  await until(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8').endsWith('\n'));
  const editor = readFileSync(pidFile, 'utf8').trim();
  const isEditing = async () => (await identify(Number(editor))) !== undefined;
  const quiet = () => until(async () => (await processesIn(world.sandbox)).length === 0);
  return { ...world, running, isEditing, quiet };
}

async function expectCarriedOn({ run, repo, sessions, isEditing }) {
  expect(await isEditing()).toBe(false);
  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(0);
  expect(all).toContain('before $0.30');
  expect(sessions.seen[1].text).toContain('yours to carry on from: new.js');
  expect(await repo.git('show', 'shop/p1:new.js')).toMatch(/^half\n/);
}

test('130: Ctrl-C', async () => {
  const world = await midSlice();
  expect((await world.run('P1')).stderr).toContain('A run is already going');
  world.running.kill('SIGINT');
  expect((await world.running).exitCode).toBe(130);
  expect(await processesIn(world.sandbox)).toEqual([]);
  await expectCarriedOn(world);
});

test('a detached run can be followed, holds the plan in every worktree, and ends on --stop', async () => {
  const world = await midSlice(({ run }) => run('P1', '--detach'));
  const { run, repo, sandbox } = world;
  expect((await world.running).exitCode).toBe(0);
  await repo.git('worktree', 'add', '--quiet', '--detach', '../other', 'main');
  const second = await run('P1', '--detach', '--cwd', join(sandbox.root, 'other'));
  expect(second).toMatchObject({ exitCode: 5, all: expect.stringContaining('A run is already going') });

  const following = run('--follow');
  let shown = '';
  following.stdout.on('data', (text) => {
    shown += text;
  });
  await until(() => shown.includes('P1 Bash echo half'));
  expect((await run('--stop')).exitCode).toBe(0);
  expect((await following).exitCode).toBe(130);
  expect((await repo.yah(['where'])).stdout).toContain('exit 130: ended by yah run --stop');
  await expectCarriedOn(world);
});

test('after kill -9 the watchdog ends the agent, and the next run carries on', async () => {
  const world = await midSlice();
  world.running.kill('SIGKILL');
  await world.quiet();
  await expectCarriedOn(world);
});

test('when the watchdog dies too, the next run clears up', async () => {
  const world = await midSlice();
  const { watchdog } = JSON.parse(world.repo.read('.git/yah/run.json'));
  process.kill(watchdog.pid, 'SIGKILL');
  world.running.kill('SIGKILL');
  await world.running;
  expect(await world.isEditing()).toBe(true);
  expect((await world.run('--stop')).stdout).toContain('No run is going');
  await expectCarriedOn(world);
});

test('a process that only shares the old pid is never signalled, and holds no run up', async () => {
  const { run, repo } = await scene({ github: false, script: building });
  const bystander = spawn('sleep', ['600']);
  onTestFinished(() => void bystander.kill());
  const stale = { pid: bystander.pid, started: 'long ago' };
  const claim = JSON.stringify({ id: 'old', root: repo.path, driver: stale, watchdog: stale, pidSpace: pidSpace() });
  repo.write({ '.git/yah/run.json': claim });
  expect((await run('--stop')).stdout).toContain('No run is going');
  writeFileSync(join(repo.path, '.git/yah/run.json'), claim);
  expect((await run('P1')).exitCode).toBe(0);
  expect([bystander.exitCode, bystander.signalCode]).toEqual([null, null]);
});

test('a run in another container is alive for as long as its heartbeat is', async () => {
  const { run, repo } = await scene({ github: false });
  const driver = { pid: 1, started: 'there' };
  repo.write({ '.git/yah/run.json': JSON.stringify({ id: 'other', root: '/shop', driver, pidSpace: 'a container' }) });
  const beatAt = (time: number) => utimesSync(join(repo.path, '.git/yah/run.json'), new Date(time), new Date(time));
  beatAt(Date.now() + 3_600_000);
  expect((await run('P1')).stderr).toContain('A run is already going in /shop');
  expect((await run('--stop')).stderr).toContain('Run `yah run --stop` there');
  beatAt(0);
  expect((await run('--stop')).stdout).toContain('No run is going');
});

test('what a killed session had committed and ticked is taken, and not built again', async () => {
  const wrapped = [
    bash('echo a > a.js; yah wrap -m "Add a" --next Finish --tick First; touch ~/wrapped'),
    { delayMs: 600_000 },
  ];
  const script = () => (sessions.seen.length > 1 ? [result('phase-done')] : wrapped);
  const state = '## Plan: Shop\n- [ ] P1 Cart | branch cart\n  - [ ] First\n';
  const { run, repo, sandbox, sessions } = await scene({ script, state, github: false });
  const running = run('P1');
  await until(() => existsSync(join(sandbox.home, 'wrapped')));
  running.kill('SIGKILL');
  await until(async () => (await processesIn(sandbox)).length === 0);
  expect(await repo.git('log', '--format=%s', 'main..cart')).toBe('Add a');
  expect(await run('P1')).toMatchObject({ exitCode: 0, all: expect.stringContaining('P1 is built') });
  expect(sessions.seen[1].text).toContain('- [x] First\nNEXT: Finish');
});
