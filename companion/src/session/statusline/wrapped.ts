// The only process that the statusline command starts: the user's own statusline, when they asked yah to keep it.

import { spawn } from 'node:child_process';
import type { HookInput } from '../../base/hook-io.ts';
import { IN_OWN_GROUP, killGroup } from '../../base/processes.ts';
import { keptStatuslineOptions } from './commands.ts';

const PATIENCE_MS = 5_000;
const OUTPUT_LIMIT = 64 * 1024;

/** What the command prints for the same input. A failing or hung one gives what it had printed. */
export function runWrapped(command: string, input: HookInput): Promise<string> {
  const child = spawn(command, { ...keptStatuslineOptions(), ...IN_OWN_GROUP, stdio: ['pipe', 'pipe', 'ignore'] });
  child.stdin.on('error', () => {}).end(JSON.stringify(input));
  return new Promise((resolve) => {
    let output = '';
    const finish = () => resolve(output.trimEnd());
    const giveUp = () => {
      killGroup(child.pid);
      finish();
    };
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > OUTPUT_LIMIT) giveUp();
    });
    child.on('error', finish).on('close', finish);
    // A process that it left in the background, to refresh a cache perhaps, may hold the pipe open. That one is not waited for.
    child.on('exit', () => setTimeout(finish, 100));
    setTimeout(giveUp, PATIENCE_MS);
    // Claude Code cancels a statusline when the next refresh is due.
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, giveUp);
  });
}
