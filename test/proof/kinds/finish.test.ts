import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandboxForTest } from '../../rig/for-test.ts';

test('a discard shows what would go, needs a yes, and can be undone', async () => {
  const repo = await sandboxForTest().repo({ 'cart.js': 'old\n', '.gitignore': 'cache\n' });
  expect((await repo.yah(['finish', '--discard', '--yes'])).stderr).toContain('You are on main');
  await repo.git('switch', '--create', 'shop/p1');
  await repo.commit({ 'pay.js': 'committed\n' }, 'Add the form');
  repo.write({ 'cart.js': 'staged\n' });
  await repo.git('add', 'cart.js');
  const theirs = { '.env': 'KEY=1\n', cache: '1', 'STATE.md': '## Plan: Shop\n- [~] P1 Pay | branch shop/p1\n' };
  repo.write({ 'cart.js': 'edited\n', 'new file.js': 'untracked\n', ...theirs });

  for (const args of [[], ['--keep'], ['--yes'], ['--discard'], ['--discard', '--json']]) {
    const { stdout, exitCode } = await repo.yah(['finish', ...args]);
    expect(stdout).toMatch(/Add the form[\s\S]*new file\.js/);
    expect(exitCode).toBe(args.includes('--discard') ? 1 : 0);
    expect(repo.read('cart.js')).toBe('edited\n');
  }

  const discarded = await repo.yah(['finish', '--discard', '--yes', '--json']);
  expect(discarded.exitCode, discarded.all).toBe(0);
  expect(await repo.git('branch', '--format=%(HEAD)%(refname:short)')).toBe('*main');
  expect([repo.read('cart.js'), existsSync(join(repo.path, 'new file.js'))]).toEqual(['old\n', false]);
  expect([repo.read('.env'), repo.read('cache')]).toEqual([theirs['.env'], theirs.cache]);
  expect(repo.read('STATE.md')).toContain('- [ ] P1 Pay');

  await repo.git('reflog', 'expire', '--expire=now', '--all');
  await repo.git('gc', '--quiet', '--prune=now');
  await repo.git(...JSON.parse(discarded.stdout).undo.split(' ').slice(1));
  expect(['pay.js', 'cart.js', 'new file.js'].map(repo.read)).toEqual(['committed\n', 'edited\n', 'untracked\n']);
  expect(await repo.git('show', 'HEAD~:cart.js')).toBe('staged');
  expect(await repo.git('ls-files', '.env', 'STATE.md')).toBe('');
});
