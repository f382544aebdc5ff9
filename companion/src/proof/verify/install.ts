// A new worktree has no packages installed, and its checks would fail for a reason that is not in the code.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { gitLine } from '../../base/git/git.ts';
import { runShell } from '../../base/shell.ts';
import type { Check } from '../../repo/checks/check.ts';
import type { RepoMap } from '../../repo/map/map.ts';
import { runChecks, type SeriesOptions } from './check.ts';
import { evidenceFrom } from './evidence.ts';

const ADVICE =
  'No packages are installed here. Install them, or name the command under commands.setup in .github/yah.yml.';

/** Runs the checks. If one does not pass in a Node project with nothing installed, it installs and runs them again. */
export async function runInstalling(
  checks: Check[],
  map: RepoMap,
  { commands }: Pick<Policy, 'commands'>,
  options: SeriesOptions,
): ReturnType<typeof runChecks> {
  const first = await runChecks(checks, options);
  const has = (name: string) => existsSync(join(options.cwd, name));
  // A runner may have just made the folder, for its cache.
  const isBare =
    has('package.json') &&
    map.libraries.length > 0 &&
    !has('.pnp.cjs') &&
    !map.libraries.some((name) => has(`node_modules/${name}`));
  const isSound = first.skipped.length === 0 && first.results.every(({ status }) => status === 'passed');
  if (isSound || commands.setup === 'off') return first;

  const advised = (advice: string) => ({
    ...first,
    results: first.results.map((result) =>
      result.evidence ? { ...result, evidence: `${result.evidence}\n${advice}` } : result,
    ),
  });
  const lacksProgram = first.results.some(({ status }) => status === 'cannot-run');
  if (!isBare)
    return lacksProgram && commands.setup ? advised(`A new checkout needs commands.setup: ${commands.setup}`) : first;
  const { installerFor } = await import('../../workspace/dependencies.ts');
  // Not `commands.setup`, which is written for a new clone and may overwrite a person's files.
  const command = installerFor(has);
  // Packages that git does not ignore would become part of the change.
  const isIgnored = await gitLine(options.cwd, ['check-ignore', 'node_modules/'], { accept: [1] });
  if (!command || !isIgnored) return advised(ADVICE);
  options.onProgress?.(`setup: ${command}`);
  const { exitCode, output } = await runShell(command, options);
  return exitCode === 0
    ? runChecks(checks, options)
    : advised(`${ADVICE} \`${command}\` failed:\n${evidenceFrom(output)}`);
}
