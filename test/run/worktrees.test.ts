import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { addWorktree, cleanWorktrees } from '../../companion/src/run/worktrees.ts';
import { repoWith } from '../repo/rig.ts';

test('a worktree whose folder was deleted lets go of its branch, unless someone else made it', async () => {
  const { checkout, git, path } = await repoWith({ 'a.js': '' });
  await git('branch', 'shop/p1');
  const { root } = await addWorktree(checkout, { phase: { branch: 'shop/p1' }, local: 'any' });
  await git('worktree', 'add', '--quiet', '--lock', '-b', 'theirs', `${path}.theirs`);
  for (const folder of [root, `${path}.theirs`]) rmSync(folder, { recursive: true });
  await cleanWorktrees(checkout);
  expect((await git('worktree', 'list')).match(/\[.*\]/g)).toEqual(['[work]', '[theirs]']);
});

test('one worktree can be cleaned by its branch', async () => {
  const { checkout, git, path, yah } = await repoWith({ 'a.js': '' });
  await git('update-ref', 'refs/remotes/origin/work', 'HEAD');
  for (const branch of ['shop/p1', 'shop/p2']) {
    await git('branch', branch);
    await addWorktree(checkout, { phase: { branch }, local: 'any' });
  }
  expect((await yah(['worktrees', 'clean', 'shop/p3'])).stderr).toContain('No linked worktree holds shop/p3');
  expect((await yah(['worktrees', 'clean', 'shop/p1'])).stdout).toBe(`${path}.worktrees/shop+p1  shop/p1  removed`);
  expect((await git('worktree', 'list')).match(/\[.*\]/g)).toEqual(['[work]', '[shop/p2]']);
});
