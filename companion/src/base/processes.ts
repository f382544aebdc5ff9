// Questions about processes, and ending one's group. Ending a session's whole family is in agents/.

import { readlinkSync } from 'node:fs';
import { quietly, Refusal } from './errors.ts';

/** Where a pid means something. A container, a sandbox and their host can share a repository, and each has its own. */
export function pidSpace(): string {
  return quietly(() => readlinkSync('/proc/self/ns/pid')) ?? process.platform;
}

/** False only when it is known to have ended. `space` is the `pidSpace` of the process. */
export function isAlive(pid: number, space?: string): boolean {
  if (space !== undefined && space !== pidSpace()) return true;
  try {
    // Id 0 stands for this process's own group, which always answers.
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    // A sandbox refuses the question for any process outside it.
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** For `spawn`: what `killGroup` needs. On Windows a detached child would get a console window instead of a group. */
export const IN_OWN_GROUP = { detached: process.platform !== 'win32', windowsHide: true };

/** Ends a child that was started `IN_OWN_GROUP`, with all that it started. */
export function killGroup(pid: number | undefined): void {
  if (pid === undefined) return;
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  try {
    if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    else process.kill(-pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

/** What Claude Code, Codex and a run put in the environment of each command that a model starts. */
const MODEL_MARKS = ['CLAUDECODE', 'CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED', 'YAH_RUN'];

export const isStartedByAModel = () => MODEL_MARKS.some((name) => process.env[name]);

/** For what only a run's driver, or a person, may do. */
export function refuseInSlice(what: string, exitCode?: number): void {
  if (!process.env.YAH_RUN) return;
  throw new Refusal(`Inside a run, ${what} is yah's job, not a slice's. End your slice with \`yah wrap\`.`, exitCode);
}
