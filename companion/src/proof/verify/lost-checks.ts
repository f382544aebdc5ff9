// A branch must not pass by removing or emptying a check that its base has. A proof runs the base's checks themselves.
import { POLICY_PATH } from '../../../../action/src/rails/names.ts';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { isTestCase } from '../../repo/areas.ts';
import type { ListedCheck } from '../../repo/checks/list.ts';
import { type ReadChecks, readChecks } from '../../repo/checks/load.ts';
import { Coverage, readScript, type Script } from '../../repo/checks/shell/script.ts';
import type { ChangeSet } from '../../repo/impact/changes.ts';
import { isInside } from '../../repo/paths.ts';
import { readPolicyAt } from '../../repo/policy.ts';

const ADVICE = `Restore it. To retire a check, first name its replacement, or \`off\`, under \`commands\` in ${POLICY_PATH} on the base.`;

/** How the working tree's checks fall short of the base's, and what to do about it. */
export async function findWeakening(
  checkout: Checkout,
  { base, changes }: ChangeSet,
  policy: Pick<Policy, 'commands'>,
): Promise<string | undefined> {
  if (!base) return undefined;
  const policyChanged = changes.some(({ path }) => path === POLICY_PATH);
  // A policy that cannot be read names no check.
  const earlier = policyChanged ? await readPolicyAt(checkout, base.commit).catch(() => ({ commands: {} })) : policy;
  const [before, after] = await Promise.all([readChecks(checkout, earlier, base.commit), readChecks(checkout, policy)]);

  const real = ({ list }: ReadChecks) => list.checks.filter(({ alwaysPasses, isBackup }) => !alwaysPasses && !isBackup);
  // Linters such as ruff and Biome take over from formatters.
  const standsFor = (old: ListedCheck) => (each: ListedCheck) =>
    (each.kind === old.kind || (old.kind === 'format' && each.kind === 'lint')) &&
    (isInside(old.folder, each.folder) || isInside(each.folder, old.folder));
  const isEmptied = ({ command, cwd }: ListedCheck) =>
    after.list.checks.some((each) => each.alwaysPasses && each.command === command && each.cwd === cwd);
  // Commands that are being confirmed are the person's choice of kinds, but for the tests.
  const mustStay = ({ kind, folder, isOptional }: ListedCheck) =>
    after.tree.hasFolder('.', folder) && (kind === 'test' || (!isOptional && policy.commands[kind] !== 'off'));
  // Another check may start it, under another name.
  const scriptOf = ({ command, cwd }: ListedCheck) =>
    readScript({ tree: after.tree, packages: after.map.packages }, command, cwd);
  const stillRun = new Coverage(real(after).map(scriptOf));
  const isStillRun = (script: Script) => !script.alwaysPasses && stillRun.has(script);
  const isGone = (old: ListedCheck) => mustStay(old) && !real(after).some(standsFor(old)) && !isStillRun(scriptOf(old));
  const lost = [
    ...real(before)
      .filter((old) => isEmptied(old) || isGone(old))
      .map(({ command }) => `\`${command}\``),
    ...(before.tree.paths.some(isTestCase) && !after.tree.paths.some(isTestCase) ? ['test files'] : []),
  ];
  if (lost.length > 0)
    return `${base.name} has ${lost.join(' and ')}, which this branch removes or makes unable to fail.\n${ADVICE}`;
  const [first] = after.list.checks;
  return first && before.list.checks.length === 0 && real(after).length === 0
    ? `This branch adds \`${first.command}\`, which cannot fail. Have it run real tests, or remove it.`
    : undefined;
}
