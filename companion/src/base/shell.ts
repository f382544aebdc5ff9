import { spawn } from 'node:child_process';
import { onExit } from 'signal-exit';
import { afterAwake } from './clock.ts';
import { withoutGitLocation } from './git/git.ts';
import { IN_OWN_GROUP, killGroup } from './processes.ts';

export interface ShellOptions {
  cwd: string;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  timeoutMs: number;
}

export interface ShellResult {
  /** Absent when a signal ended the command. */
  exitCode?: number;
  timedOut: boolean;
  /** Both streams as they came. A long output keeps its start and its end. */
  output: string;
}

const KEPT_CHARACTERS = 1_000_000;
const DRAIN_MS = 1000;

/** Runs a shell command. However it ends, nothing that it started is left running. Rejects when aborted. */
export async function runShell(command: string, { cwd, env, signal, timeoutMs }: ShellOptions): Promise<ShellResult> {
  signal?.throwIfAborted();
  const child = spawn(command, {
    cwd,
    env: { ...withoutGitLocation(), ...env },
    shell: true,
    ...IN_OWN_GROUP,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const streams = [child.stdout, child.stderr];
  let start = '';
  let end = '';
  for (const stream of streams) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      if (start.length < KEPT_CHARACTERS) start += text;
      else end = (end.length > 2 * KEPT_CHARACTERS ? end.slice(-KEPT_CHARACTERS) : end) + text;
    });
  }

  const stop = () => killGroup(child.pid);
  let timedOut = false;
  let cancelTimer = afterAwake(timeoutMs, () => {
    timedOut = true;
    stop();
  });
  const stopWatchingExit = onExit(stop);
  signal?.addEventListener('abort', stop);
  child.on('exit', () => {
    // On Windows an id whose process has ended names no group, and may be another's already.
    if (process.platform !== 'win32') stop();
    cancelTimer();
    // A daemon that left the group, as Gradle's does, may hold the pipes open for ever.
    cancelTimer = afterAwake(DRAIN_MS, () => streams.map((stream) => stream.destroy()));
  });
  try {
    const code = await new Promise<number | null>((resolve, reject) => child.on('close', resolve).on('error', reject));
    signal?.throwIfAborted();
    return { exitCode: code ?? undefined, timedOut, output: start + end };
  } finally {
    cancelTimer();
    stopWatchingExit();
    signal?.removeEventListener('abort', stop);
  }
}
