// The scripts that version 0.1.0's setup wrote stay on a machine when the plugin is updated under them.
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { firstRelease } from '../rig/first-release.ts';
import { sandboxForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';

test("the old launcher and statusline start today's plugin", async () => {
  const sandbox = sandboxForTest({ isNew: true });
  const cli = await firstRelease(sandbox);
  await sandbox.run(process.execPath, [cli, 'setup', '--yes'], { reject: true });
  const plugin = join(cli, '..', '..');
  rmSync(plugin, { recursive: true });
  symlinkSync(projectPath('plugin'), plugin, 'junction');

  const start = (name: string, args: string[], input = '') =>
    sandbox.run(process.execPath, [join(sandbox.data.path, 'bin', name), ...args], { input });
  expect((await start('yah.cjs', ['--help'])).stdout).toContain('yah help all');
  expect((await start('statusline.cjs', [], '{"model":{"display_name":"Opus"}}')).stdout).toContain('Opus');
});
