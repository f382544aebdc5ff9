// git for the measured hot paths, where loading simple-git would add half to the time.
import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { Refusal } from '../refusal.ts';

// A git hook that calls yah exports these, and they would point git away from `cwd`.
const INHERITED_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR)$/;

/** This process's environment, less what ties git to one repository. */
export function withoutGitLocation(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED_LOCATION.test(name)));
}

export const subcommandOf = (args: string[]) => args.find((arg, at) => !arg.startsWith('-') && args[at - 1] !== '-c');

export function notStarted(cwd: string): Refusal {
  return new Refusal(
    existsSync(cwd)
      ? 'git did not start. Install git and put it on PATH.'
      : `The folder ${cwd} is gone, so git cannot run there.`,
  );
}

const SPAWNING = { maxBuffer: Infinity, windowsHide: true };

interface DirectOptions {
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Exit codes besides 0 that are an answer. */
  accept?: number[];
  /** Milliseconds after which git is ended and the call fails. */
  timeout?: number;
}

/** Runs git and returns its output as it came. */
export function gitBytes(cwd: string, args: string[], options: DirectOptions = {}): Promise<Buffer> {
  const env = { ...withoutGitLocation(), GIT_OPTIONAL_LOCKS: '0', ...options.env };
  return new Promise((resolve, reject) => {
    const settings = { ...SPAWNING, cwd, env, encoding: 'buffer', timeout: options.timeout } as const;
    const child = execFile('git', args, settings, (error, out, err) => {
      if (!error || options.accept?.includes(Number(error.code))) resolve(out);
      else if (error.code === 'ENOENT') reject(notStarted(cwd));
      else reject(new Refusal(`git ${subcommandOf(args)} failed: ${err.toString().trim() || error.message}`));
    });
    // When git ends before it has read everything, its exit code tells why.
    child.stdin?.on('error', () => {}).end(options.input);
  });
}

export async function gitLine(cwd: string, args: string[], options?: DirectOptions): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString().trimEnd();
}

/** The id of what a revision names, or undefined when there is none. */
export async function objectId(cwd: string, revision: string): Promise<string | undefined> {
  return (await gitLine(cwd, ['rev-parse', '--quiet', '--verify', revision], { accept: [1] })) || undefined;
}

/** The records that a command run with `-z` prints. */
export async function gitRecords(cwd: string, args: string[], options?: DirectOptions): Promise<string[]> {
  return (await gitBytes(cwd, args, options)).toString().split('\0').slice(0, -1);
}

/** The same for a hook, which cannot wait long nor pay for streams. Undefined when git fails or takes too long. */
export function gitRecordsWithin(timeout: number, cwd: string, args: string[], input?: string): string[] | undefined {
  const env = { ...withoutGitLocation(), GIT_OPTIONAL_LOCKS: '0' };
  const { status, stdout } = spawnSync('git', args, { ...SPAWNING, cwd, env, input, timeout });
  return status === 0 ? stdout.toString().split('\0').slice(0, -1) : undefined;
}
