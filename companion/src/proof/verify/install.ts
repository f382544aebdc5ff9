// A new worktree has no packages installed, and its checks would fail for a reason that is not in the code.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { runShell, type ShellOptions } from '../../base/shell.ts';
import type { RepoMap } from '../../repo/map/map.ts';
import { installerFor } from '../../workspace/dependencies.ts';
import { evidenceFrom } from './evidence.ts';

/** Installs a Node project's packages where there are none, so that nothing is overwritten. Answers with what is still amiss. */
export async function installIfBare(
  map: RepoMap,
  { commands }: Pick<Policy, 'commands'>,
  options: ShellOptions & { onProgress?: (line: string) => void },
): Promise<string | undefined> {
  const has = (name: string) => existsSync(join(options.cwd, name));
  const isBare = has('package.json') && map.libraries.length > 0 && !has('node_modules') && !has('.pnp.cjs');
  if (!isBare || commands.setup === 'off') return undefined;
  const command = commands.setup ?? installerFor((file) => file !== 'package.json' && has(file));
  if (!command)
    return 'No packages are installed here. Install them, or name the command under commands.setup in .github/yah.yml.';
  options.onProgress?.(`setup: ${command}`);
  const { exitCode, output } = await runShell(command, options);
  if (exitCode === 0) return undefined;
  return `No packages are installed here, and \`${command}\` failed. Name what installs them under commands.setup in .github/yah.yml.\n${evidenceFrom(output)}`;
}
