import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startupFile } from '../../../companion/src/setup/launcher/startup-file.ts';
import { sandboxForTest } from '../../rig/for-test.ts';

test.each([
  ['darwin', [], '.bash_profile'],
  ['darwin', ['.bash_profile', '.profile'], '.bash_profile'],
  ['darwin', ['.bash_login'], '.bash_login'],
  ['darwin', ['.profile'], '.bashrc'],
  ['linux', ['.bash_profile'], '.bashrc'],
])("bash's launcher on %s beside %j goes in %s", async (platform, present, file) => {
  const sandbox = sandboxForTest();
  sandbox.at(sandbox.home).write(Object.fromEntries(present.map((name) => [name, ''])));
  vi.stubEnv('HOME', sandbox.home).stubEnv('USERPROFILE', sandbox.home);
  const spy = vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
  onTestFinished(() => {
    spy.mockRestore();
    vi.unstubAllEnvs();
  });
  expect((await startupFile({ shell: 'bash' })).path).toBe(join(sandbox.home, file));
});
