import which from 'which';
import { POLICY_PATH } from '../../../../action/src/rails/names.ts';
import { someOf } from '../../base/text/wording.ts';
import { virtualEnvironment } from '../../proof/verify/check.ts';
import type { RepoCommand } from '../../repo/map/map.ts';
import { describeRepo } from '../../repo/map/report.ts';
import { orElse, problem, warning } from './check.ts';
import { repositoryCheck } from './repository.ts';

const NAME_ONE = 'Name a command under `commands` in .github/yah.yml.';

/** Whether `yah verify` understands the repository. It runs none of the checks. */
export const verifyCheck = repositoryCheck('verify', async ({ checkout, policy }) => {
  const map = await describeRepo(checkout, policy);
  const commands = [map, ...map.projects, ...map.packages].flatMap((owner) => owner.commands);
  const kinds = [...new Set(commands.filter(({ hollow }) => !hollow).map(({ kind }) => kind))];
  const publishing = commands.find(({ kind, publishes }) => publishes && kind !== 'build');
  const missing = policy.verify === 'ci' ? [] : missingPrograms(checkout.root, commands);
  return orElse(
    [
      ...map.problems.map(({ path, message }) => problem(`${path} cannot be read: ${message}`, 'Repair it.')),
      publishing &&
        problem(`\`${publishing.run}\` would run \`${publishing.publishes}\`, so it is never run.`, NAME_ONE),
      missing.length > 0 &&
        warning(
          `The checks need ${someOf(missing)}, not found on PATH, so a run would stop at its first finished phase.`,
          'Install what is missing, or name other `commands` in .github/yah.yml. `yah map` shows the checks.',
        ),
      kinds.length === 0 && warning('No check that can fail was found, so no phase can be verified.', NAME_ONE),
    ],
    `Found ${someOf(kinds, kinds.length)}. \`yah map\` shows the commands.`,
  );
});

/** Of the commands that yah worked out, which start with a program. A person's own may start with any shell syntax. */
function missingPrograms(root: string, commands: RepoCommand[]): string[] {
  const lookups = commands.flatMap(({ run, cwd, source, hollow }) => {
    const program = run.match(/^[\w-]+(?= |$)/)?.[0];
    if (!program || hollow || source === POLICY_PATH) return [];
    const { PATH: path } = virtualEnvironment({ cwd: root }, cwd);
    return [[`${program} ${path}`, { program, path }] as const];
  });
  const missing = [...new Map(lookups).values()].filter(
    ({ program, path }) => !which.sync(program, { path, nothrow: true }),
  );
  return [...new Set(missing.map(({ program }) => program))];
}
