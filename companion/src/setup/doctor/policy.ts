// Whether the policy makes sense, and whether its checks are still those that CI runs.
import { join, posix } from 'node:path';
import which from 'which';
import { AUTO_MERGE_LABEL, POLICY_PATH } from '../../../../action/src/rails/names.ts';
import { skimTextIfPresent } from '../../base/files/text.ts';
import { someOf } from '../../base/text/wording.ts';
import { virtualEnvironment } from '../../proof/verify/environment.ts';
import { hasChecks } from '../../repo/checks/candidates.ts';
import { shortened } from '../../repo/checks/check.ts';
import { readCi } from '../../repo/checks/ci/commands.ts';
import type { ListedCheck } from '../../repo/checks/list.ts';
import { readChecks } from '../../repo/checks/load.ts';
import { commandsFromWorkflows, isNotedAsNotRun } from '../commands/policy-text.ts';
import { orElse, problem, repositoryCheck, warning } from './check.ts';

export const policyCheck = repositoryCheck(({ policy, policyError, workflows }) => {
  if (policyError) return [problem(policyError.message, 'Correct the file. Until then nothing merges.')];
  const canDispatch = (file: string) =>
    workflows.others.some(({ path, on }) => posix.basename(path) === posix.basename(file) && on.workflow_dispatch);
  return orElse(
    [
      policy.auto_merge &&
        policy.authors.length === 0 &&
        warning(
          `auto_merge is on but authors is empty, so only pull requests labelled ${AUTO_MERGE_LABEL} merge.`,
          `List the logins that open phase pull requests under authors in ${POLICY_PATH}.`,
        ),
      ...policy.after_merge
        .filter((file) => !canDispatch(file))
        .map((file) =>
          problem(
            `after_merge names ${file}, but no such workflow can be dispatched.`,
            'Give its file name, and add `workflow_dispatch:` to its events.',
          ),
        ),
    ],
    `Auto-merge is ${policy.auto_merge ? `on for ${policy.authors.join(', ')}` : 'off'}.`,
  );
});

const NAME_ONE = 'Name a command under `commands` in .github/yah.yml.';
const DRAFT = 'Run `yah verify --draft` to try what CI runs now, and confirm it.';

const quoted = (commands: string[]) => someOf(commands.map((each) => `\`${shortened(each)}\``));

/** Whether `yah verify` understands the repository, and still checks what CI does. It runs none of the checks. */
export const verifyCheck = repositoryCheck(async ({ checkout, policy }) => {
  const { tree, map, list } = await readChecks(checkout, policy);
  const kinds = [...new Set(list.checks.filter(({ alwaysPasses }) => !alwaysPasses).map(({ kind }) => kind))];
  const publishing = list.withheld.find(({ kind }) => kind !== 'build');
  const isLocal = policy.verify !== 'ci';
  const missing = isLocal ? missingPrograms(checkout.root, list.checks) : [];

  const text = skimTextIfPresent(join(checkout.root, POLICY_PATH)) ?? '';
  const ci = readCi({ tree, packages: map.packages });
  const runnable = ci.commands.flatMap(({ command, obstacle }) => (obstacle ? [] : command));
  const added = runnable.filter(
    (command) => list.notRun.some(({ step }) => step === command) && !isNotedAsNotRun(text, command),
  );
  const gone = commandsFromWorkflows(text).filter(
    (command) => command !== ci.setup?.command && !runnable.includes(command),
  );
  const lead = hasChecks(policy.commands) ? 'CI has moved on: it runs' : 'No commands are confirmed, and CI runs';
  return orElse(
    [
      ...map.problems.map(({ path, message }) => problem(`${path} cannot be read: ${message}`, 'Repair it.')),
      publishing &&
        problem(`\`${publishing.command}\` would run \`${publishing.publishes}\`, so it is never run.`, NAME_ONE),
      missing.length > 0 &&
        warning(
          `The checks need ${someOf(missing)}, not found on PATH, so a run would stop at its first finished phase.`,
          'Install what is missing, or name other `commands` in .github/yah.yml. `yah map` shows the checks.',
        ),
      kinds.length === 0 &&
        !publishing &&
        warning('No check that can fail was found, so no phase can be verified.', NAME_ONE),
      isLocal && added.length > 0 && warning(`${lead} ${quoted(added)}, which yah does not.`, DRAFT),
      isLocal &&
        gone.length > 0 &&
        warning(`CI has moved on: it no longer runs ${quoted(gone)}, which \`commands\` has from it.`, DRAFT),
    ],
    `Found ${someOf(kinds, kinds.length)}. \`yah map\` shows the commands.`,
  );
});

/** Of the commands that yah worked out, which start with a program. A person's own may start with any shell syntax. */
function missingPrograms(root: string, checks: ListedCheck[]): string[] {
  const lookups = checks.flatMap(({ command, cwd, source, alwaysPasses, isOptional, isBackup }) => {
    const program = command.match(/^[\w-]+(?= |$)/)?.[0];
    if (!program || !source || alwaysPasses || isOptional || isBackup) return [];
    const { PATH: path } = virtualEnvironment(root, cwd);
    return [[`${program} ${path}`, { program, path }] as const];
  });
  const missing = [...new Map(lookups).values()].filter(
    ({ program, path }) => !which.sync(program, { path, nothrow: true }),
  );
  return [...new Set(missing.map(({ program }) => program))];
}
