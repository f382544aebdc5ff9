import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, claim, finish, result } from '../rig/slices.ts';
import { building, planOf, processesIn, scene, until } from './scene.ts';

const AUTO_MERGE = 'auto_merge: true\nauthors: [owner]\n';
const independent = (phases: number) => planOf(phases, ' | base main');

test('four independent phases run at once, and a kill half-way loses nothing', async () => {
  let killed = false;
  const script = ({ phase, text }) => {
    if (killed)
      return text.includes(`carry on from: src/${phase}.js`)
        ? finish({}, { message: phase })
        : [result('blocked lost work')];
    return [bash(`test -e installed && mkdir -p src && echo ${phase} > src/${phase}.js`), { delayMs: 600_000 }];
  };
  const files = {
    '.github/yah.yml': `${AUTO_MERGE}commands: { test: 'true', setup: touch installed }\n`,
    '.gitignore': 'installed\n',
  };
  const { run, repo, github, sandbox, phases } = await scene({
    script,
    state: independent(4),
    files,
    config: { auto_merge: true },
  });
  await repo.commit({ 'STATE.md': repo.read('STATE.md') });
  await repo.git('push', '--quiet');
  const labels = ['P1', 'P2', 'P3', 'P4'];
  const running = run('--jobs', '4');
  await until(
    () =>
      labels.every((label) =>
        [1, 2, 3, 4].some((job) => existsSync(`${repo.path}.worktrees/build-${job}/src/${label}.js`)),
      ) || running.exitCode !== null,
  );
  expect((await phases()).map(({ status }) => status)).toEqual(Array(4).fill('doing'));
  running.kill('SIGKILL');
  await until(async () => (await processesIn(sandbox)).length === 0);
  killed = true;
  const cleaned = await repo.yah(['worktrees', 'clean']);
  expect(cleaned.stdout.match(/kept: uncommitted: src\/P\d.js/g)).toHaveLength(4);

  const { exitCode, all } = await run('--continue');
  expect(exitCode, all).toBe(0);
  expect(github.pulls.map(({ state, base }) => `${state} ${base}`)).toEqual(Array(4).fill('MERGED main'));
  expect(labels.map((label) => github.file('main', `src/${label}.js`))).toEqual(labels.map((label) => `${label}\n`));
  expect(all.match(/(?<=\] slice )\d/g).sort()).toEqual(['1', '2', '3', '4']);
  expect(github.file('main', 'STATE.md')).toBe(independent(4));
  expect(repo.read('STATE.md').match(/\[x\] P\d .*PR #\d/g)).toHaveLength(4);
  expect(await repo.git('branch', '--show-current')).toBe('main');
  await repo.yah(['worktrees', 'clean']);
  expect(existsSync(`${repo.path}.worktrees`)).toBe(false);
});

test('a phase that needs a person holds up only what stands on it', async () => {
  const state =
    '## Plan: Shop\n- [ ] P1 Ask | branch a\n- [ ] P2 Above | branch b\n- [ ] P3 Apart | branch c | base main\n- [ ] P4 Sign | base main (you)\n';
  const script = (session) => (session.phase === 'P1' ? [result('needs-human Which one?')] : building(session));
  const { run, sessions, phases } = await scene({ script, state, github: false });
  const { exitCode, all } = await run('--jobs', 'auto');
  expect(exitCode, all).toBe(2);
  expect(all).toContain('P1 asks: Which one?\n[yah] Answer with `yah plan next --phase P1 ');
  expect(all).toContain('P4 Sign waits on you');
  expect(sessions.names().sort()).toEqual(['P1 build', 'P3 build']);
  expect((await phases()).map(({ status }) => status)).toEqual(['doing', 'open', 'closed', 'open']);
});

test('each mode pauses where it says, and --continue goes on from a new process', async () => {
  const state = `${planOf(3)}\n## Plan: Later\n- [ ] P1 Extra | base main\n`;
  const { run, sessions } = await scene({ github: false, state });
  const supervised = await run('--mode', 'supervised');
  expect([supervised.exitCode, sessions.seen.length], supervised.all).toEqual([2, 1]);
  expect(supervised.all).toContain('Paused after a slice');
  const semi = await run('--continue', '--mode', 'semi-auto');
  expect([semi.exitCode, sessions.seen.length], semi.all).toEqual([2, 2]);
  expect(semi.all).toContain('Paused after P2');
  const unattended = await run('--continue', '--mode', 'unattended');
  expect(unattended.exitCode, unattended.all).toBe(0);
  expect(sessions.names()).toEqual(['P1 build', 'P2 build', 'P3 build', 'P1 build']);
});

test('lifecycle commands come from the trunk, run in order, and a failing one stops the run', async () => {
  const moments = [
    'before_plan',
    'before_phase',
    'before_slice',
    'after_slice',
    'after_phase',
    'after_plan',
    'on_blocker',
    'on_stop',
  ];
  const command = 'echo $YAH_HOOK $YAH_PHASE $YAH_EXIT >> ~/../moments; test ! -e ~/../fail-$YAH_HOOK';
  const policy = `hooks:\n${moments.map((moment) => `  ${moment}: ${command}\n`).join('')}`;
  const replies = [[result('blocked no access')], claim({ '.github/yah.yml': 'commands: { test: test ! -e broken }' })];
  const config = { notify_command: 'echo "notified $YAH_EXIT $YAH_MESSAGE" | head -1 >> ~/../moments' };
  const { run, sandbox, phases } = await scene({ github: false, policy, config, script: () => replies.shift() });
  const seen = () => readFileSync(join(sandbox.root, 'moments'), 'utf8').trim().split('\n');
  expect((await run('--plan')).exitCode).toBe(2);
  const blocked = [
    'before_plan',
    'before_phase P1',
    'before_slice P1',
    'on_blocker P1',
    'on_stop 2',
    'notified 2 P1 is blocked: no access',
  ];
  expect(seen()).toEqual(blocked);

  sandbox.at(sandbox.root).write({ 'fail-after_phase': '', moments: '' });
  const failed = await run('--plan');
  expect(failed.exitCode, failed.all).toBe(2);
  expect(failed.all).toContain('hooks.after_phase failed with exit 1');
  expect(await phases()).toMatchObject([{ status: 'doing' }]);
  expect(seen().slice(3, 5)).toEqual(['after_slice P1', 'after_phase P1']);

  await sandbox.run('rm', ['fail-after_phase', 'moments']);
  expect((await run('--plan')).exitCode).toBe(0);
  expect(seen()).toEqual(['before_plan', 'after_phase P1', 'after_plan', 'on_stop 0', 'notified 0 plan done']);
});
