import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { machineWithSource } from '../../plugin/install.ts';

test('what setup saved follows a real install from git through an update by the real claude', async () => {
  const { sandbox, url, remove } = await machineWithSource();
  onTestFinished(remove);
  const [home, source] = [sandbox.at(sandbox.home), sandbox.at(join(sandbox.root, 'you-are-here.git'))];
  const claude = async (...args: string[]) => (await home.run('claude', ['plugin', ...args], { reject: true })).stdout;
  const installed = async () => JSON.parse(await claude('list', '--json')).find(({ id }) => id.startsWith('yah@'));
  const inShell = async (script: string, input = '') =>
    (await home.run('bash', ['-c', `. ./.bashrc; ${script}`], { input })).all;

  await claude('install', 'yah', '--marketplace', url);
  const first = await installed();
  const before = home.read('.claude/settings.json');
  const flags = [
    '--yes',
    '--tier',
    'max5',
    '--statusline',
    'command',
    '--auto-update',
    '--install-launcher',
    '.bashrc',
  ];
  await home.run(join(first.installPath, 'bin/yah'), ['setup', ...flags], { reject: true });

  await source.git('update-ref', 'HEAD', await source.git('commit-tree', '-p', 'HEAD', '-m', 'Newer', 'HEAD^{tree}'));
  await claude('marketplace', 'update', 'you-are-here');
  await claude('update', 'yah@you-are-here');
  const { version } = await installed();
  expect(version).not.toBe(first.version);
  expect(await inShell('yah --version')).toContain(`+${version}`);

  rmSync(first.installPath, { recursive: true });
  const { statusLine } = JSON.parse(home.read('.claude/settings.json'));
  expect(await inShell(statusLine.command, '{"model": {"display_name": "Opus"}}')).toContain('Opus');
  await inShell('yah setup --uninstall');
  expect(home.read('.claude/settings.json')).toBe(before);
});
