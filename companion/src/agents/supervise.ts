import type { Writable } from 'node:stream';
import { execa } from 'execa';
import { afterAwake } from '../base/clock.ts';
import { commandOf } from '../base/files/program.ts';
import { followFamily } from './processes.ts';

export interface TimeLimits {
  timeoutMs: number;
  idleMs: number;
  signal?: AbortSignal;
}

export interface Launch extends TimeLimits {
  /** Unique. Everything the program starts inherits it, which is how its leftovers are found. */
  id: string;
  program: string;
  args: string[];
  cwd: string;
  /** Added to this process's environment. An undefined value removes the variable. */
  env: NodeJS.ProcessEnv;
  /** All of its stdin, or a function that goes on writing to it. */
  input?: string | ((stdin: Writable) => void);
  /** Answers `finished` once the program has nothing more to do, and `unfit` to end it at once. */
  onLine(line: string): 'working' | 'finished' | 'unfit';
}

export interface Exit {
  /** Why yah ended the program, if it did. */
  cutOff?: 'timeout' | 'idle' | 'aborted' | 'unfit' | 'lingered';
  /** Its last words on stderr, or why it could not be started. */
  complaint: string;
}

/** A program can send its result and then never exit. */
const LINGER_MS = 5_000;
const COMPLAINT_CHARACTERS = 2_000;

/** Runs an agent's program and hands over its output line by line. When this returns, nothing it started is alive. */
export async function supervise(launch: Launch): Promise<Exit> {
  if (launch.signal?.aborted) return { cutOff: 'aborted', complaint: '' };
  const [file, ...leading] = commandOf(launch.program);
  const { input } = launch;
  const child = execa(file, [...leading, ...launch.args], {
    cwd: launch.cwd,
    env: { ...launch.env, YAH_SESSION: launch.id },
    ...(typeof input === 'string' ? { input } : { stdin: input ? 'pipe' : 'ignore' }),
    buffer: false,
    reject: false,
  });
  if (typeof input === 'function' && child.stdin) input(child.stdin);
  const endAll = followFamily(`YAH_SESSION=${launch.id}`, child.pid);

  const exit: Exit = { complaint: '' };
  let finish = () => {};
  const over = new Promise<void>((resolve) => {
    finish = () => resolve();
  });
  const cut = (reason: Exit['cutOff']) => () => {
    exit.cutOff ??= reason;
    finish();
  };
  const after = (ms: number, reason: Exit['cutOff']) => afterAwake(ms, cut(reason));
  const abort = cut('aborted');
  const cancelDeadline = after(launch.timeoutMs, 'timeout');
  let cancelSilence = after(launch.idleMs, 'idle');
  let fault: unknown;
  launch.signal?.addEventListener('abort', abort);
  child.on('exit', finish);
  void child.then(finish);
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    exit.complaint = (exit.complaint + text).slice(-COMPLAINT_CHARACTERS);
  });
  const hear = (line: string) => {
    cancelSilence();
    try {
      const state = launch.onLine(line);
      if (state === 'unfit') cut('unfit')();
      cancelSilence = state === 'finished' ? after(LINGER_MS, 'lingered') : after(launch.idleMs, 'idle');
    } catch (error) {
      // A full disk, say. The agent must not go on unwatched.
      fault ??= error;
      finish();
    }
  };
  // Not readline, which from Node 24 also ends a line at U+2028, and JSON may hold that unescaped.
  const reading = (async () => {
    for await (const line of child.pid === undefined ? [] : child) hear(line);
  })();

  await over;
  cancelDeadline();
  launch.signal?.removeEventListener('abort', abort);
  await endAll();
  // Something that escaped could hold the pipes open for ever.
  const drain = setTimeout(() => [child.stdout, child.stderr].map((stream) => stream.destroy()), LINGER_MS);
  const { originalMessage } = (await child) as { originalMessage?: string };
  await reading;
  clearTimeout(drain);
  cancelSilence();
  if (fault) throw fault;
  return { ...exit, complaint: exit.complaint.trim() || (originalMessage ?? '') };
}
