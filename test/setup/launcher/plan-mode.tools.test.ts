import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectPath } from '../../rig/project.ts';
import { projectsForTest } from './projects.ts';

test('in a terminal a new task starts in plan mode, and nothing else does', async () => {
  const { sandbox, shop, recordLaunches } = await projectsForTest();
  const fresh = await sandbox.repo({ 'README.md': '# Fresh\n' }, 'fresh');
  const started = recordLaunches();
  sandbox.install('tmux');
  const inTerminal = async (repo, words: string) => {
    const tmux = ['-S', join(sandbox.root, 'tmux')];
    const line = `node '${projectPath('plugin/dist/yah.cjs')}' . ${words}; tmux wait-for -S ended`;
    await repo.run('tmux', [
      ...tmux,
      'new-session',
      '-d',
      '-c',
      repo.path,
      line,
      ';',
      'set',
      '-s',
      'exit-empty',
      'off',
      ';',
      'wait-for',
      'ended',
    ]);
    return started().args;
  };
  try {
    expect(await inTerminal(fresh, 'add refunds')).toEqual(['/yah:auto add refunds', '--permission-mode', 'plan']);
    expect(await inTerminal(fresh, 'here')).toEqual(['/yah:auto here']);
    expect(await inTerminal(fresh, '-p -- add refunds')).toEqual(['/yah:auto add refunds', '-p']);
    expect(await inTerminal(shop, 'no emails')).toEqual(['/yah:auto no emails']);
  } finally {
    await sandbox.run('tmux', ['-S', join(sandbox.root, 'tmux'), 'kill-server']);
  }
});
