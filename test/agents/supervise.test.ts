import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { supervise } from '../../companion/src/agents/supervise.ts';
import { commandOf } from '../../companion/src/base/files/program.ts';
import { machineForTest } from '../rig/for-test.ts';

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
