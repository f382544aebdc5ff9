import { simpleGit } from 'simple-git';
import { Refusal } from '../refusal.ts';
import { notStarted, subcommandOf, withoutGitLocation } from './direct.ts';

export interface GitOptions {
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  input?: string;
  signal?: AbortSignal;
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
    super(`git ${subcommandOf(args)} failed: ${(result.stderr || result.stdout).trim() || `exit ${result.exitCode}`}`);
  }
}

/** Runs git and reports how it ended. For commands whose exit code is the answer. */
export async function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const env = { ...withoutGitLocation(), GIT_OPTIONAL_LOCKS: '0', ...options.env };
  let result: GitResult | undefined;
  await simpleGit({
    baseDir: cwd,
    abort: options.signal,
    input: () => options.input,
    // The default also waits on a 50 ms timer, which holds the process open.
    completion: { onClose: true, onExit: false },
    // The user's own environment and config are trusted, and the push rails travel in them.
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

/** The commit that a revision names, or undefined when there is none. */
export async function commitOf(cwd: string, revision: string): Promise<string | undefined> {
  const line = await git(cwd, ['cat-file', '--batch-check'], { input: `${revision}^{commit}\n` });
  return line.match(/^([0-9a-f]+) commit /)?.[1];
}
