import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identify } from '../../companion/src/agents/processes.ts';
import { supervise } from '../../companion/src/agents/supervise.ts';
import { commandOf } from '../../companion/src/base/files/program.ts';
import { machineForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';

async function linesOf(program: string, args: string[]) {
  const { root } = machineForTest();
  const lines: string[] = [];
  const launch = { id: root, program, args, cwd: root, env: {}, timeoutMs: Infinity, idleMs: Infinity };
  const { complaint } = await supervise({ ...launch, onLine: (line) => lines.push(line) && 'working' });
  return { lines, complaint };
}

test('only a line feed ends a line of the stream, and the last needs none', async () => {
  const { lines } = await linesOf('node', ['-e', String.raw`process.stdout.write('"a\u2028b\u2029é"\r\nlast')`]);
  expect(lines).toEqual(['"a\u2028b\u2029é"', 'last']);
});

test.each([
  ['is missing', 'no-such-program', [], 'ENOENT'],
  ['is given too long an argument', 'node', ['x'.repeat(3_000_000)], 'E2BIG'],
])('a program that %s gives the reason', async (_, program, args, reason) => {
  expect(await linesOf(program, args)).toEqual({ lines: [], complaint: expect.stringContaining(reason) });
});

test.each([
  [String.raw`"%dp0%\node_modules\@a\b\bin\claude.exe"   %*`, (bin) => [join(bin, 'node_modules/@a/b/bin/claude.exe')]],
  [
    String.raw`IF EXIST "%dp0%\node.exe" (SET "_prog=%dp0%\node.exe") & "%_prog%"  "%dp0%\..\codex\codex.js" %*`,
    (bin) => [process.execPath, join(bin, '../codex/codex.js')],
  ],
  ['call something-else %*', (bin) => [join(bin, 'agent.cmd')]],
])("npm's batch file is passed by: %s", (text, expected) => {
  const { bin } = machineForTest();
  writeFileSync(join(bin, 'agent.cmd'), `@ECHO off\r\n${text}\r\n`, { mode: 0o755 });
  expect(commandOf('agent.cmd')).toEqual(expected(bin));
});

test('an orphan that hides its environment is ended with its process group', async () => {
  // As a Bash tool call does: a shell that leads a group of its own, and leaves something behind.
  const shell = `spawn('sh', ['-c', 'sleep 1.2; sleep 60 >/dev/null 2>&1 & echo $!'], { detached: true, env: {}, stdio: 'inherit' })`;
  const { lines } = await linesOf('node', ['-e', `require('child_process').${shell}`]);
  expect(lines).toEqual([expect.stringMatching(/^\d+$/)]);
  expect(await identify(Number(lines[0]))).toBeUndefined();
});

test('a sleep of the machine trips no limit, and is counted', async () => {
  const sandbox = machineForTest();
  const source = (path) => JSON.stringify(projectPath('companion/src', path));
  const driver = `import { supervise } from ${source('agents/supervise.ts')};
    import { sleptMs } from ${source('base/clock.ts')};
    const launch = { id: ${JSON.stringify(sandbox.root)}, program: 'sh', cwd: '.', env: {}, input: 'go', timeoutMs: 2000, idleMs: 1500 };
    const args = ['-c', 'read go; kill -STOP $PPID; sleep 2.2; kill -CONT $PPID; sleep 0.2; echo awake'];
    const exit = await supervise({ ...launch, args, onLine: () => 'working' });
    console.log(JSON.stringify({ ...exit, slept: sleptMs() }));`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', driver];
  const { stdout } = await sandbox.run('node', args, { cwd: projectPath() });
  expect(JSON.parse(stdout)).toEqual({ complaint: '', slept: expect.toSatisfy((ms) => ms >= 2200) });
});
