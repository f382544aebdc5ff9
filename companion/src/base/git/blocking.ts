import { Refusal } from '../refusal.ts';

/**
 * Runs git to its end and returns its output, or undefined when it exits 1, git's "no". It keeps the whole
 * environment, since a git hook must see the index that git names there.
 */
export function askGit(cwd: string, args: string[], input?: string): string | undefined {
  // Loaded on demand: the push guard seldom needs a process, and this module would add a tenth to its time.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { status, stdout, stderr, error } = spawnSync('git', args, {
    cwd,
    input,
    encoding: 'utf8',
    windowsHide: true,
    maxBuffer: 2 ** 30,
  });
  if (status === 0) return stdout;
  if (status === 1) return undefined;
  throw new Refusal(`git ${args[0]} failed: ${error?.message ?? stderr.trim()}`);
}

/** The records that a command run with `-z` prints. */
export function askGitRecords(cwd: string, args: string[]): string[] {
  return askGit(cwd, args)?.split('\0').slice(0, -1) ?? [];
}
