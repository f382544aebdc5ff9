// The rarer reasons for which a run will not start, or holds a phase. Most need no session.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requireCheckout } from '../../companion/src/base/git/checkout.ts';
import { recordAs } from '../../companion/src/run/safety/leftovers.ts';
import { takeSurvey } from '../../companion/src/run/survey.ts';
import { startOf } from '../../companion/src/stack/branch.ts';
import { sandboxForTest } from '../rig/for-test.ts';
import { bash, result } from '../rig/slices.ts';
import { planOf, scene } from './scene.ts';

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
async function built(check: string, fields = '') {
  const files = {
    '.github/yah.yml': 'commands: { test: node check.cjs }',
    'check.cjs': `const git = (words) => require('node:child_process').spawnSync('git', words.split(' '));\n${check}`,
  };
  const made = await scene({ github: false, files, state: `## Plan: Shop\n- [x] P1 Cart | branch cart${fields}\n` });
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

const IN_A_COPY = `if (process.cwd().includes('yah-trial-'))`;
const ENTER_THE_ORIGINAL = `process.chdir(require('node:fs').readFileSync('.git/objects/info/alternates', 'utf8').trim() + '/../..');`;

test.each([
  ['pushes to the trunk', `{ ${ENTER_THE_ORIGINAL} ${SHIP} }`, 'The push rails denied a test of P1'],
  ['fails with the fix too', 'process.exit(1);', 'The fix gate cannot tell'],
])("a test that, in the gate's copy, %s needs a person", async (_, check, words) => {
  const { run } = await built(`${IN_A_COPY} ${check}`, ' | kind fix');
  expect(await run('P1')).toMatchObject(said(2, words));
});

test('unfinished work that cannot be committed where it lies holds the run, and stays', async () => {
  const { run, repo } = await built('');
  await repo.git('merge', '--no-ff', '--no-commit', '--strategy=ours', 'cart');
  expect(await run('P1')).toMatchObject(said(5, 'on main is in the way: a merge is under way.'));
  await repo.git('merge', '--abort');

  repo.write({ 'half.js': 'half' });
  recordAs(requireCheckout(repo.path), 'work', ['half.js']);
  expect(await run('P1')).toMatchObject(said(5, 'on main is in the way: half.js.'));

  await repo.git('switch', '--quiet', '--create', 'other');
  writeFileSync(join(repo.path, '.git/hooks/pre-commit'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  expect(await run('P1')).toMatchObject(said(5, 'on other is in the way: git commit failed'));
  expect([await repo.git('branch', '--show-current'), repo.read('half.js')]).toEqual(['other', 'half']);
});

test.each([
  ['Gone', 'The plan "Gone" is no longer in STATE.md'],
  ['Shop', 'The cap "lots" cannot be read'],
])('a survey of the plan %s stops the run: %s', async (title, words) => {
  const repo = await sandboxForTest().repo({ 'STATE.md': planOf(1), 'plan.md': '### P1 Part 1\nCap: lots\n' });
  const setting = { project: { checkout: requireCheckout(repo.path) }, scope: { plan: { title } } };
  await expect(takeSurvey(setting)).rejects.toThrow(words);
});

test.each([
  [undefined, 'Correct its base in the plan.'],
  [{ phase: { label: 'P1' } }, 'Run P1 first.'],
])('a phase whose base is missing, with the parent %j, is refused: %s', (parent, advice) => {
  const refusal = { exitCode: 5, message: `P2 builds on cart, and there is no such branch. ${advice}` };
  expect(() => startOf({ phase: { label: 'P2' }, base: 'cart', parent })).toThrow(expect.objectContaining(refusal));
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
