// A run on machines that sleep, hide processes, or have an old git.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { identify, isRunning } from '../../companion/src/agents/processes.ts';
import { requireCheckout } from '../../companion/src/base/git/checkout.ts';
import { checkGit } from '../../companion/src/base/versions.ts';
import { pidFile, readRunStatus, saveRunStatus } from '../../companion/src/run/status.ts';
import { machineForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';

const program = ({ bin }, name, code) => writeFileSync(join(bin, name), `#!/bin/sh\n${code}\n`, { mode: 0o755 });

test.each([
  ['ends', ''],
  ['is killed', 'process.kill(process.pid, "SIGKILL")'],
])('the machine is kept awake until the driver %s', async (_, ending) => {
  const sandbox = machineForTest();
  for (const name of ['systemd-inhibit', 'caffeinate']) {
    program(sandbox, name, 'for last; do :; done; echo held > "$HOME/log"; "$last"; echo freed >> "$HOME/log"');
  }
  const driver = `import { keepAwake } from './companion/src/agents/awake.ts'; keepAwake(); ${ending}`;
  await sandbox.run('node', ['--import', 'tsx', '--input-type=module', '-e', driver], { cwd: projectPath() });
  await expect.poll(() => sandbox.at(sandbox.home).read('log')).toBe('held\nfreed\n');
});

test('a live run does not read as dead where macOS refuses `ps` and `kill`', async () => {
  const sandbox = machineForTest();
  const driver = await identify(process.pid);
  program(sandbox, 'ps', 'echo Operation not permitted >&2; exit 1');
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  vi.spyOn(process, 'kill').mockImplementation((pid) => {
    throw Object.assign(new Error('refused'), { code: pid === driver.pid ? 'EPERM' : 'ESRCH' });
  });
  expect([await isRunning(driver), await isRunning({ ...driver, pid: driver.pid + 1 })]).toEqual([true, false]);
});

test('a run whose pid is hidden by a Linux sandbox is told by its heartbeat', async () => {
  const checkout = requireCheckout((await machineForTest().repo()).path);
  saveRunStatus(checkout, { pid: 2 ** 30, pidSpace: 'outside' });
  const states = [Date.now(), Date.now() + 120_000].map((now) => readRunStatus(checkout, now).state);
  expect(states).toEqual(['running', 'died']);
});

test('a status that cannot be put in place is written over the old one, and never throws', async () => {
  const checkout = requireCheckout((await machineForTest().repo()).path);
  mkdirSync(`${pidFile(checkout)}.${process.pid}.tmp`, { recursive: true });
  saveRunStatus(checkout, { pid: process.pid, exit: 0 });
  expect(readRunStatus(checkout).state).toBe('ended');
  vi.stubEnv('CLAUDE_CONFIG_DIR', join(checkout.root, 'README.md'));
  expect(() => saveRunStatus(checkout, { pid: process.pid })).not.toThrow();
});

test('a git that is too old is named, with the version needed', async () => {
  const sandbox = machineForTest();
  await checkGit(sandbox.root);
  program({ bin: sandbox.home }, 'git', 'echo git version 2.9.5');
  vi.stubEnv('PATH', sandbox.home);
  await expect(checkGit(sandbox.root)).rejects.toThrow('git is 2.9.5, and yah needs 2.34 or newer');
});
