// The rarer reasons for which a run will not start, or holds a phase. Most need no session.
import { expect, test } from 'vitest';
import { startOf } from '../../companion/src/stack/branch.ts';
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

test('a check that pushes to the trunk ends the run', async () => {
  const { run } = await built(
    `git('commit --allow-empty -m More'); git('push ../../origin.git HEAD:refs/heads/main');`,
  );
  expect(await run('P1')).toMatchObject(said(2, 'The push guard denied a check of P1'));
});

test('a plan file with a line that cannot be read stops the run', async () => {
  const { run } = await scene({ github: false, plan: '### P1 Part 1\nCap: lots\n' });
  expect(await run('P1')).toMatchObject(said(5, 'The cap "lots" cannot be read'));
});

test.each([
  [undefined, 'Correct its base in the plan.'],
  [{ phase: { label: 'P1' } }, 'Run P1 first.'],
])('a phase whose base is missing, with the parent %j, is refused: %s', (parent, advice) => {
  const refusal = { exitCode: 5, message: `P2 builds on cart, and there is no such branch. ${advice}` };
  expect(() => startOf({ phase: { label: 'P2' }, base: 'cart', parent })).toThrow(expect.objectContaining(refusal));
});

test.each([
  ['leaves its branch', [bash('git switch -c elsewhere')], 'The slice left shop/p1'],
  ['is done without a change', [], 'its branch changes nothing'],
])('a session that %s needs a person', async (_, steps, words) => {
  const { run } = await scene({ github: false, script: () => [...steps, result('phase-done')] });
  expect(await run('P1')).toMatchObject(said(2, words));
});
