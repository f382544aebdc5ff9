// A run that the first release left half done goes on under this one. That release's own bundles make the mess.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { firstRelease } from '../rig/first-release.ts';
import { bash, claim, result, verdict } from '../rig/slices.ts';
import { planOf, processesIn, scene, until } from './scene.ts';

const HALF_DONE =
  'echo one > one.js; yah wrap -m One --next Two --tick First; echo two > two.js; echo new > old.js; rm gone.js; touch ~/half';

test.each([
  ['in place, stopped', [], 'SIGINT', false],
  ['in place, killed, with a tracked plan', [], 'SIGKILL', true],
  ['with --worktree, killed', ['--worktree'], 'SIGKILL', false],
])('%s', async (_, flags, signal, isTracked) => {
  const script = ({ phase, kind }) => {
    if (kind === 'judge') return verdict();
    if (phase === 'P1') return claim({ 'first.js': '' });
    return existsSync(half) ? [result('phase-done')] : [bash(HALF_DONE), { delayMs: 600_000 }];
  };
  const state = `${planOf(2)}  - [ ] First\n`;
  const { run, repo, sandbox, sessions, phases } = await scene({
    script,
    state,
    github: false,
    files: { 'old.js': 'old\n', 'gone.js': '' },
  });
  const half = join(sandbox.home, 'half');
  // Only keys that both releases know.
  await repo.commit({
    '.github/yah.yml': 'commands: { test: test ! -e broken }\n',
    ...(isTracked && { 'STATE.md': state }),
  });
  const running = repo.run(process.execPath, [await firstRelease(sandbox), 'run', '--plan', ...flags]);
  await until(() => existsSync(half) || running.exitCode !== null);
  running.kill(signal);
  await until(async () => (await processesIn(sandbox)).length === 0);
  repo.write({ 'mine.txt': 'mine' });
  sessions.seen.length = 0;

  const { exitCode, all } = await run('--continue');
  expect(exitCode, all).toBe(0);
  const slices = sessions.seen.filter(({ phase }) => phase);
  expect(slices.map(({ phase }) => phase)).toEqual(['P2']);
  expect(slices[0].text).toMatch(/- \[x\] First\nNEXT: Two\nUNCOMMITTED.*gone.js, old.js, two.js/);
  const built = flags.length > 0 ? 'shop/p2' : 'refs/yah/heads/shop/p2';
  expect(await repo.git('diff', '--name-status', 'shop/p1', built, '--no-renames')).toBe(
    'D\tgone.js\nM\told.js\nA\tone.js\nA\ttwo.js',
  );
  expect(await phases()).toMatchObject([{ status: 'closed' }, { status: 'closed' }]);
  expect(repo.read('mine.txt')).toBe('mine');
  expect(await repo.git('ls-files', '-v')).not.toMatch(/^S/m);
  expect(repo.read('.git/info/exclude')).not.toContain('Until the yah run');
});
