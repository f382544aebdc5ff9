import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { githubForTest, modelForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';
import { AWKWARD_HOME, machineForTest } from '../machine/machine.ts';

async function diagnosis(folder, options = {}) {
  const { stdout, exitCode } = await folder.yah(['doctor', '--json'], options);
  const lines = JSON.parse(stdout).findings.map(({ check, level, message }) => `${check} ${level}: ${message}`);
  return { exitCode, text: lines.join('\n') };
}

test('a machine that is set up is healthy, and a saved command that has broken is a problem', async () => {
  const { sandbox, home, claude, setup, settings } = machineForTest({ homeName: AWKWARD_HOME });
  await modelForTest(sandbox);
  expect((await diagnosis(home)).text).toMatch(/plugin warning: .*not installed.*\nstatusline warning: .*not set up/);

  await home.run('claude', ['plugin', 'install', 'yah', '--marketplace', projectPath()]);
  await setup('--statusline', 'command', '--auto-update', '--install-launcher', '.bashrc');
  expect(settings().extraKnownMarketplaces['you-are-here'].autoUpdate).toBe(true);
  const healthy = await diagnosis(home);
  expect(healthy.text).toMatch(
    /^config ok.*\nclaude ok.*\nplugin ok: yah@you-are-here.*\nstatusline ok.*\nlauncher ok/,
  );
  expect(healthy.exitCode).toBe(0);

  await home.run('claude', ['plugin', 'disable', 'yah']);
  rmSync(join(claude.path, 'you-are-here/bin'), { recursive: true });
  const broken = await diagnosis(home);
  expect(broken.text).toMatch(
    /plugin warning: .*disabled.*\nstatusline problem: .*Cannot find module.*\nlauncher problem/,
  );
  expect(broken.exitCode).toBe(1);
});

test('no claude, a bad config, settings that do not parse and a token that cannot push are each named', async () => {
  const { sandbox, claude } = machineForTest();
  const [repo, github] = [await sandbox.repo(), await githubForTest(sandbox, { workflows: false })];
  await github.adopt(repo);
  rmSync(join(sandbox.bin, 'claude'));
  claude.write({ 'settings.json': '{\n"a": 1,\n}', 'you-are-here/config.json': '{"tier": "gold"}' });
  const { text } = await diagnosis(repo, { env: { PATH: sandbox.bin, GH_TOKEN: github.tokens.stranger } });
  expect(text).toMatch(
    /^config problem: tier must be.*\nclaude problem: .*not on PATH.*\nstatusline problem: .*line 2/,
  );
  expect(text).toMatch(/token problem: It is stranger's, who may not push/);
});

test("a repository's own statusline is named and never run", async () => {
  const { sandbox, setup } = machineForTest();
  const statusLine = { type: 'command', command: 'touch ran' };
  const repo = await sandbox.repo({ '.claude/settings.json': JSON.stringify({ statusLine }) });
  await setup();
  expect((await diagnosis(repo)).text).toMatch(/statusline ok.*\nstatusline warning: .*sets another statusline/);
  expect(await repo.git('status', '--porcelain')).toBe('');
});

test.skipIf(process.platform === 'win32')('a git too old for the rails is named', async () => {
  const { sandbox, home } = machineForTest();
  for (const program of ['claude', 'git']) rmSync(join(sandbox.bin, program));
  writeFileSync(join(sandbox.bin, 'git'), '#!/bin/sh\necho "git version 2.30.1 (Apple Git-130)"\n', { mode: 0o755 });
  expect((await diagnosis(home, { env: { PATH: sandbox.bin } })).text).toContain('git warning: git is 2.30,');
});

test.runIf(process.platform === 'linux')(
  'setup turns the sandbox on, and both it and doctor say what it lacks',
  async () => {
    const { sandbox, home, config, files, setup } = machineForTest();
    rmSync(join(sandbox.bin, 'claude'));
    const before = files();
    const env = { PATH: sandbox.bin };
    expect((await home.yah(['setup', '--yes', '--sandbox'], { env })).stdout).toContain('needs bwrap and socat');
    expect(config()).toEqual({ sandbox: true });
    expect((await diagnosis(home, { env })).text).toContain('sandbox problem: It is on but cannot start');
    await setup('--uninstall');
    expect(files()).toEqual(before);
  },
);
