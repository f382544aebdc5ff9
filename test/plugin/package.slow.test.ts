// `yah` installed by npm, away from this checkout and its node_modules.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { sandboxForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';
import { checkoutRewrite, NEXT, snapshotProject } from './install.ts';

const sources = {
  'npm pack': async (sandbox) => {
    const { stdout } = await sandbox.run('npm', ['pack', '--silent', projectPath()], { reject: true });
    return join(sandbox.root, stdout);
  },
  'a git URL': async (sandbox) => `git+${pathToFileURL(await snapshotProject(sandbox))}`,
};

test.each(Object.keys(sources))('yah works when installed from %s', async (source) => {
  const sandbox = sandboxForTest({ isNew: true, homeName: 'my home (work)' });
  const prefix = join(sandbox.home, 'npm');
  const install = ['install', '--global', '--prefix', prefix, '--no-audit', await sources[source](sandbox)];
  expect(await sandbox.run('npm', install)).toMatchObject({ exitCode: 0 });
  const [bin, modules] = process.platform === 'win32' ? ['', 'node_modules'] : ['bin', 'lib/node_modules'];
  expect(readdirSync(join(prefix, modules, 'you-are-here'))).not.toContain('node_modules');

  const repo = await checkoutRewrite(sandbox);
  const yah = async (...args: string[]) => (await repo.run(join(prefix, bin, 'yah'), args, { reject: true })).stdout;
  expect(await yah('where')).toContain(NEXT);
  expect(await yah('context', 'PaymentForm')).toContain('src/PaymentForm.tsx');
  expect(await yah('guide', 'fix')).toContain('# A fix');
  expect(await yah('run', '--dry-run')).toContain(join(prefix, modules, 'you-are-here', 'plugin'));
});
