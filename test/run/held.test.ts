// The rarer reasons for which a run will not start, or holds a phase. Most need no session.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, result } from '../rig/slices.ts';
import { scene } from './scene.ts';

const said = (exitCode: number, words: string) => ({ exitCode, all: expect.stringContaining(words) });

test('a run is refused when its arguments or git leave it nothing to do', async () => {
  const { run, repo } = await scene({ github: false, phases: 2 });
  expect(await run('--continue')).toMatchObject(said(5, 'no earlier run'));
  expect((await run('--follow')).all).toContain('No run has been started');
  expect(await run('12', '--plan')).toMatchObject(said(5, '--plan starts at a phase'));
  expect(await run('P2', '--plan', '--until', 'P1')).toMatchObject(said(5, 'comes before P2'));
  await repo.commit({ '.github/yah.yml': 'verify: ci' });
  expect(await run('P1')).toMatchObject(said(5, 'no GitHub remote'));
  await repo.git('switch', '--quiet', '--create', 'mine');
  repo.write({ 'STATE.md': '# Notes\n' });
  expect(await run()).toMatchObject(said(5, 'has no plan'));
  await repo.git('config', 'user.name', '');
  expect(await run('P1')).toMatchObject(said(5, 'does not know who you are'));
});

/** P1 was built and closed by hand, so a run goes straight to its checks. */
async function built(check: string) {
  const files = {
    '.github/yah.yml': 'commands: { test: node check.cjs }',
    'check.cjs': `const git = (words) => require('node:child_process').spawnSync('git', words.split(' '));\n${check}`,
  };
  const made = await scene({ github: false, files, state: `## Plan: Shop\n- [x] P1 Cart | branch cart\n` });
  const script = `git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git fetch -q
    git switch -qc cart; touch cart.js; git add cart*; git commit -qm Cart; git switch -q main`;
  await made.repo.run('sh', ['-ec', script], { reject: true });
  return made;
}

const COMMIT = `git('commit --allow-empty -m More');`;
const SHIP = `${COMMIT} git('push origin HEAD:main');`;

test.each([
  ['pushes to the trunk', SHIP, 'The push rails denied a check of P1'],
  ['commits', COMMIT, 'moved while its checks ran'],
])('a check that %s needs a person', async (_, check, words) => {
  const { run } = await built(check);
  expect(await run('P1')).toMatchObject(said(2, words));
});

test('a branch that a person has checked out elsewhere is left to them', async () => {
  const { run, repo, sandbox } = await built('');
  await repo.git('worktree', 'add', '--quiet', join(sandbox.root, 'mine'), 'cart');
  expect(await run('P1')).toMatchObject(said(2, 'is checked out in'));
});

test.each([
  ['leaves its branch', [bash('git switch -c elsewhere')], 'The session left shop/p1'],
  ['is done without a change', [], 'its branch changes nothing'],
])('a session that %s needs a person', async (_, steps, words) => {
  const { run } = await scene({ github: false, script: () => [...steps, result('phase-done')] });
  expect(await run('P1')).toMatchObject(said(2, words));
});
