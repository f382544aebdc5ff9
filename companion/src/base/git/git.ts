// The only place that starts git. `git` and `tryGit` write or reach a remote, through simple-git. The others only read,
// with a plain spawn, since loading that library would add half to the time of a short command.
import { existsSync } from 'node:fs';
import { Refusal } from '../errors.ts';

export interface GitOptions {
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
  signal?: AbortSignal;
}

interface ReadOptions extends Omit<GitOptions, 'signal'> {
  /** Exit codes besides 0 that are an answer. */
  accept?: number[];
  /** Milliseconds after which git is ended and the call fails. */
  timeout?: number;
}

export interface GitResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

export class GitFailure extends Refusal {
  constructor(
    args: string[],
    readonly result: GitResult,
  ) {
    const subcommand = args.find((arg, at) => !arg.startsWith('-') && args[at - 1] !== '-c');
    super(`git ${subcommand} failed: ${(result.stderr || result.stdout).trim() || `exit ${result.exitCode}`}`);
  }
}

// A git hook that calls yah exports these, and they would point git away from `cwd`.
const INHERITED_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR)$/;

/** This process's environment, less what ties git to one repository. */
export function withoutGitLocation(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED_LOCATION.test(name)));
}

const environment = (added?: NodeJS.ProcessEnv) => ({ ...withoutGitLocation(), GIT_OPTIONAL_LOCKS: '0', ...added });

// Loaded on demand: the push guard seldom needs a process, and this module would add a tenth to its time.
const childProcess = () => process.getBuiltinModule('node:child_process');

const SPAWNING = { maxBuffer: Infinity, windowsHide: true };

function notStarted(cwd: string): Refusal {
  return new Refusal(
    existsSync(cwd)
      ? 'git did not start. Install git and put it on PATH.'
      : `The folder ${cwd} is gone, so git cannot run there.`,
  );
}

function readFailure(cwd: string, args: string[], code: unknown, stderr: string): Refusal {
  return code === 'ENOENT'
    ? notStarted(cwd)
    : new GitFailure(args, { exitCode: Number(code) || 1, stdout: '', stderr });
}

/** Runs git and reports how it ended. For commands whose exit code is the answer. */
export async function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  if (!existsSync(cwd)) throw notStarted(cwd);
  const { simpleGit } = await import('simple-git');
  const env = environment(options.env);
  let result: GitResult | undefined;
  await simpleGit({
    baseDir: cwd,
    abort: options.signal,
    input: () => options.input,
    // The default also waits on a 50 ms timer, which holds the process open.
    completion: { onClose: true, onExit: false },
    // The user's own environment and config are trusted.
    allowEnvironment: [...Object.keys(process.env), ...Object.keys(env)],
    allowConfig: ['*'],
    unsafe: { allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
    errors: (error, { exitCode, stdOut, stdErr }) => {
      if (options.signal?.aborted) return error;
      if (exitCode < 0) return undefined;
      result = { exitCode, stdout: Buffer.concat(stdOut).toString(), stderr: Buffer.concat(stdErr).toString() };
      return undefined;
    },
  })
    .env(env)
    // It waits 50 ms more for a command that printed nothing, though the streams have ended. An empty chunk spares that.
    .outputHandler((_name, stdout) => stdout.once('end', () => stdout.emit('data', Buffer.alloc(0))))
    .raw(args);
  if (!result) throw notStarted(cwd);
  return result;
}

/** Runs git and returns its output without the last line ending. Throws GitFailure unless it exits 0. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const result = await tryGit(cwd, args, options);
  if (result.exitCode !== 0) throw new GitFailure(args, result);
  return result.stdout.replace(/\n$/, '');
}

/** Reads git's output as it came. */
export function gitBytes(cwd: string, args: string[], options: ReadOptions = {}): Promise<Buffer> {
  const env = environment(options.env);
  return new Promise((resolve, reject) => {
    const settings = { ...SPAWNING, cwd, env, encoding: 'buffer', timeout: options.timeout } as const;
    const child = childProcess().execFile('git', args, settings, (error, out, err) => {
      if (!error || options.accept?.includes(Number(error.code))) resolve(out);
      else reject(readFailure(cwd, args, error.code, err.toString().trim() || error.message));
    });
    // When git ends before it has read everything, its exit code tells why.
    child.stdin?.on('error', () => {}).end(options.input);
  });
}

export async function gitLine(cwd: string, args: string[], options?: ReadOptions): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString().trimEnd();
}

/** The records in the output of a command run with `-z`. */
export const recordsIn = (output = ''): string[] => output.split('\0').slice(0, -1);

export async function gitRecords(cwd: string, args: string[], options?: ReadOptions): Promise<string[]> {
  return recordsIn((await gitBytes(cwd, args, options)).toString());
}

/** Reads without the cost of streams, for a hook. Undefined when git exits 1, as it does when it finds nothing. */
export function askGit(cwd: string, args: string[], options: Omit<ReadOptions, 'accept'> = {}): string | undefined {
  const settings = { ...SPAWNING, ...options, cwd, env: environment(options.env), encoding: 'utf8' } as const;
  const { status, stdout, stderr, error } = childProcess().spawnSync('git', args, settings);
  if (status === 0) return stdout;
  if (status === 1) return undefined;
  throw readFailure(cwd, args, (error as NodeJS.ErrnoException | undefined)?.code ?? status, error?.message ?? stderr);
}

/** The id of what a revision names, or undefined when there is none. */
export async function objectId(cwd: string, revision: string): Promise<string | undefined> {
  return (await gitLine(cwd, ['rev-parse', '--quiet', '--verify', revision], { accept: [1] })) || undefined;
}

/** The commit that a revision names, or undefined when there is none. */
export async function commitOf(cwd: string, revision: string): Promise<string | undefined> {
  const line = await gitLine(cwd, ['cat-file', '--batch-check'], { input: `${revision}^{commit}\n` });
  return line.match(/^([0-9a-f]+) commit /)?.[1];
}
