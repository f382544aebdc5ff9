// In this format HEAD is a stub, and only git itself knows the branch.
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandboxForTest } from '../../rig/for-test.ts';

test('with refs in reftable format the branch is still known, so a wrap commits nothing to a trunk', async () => {
  if (!process.env.YAH_TEST_NEW_GIT) throw new Error('Set YAH_TEST_NEW_GIT to git 2.48 or later.');
  const sandbox = sandboxForTest();
  rmSync(join(sandbox.bin, 'git'));
  symlinkSync(process.env.YAH_TEST_NEW_GIT, join(sandbox.bin, 'git'));
  const repo = await sandbox.repo();
  await repo.git('refs', 'migrate', '--ref-format=reftable');
  const wrap = () => repo.yah(['wrap', '--message', 'Add a', '--next', 'Add b']);

  repo.write({ 'a.js': '' });
  expect((await wrap()).stderr).toContain('You are on main');
  await repo.git('switch', '--detach');
  expect((await wrap()).stderr).toMatch(/detached|no branch/i);
  await repo.git('switch', '--create', 'cart');
  expect((await wrap()).exitCode).toBe(0);
  expect(await repo.git('log', '--format=%s', 'main..cart')).toBe('Add a');
});
