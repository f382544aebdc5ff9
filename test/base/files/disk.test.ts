import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { messageOf } from '../../../companion/src/base/errors.ts';
import { sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';

// A limit on file size cuts a write short, as a nearly full disk does.
test.skipIf(process.platform === 'win32')('a write that is cut short leaves the old file, and says why', async () => {
  const state = `## Plan: Shop\n- [ ] P1 Cart\n\n## Notes\n${'Words of my own.\n'.repeat(500)}`;
  const repo = await sandboxForTest().repo({ 'STATE.md': state }, 'Zoë’s shop');
  const yah = ['node', projectPath('plugin/dist/yah.cjs'), 'plan', 'next', 'Add the cart'];
  const { exitCode, stderr } = await repo.run('sh', ['-c', 'ulimit -f 4; exec "$@"', 'sh', ...yah]);
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/Could not write .*STATE\.md: .*ulimit -f/)]);
  expect([repo.read('STATE.md'), readdirSync(repo.path).sort()]).toEqual([state, ['.git', 'STATE.md']]);
});

test.skipIf(process.platform === 'win32')('a run that can write nothing says so, and ends', async () => {
  const repo = await sandboxForTest().repo({ 'STATE.md': '## Plan: Shop\n- [ ] P1 Cart\n' });
  const yah = ['node', projectPath('plugin/dist/yah.cjs'), 'run', 'P1'];
  const { exitCode, stderr } = await repo.run('sh', ['-c', 'ulimit -f 0; exec "$@"', 'sh', ...yah]);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('Could not write')]);
});

test.each([
  [{ code: 'ENOSPC', syscall: 'write' }, 'Could not write a file: the disk is full (ENOSPC). Free some space'],
  [{ code: 'EROFS', syscall: 'open', path: 'a.md' }, 'Could not write a.md: the disk is read-only'],
  [{ code: 'ENOENT', syscall: 'mkdir', path: 'docs' }, 'Could not create docs. Check that its folder is writable'],
  [{ code: 'ENOENT', syscall: 'open', path: 'a.md' }, 'its own words'],
  [{ code: 'EACCES', syscall: 'spawn git', path: 'git' }, 'its own words'],
])('the error %j reads %j', (fields, message) => {
  expect(messageOf(Object.assign(new Error('its own words'), fields))).toContain(message);
});

test('a text past the limit is refused unread, in a file or on stdin', async () => {
  const repo = await sandboxForTest().repo();
  const input = 'x'.repeat(4 * 2 ** 20 + 1);
  repo.write({ '.github/yah.yml': input });
  expect((await repo.yah(['verify'])).stderr).toContain('yah.yml is larger than 4 MB');
  expect((await repo.yah(['plan', 'next'], { input })).stderr).toContain('stdin is larger than 4 MB');
});

test.each(['latin1', 'utf16le'])('a plan saved as %s is not misread, and not written over', async (encoding) => {
  const saved = Buffer.from('## Plan: Café\n- [ ] P1 Crème\n', encoding);
  const repo = await sandboxForTest().repo({ 'STATE.md': saved });
  expect((await repo.yah(['plan', 'close', 'P1'])).stderr).toMatch(/STATE\.md.* is not UTF-8\. Save it as UTF-8/);
  expect(await repo.git('status', '--porcelain')).toBe('');
});
