// The one process that the statusline starts: the user's own statusline, when they asked yah to keep it.
import { spawn, spawnSync } from 'node:child_process';
import type { HookInput } from '../hook-io/hook.ts';

const PATIENCE_MS = 5_000;
const OUTPUT_LIMIT = 64 * 1024;
const onWindows = process.platform === 'win32';

/** What the command prints for the same input. A failing or hung one gives what it had printed. */
export function runWrapped(command: string, input: HookInput): Promise<string> {
  const child = spawn(command, {
    // On Windows, Claude Code runs a statusline in Git Bash, which sets MSYSTEM, or else in PowerShell.
    shell: onWindows ? (process.env.MSYSTEM ? 'bash.exe' : 'powershell.exe') : true,
    detached: !onWindows,
    windowsHide: true,
    stdio: ['pipe', 'pipe', 'ignore'],
    env: { ...process.env, YAH_WRAPPED_STATUSLINE: '1' },
  });
  child.stdin.on('error', () => {}).end(JSON.stringify(input));
  return new Promise((resolve) => {
    let output = '';
    const finish = () => resolve(output.trimEnd());
    const giveUp = () => {
      endTree(child.pid);
      finish();
    };
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > OUTPUT_LIMIT) giveUp();
    });
    child.on('error', finish).on('close', finish);
    // What it left in the background, to refresh a cache perhaps, may hold the pipe open and is its own affair.
    child.on('exit', () => setTimeout(finish, 100));
    setTimeout(giveUp, PATIENCE_MS);
    // Claude Code cancels a statusline when the next refresh is due.
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, giveUp);
  });
}

function endTree(pid: number | undefined): void {
  if (pid === undefined) return;
  try {
    if (onWindows) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    else process.kill(-pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}
