const PUSH_FLAGS = ['--force', '-f', '--delete', '-d', '--mirror', '--all', '--prune', '--no-verify'];
const PUSHES_TO_ORIGIN = ['git push origin', 'git push -u origin'];

/** Each takes about 900 characters of a command line, and Windows allows 32,767. The guard covers them all. */
const MOST_BRANCHES = 16;

/**
 * The patterns for `--disallowedTools`: a second layer for the commonest spellings. A match ends a run and the guard
 * cannot overrule it, so each is literal up to its last word. A wildcard any earlier reaches into names such as
 * `main-menu`, and into the next command on the line.
 */
export function denyList(protectedBranches: string[]): string[] {
  // These characters are legal in a branch name, but would end or split a pattern.
  const refspecs = protectedBranches
    .filter((branch) => !/[(),]/.test(branch))
    .slice(0, MOST_BRANCHES)
    .flatMap((branch) => [branch, `HEAD:${branch}`, `HEAD:refs/heads/${branch}`]);
  const commands = [
    ...PUSH_FLAGS.flatMap((flag) => [`git push ${flag}`, `git push origin ${flag}`]),
    ...PUSHES_TO_ORIGIN.flatMap((push) => refspecs.map((refspec) => `${push} ${refspec}`)),
    'gh pr merge',
    'gh repo delete',
  ];
  const patterns = [
    ...commands.flatMap((command) => [command, `${command} *`]),
    'git push --force-with-lease*',
    'git push origin +*',
  ];
  // PowerShell's commands would get past every Bash pattern.
  return ['PowerShell', ...patterns.map((pattern) => `Bash(${pattern})`)];
}
