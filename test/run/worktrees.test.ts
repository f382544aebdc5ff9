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
