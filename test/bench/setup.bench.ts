// What setup saves, as it is run: the statusline by way of its locator, and the shell's commands.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath } from '../rig/project.ts';
import { statuslineInput } from '../rig/session.ts';
import { memoryRatio, ratio } from './measure.ts';

export default async function measure(sandbox) {
  const repo = await sandbox.repo({ 'STATE.md': '## Plan: Checkout\n- [~] P1 Cart\n- [ ] P2 Pay\n' });
  const claude = sandbox.at(sandbox.env.CLAUDE_CONFIG_DIR);
  const installPath = join(claude.path, 'plugins/cache/you-are-here/yah/0123456789ab');
  cpSync(projectPath('plugin'), installPath, { recursive: true });
  claude.write({
    'plugins/installed_plugins.json': JSON.stringify({ plugins: { 'yah@you-are-here': [{ installPath }] } }),
  });
  for (const args of [['setup', '--yes'], ['where']])
    await repo.run(join(installPath, 'bin/yah'), args, { reject: true });

  let tokens = 90_000;
  const statusline = { args: [join(sandbox.data.path, 'bin/statusline.cjs')], input: '' };
  statusline.before = () => {
    statusline.input = JSON.stringify(statuslineInput(repo.path, { tokens: tokens++ }));
  };
  statusline.before();
  const yah = (name: string, ...args: string[]) => ({
    name,
    value: ratio(sandbox, { args: [join(sandbox.data.path, 'bin/yah.cjs'), ...args] }, { pairs: 11 }),
    unit: 'x',
  });
  return [
    { name: 'Statusline as setup saves it', value: ratio(sandbox, statusline, { pairs: 61 }), unit: 'x', atMost: 1.25 },
    {
      name: 'Statusline as setup saves it: peak memory',
      value: memoryRatio(sandbox, statusline),
      unit: 'x',
      atMost: 1.5,
    },
    yah('The home view'),
    yah('yah --help', '--help'),
    yah('Completing a flag', 'completion', '--suggest', '--', 'run', '--d'),
    yah('Completing with nothing typed', 'completion', '--suggest', '--', ''),
  ];
}
