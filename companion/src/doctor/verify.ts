import { describeRepo } from '../repo/map/report.ts';
import { someOf } from '../repo/wording.ts';
import { orElse, problem, warning } from './check.ts';
import { repositoryCheck } from './repository.ts';

const NAME_ONE = 'Name a command under `commands` in .github/yah.yml.';

/** Whether `yah verify` understands the repository. It runs none of the checks. */
export const verifyCheck = repositoryCheck('verify', async ({ checkout, policy }) => {
  const map = await describeRepo(checkout, policy);
  const commands = [map, ...map.projects, ...map.packages].flatMap((owner) => owner.commands);
  const kinds = [...new Set(commands.filter(({ hollow }) => !hollow).map(({ kind }) => kind))];
  const publishing = commands.find(({ kind, publishes }) => publishes && kind !== 'build');
  return orElse(
    [
      ...map.problems.map(({ path, message }) => problem(`${path} cannot be read: ${message}`, 'Repair it.')),
      publishing &&
        problem(`\`${publishing.run}\` would run \`${publishing.publishes}\`, so it is never run.`, NAME_ONE),
      kinds.length === 0 && warning('No check that can fail was found, so no phase can be verified.', NAME_ONE),
    ],
    `Found ${someOf(kinds, kinds.length)}. \`yah map\` shows the commands.`,
  );
});
