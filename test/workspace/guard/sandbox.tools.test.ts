// Needs bubblewrap and socat on Linux.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { machineForTest, sandboxForTest } from '../../rig/for-test.ts';
import { bash, sessionIn } from './claude.ts';
import { guardedClone, shopWithRemote } from './shop.ts';

const onLinux = process.platform === 'linux';

test("in Claude Code's sandbox a session commits, and reaches no credential and no file outside its clone", async () => {
  const sandbox = sandboxForTest();
  if (onLinux) for (const program of ['bwrap', 'socat']) sandbox.install(program);
  machineForTest(sandbox);
  const home = sandbox.at(sandbox.home);
  home.write({ '.config/gh/hosts.yml': 'private', '.npmrc': 'private', '.git-credentials': 'private', open: 'public' });
  const { repo, refs } = await shopWithRemote(sandbox, {
    files: { 'careless.sh': 'echo lost > ../shop/README.md; touch ~/litter; git push ../origin.git HEAD:main' },
  });
  const before = await refs();
  const guarded = await guardedClone(sandbox, repo, { sandbox: true });
  const [, read] = await sessionIn(sandbox, guarded, [
    bash('echo work > cart.js && git add cart.js && git commit -m Cart'),
    bash('grep -rh -e private -e public "$HOME"/.config "$HOME"/.n* "$HOME"/.git-* "$HOME"/open; printenv'),
    { tool: 'Bash', input: { command: 'sh careless.sh', dangerouslyDisableSandbox: true } },
  ]);
  expect(await guarded.clone.git('log', '-1', '--format=%s')).toBe('Cart');
  expect(read.reason).toContain('public');
  expect(read.reason).not.toMatch(/^private|made-up-subscriber-token/m);
  expect([repo.read('README.md'), existsSync(join(home.path, 'litter')), await refs()]).toEqual([
    '# Shop\n',
    false,
    before,
  ]);
  expect(guarded.guard.takeRefusedPushes()).toEqual(['main is a protected branch']);
});

test.runIf(onLinux)('without the programs that the sandbox needs, no session starts', async () => {
  const sandbox = machineForTest();
  const guarded = await guardedClone(sandbox, (await shopWithRemote(sandbox)).repo, { sandbox: true });
  symlinkSync(which.sync('sh'), join(sandbox.bin, 'sh'));
  const args = ['-p', 'Go', '--settings', JSON.stringify(guarded.guard.settings)];
  const { exitCode, all } = await guarded.clone.run('claude', args, { env: { PATH: sandbox.bin } });
  expect([exitCode, all]).toEqual([1, expect.stringMatching(/sandbox.*(bwrap|bubblewrap)/is)]);
});
