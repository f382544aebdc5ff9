// All of a repository's checks: the policy's commands, and for what it leaves open, the project's own scripts.
import { POLICY_PATH } from '../../../../action/src/rails/names.ts';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { quote } from '../../base/text/shell.ts';
import { isTestScript } from '../map/ecosystems/scripts.ts';
import type { Ecosystem, RepoMap } from '../map/map.ts';
import type { Tree } from '../map/tree.ts';
import {
  type CheckCandidate,
  fromCi,
  fromManifests,
  fromPolicy,
  fromTaskRunner,
  hasChecks,
  inBuildOrder,
  isReplaced,
  withOwnNames,
} from './candidates.ts';
import { CHECK_KINDS, type Check, isSameCommand, type NotRun } from './check.ts';
import { type Ci, readCi } from './ci/commands.ts';
import { destructiveStep, hazardOf, publishingStep } from './hazards.ts';
import { kindOf } from './purpose.ts';
import { filesSteering, type RepoContents, startsAllMembers } from './shell/callees.ts';
import { Coverage, everyCall, readScript, type ShellCall } from './shell/script.ts';
import { taskFileOf } from './shell/task-files.ts';

/** A check, with what is needed to run only a part of it. */
export interface ListedCheck extends Check {
  /** Where its work is done. A change outside that folder does not reach it. */
  folder: string;
  /** It is for the package in that folder, and not for those below it. */
  isForPackage?: boolean;
  /** The file in which it was found. Absent for a command of the policy. */
  source?: string;
  stack?: Ecosystem;
  /** It exits 0 whatever the code does. */
  alwaysPasses?: boolean;
  /** The single program that it starts, with its arguments. Absent if no more arguments can be appended. */
  runner?: string;
  /** The same check, split into one command for each package. */
  parts?: ListedCheck[];
}

export interface RepoChecks {
  checks: ListedCheck[];
  /** Checks that are never run, as they would publish or deploy. */
  withheld: Check[];
  notRun: NotRun[];
  /** What installs the dependencies, by the policy or else by CI. */
  setup?: string;
  /** The files that say what the checks do: the policy, manifests, task files and the scripts that they name. */
  definedBy: string[];
}

export function listChecks(tree: Tree, map: RepoMap, commands: Policy['commands']): RepoChecks {
  const repository = { tree, packages: map.packages };
  const ci = readCi(repository);
  const isConfirmed = hasChecks(commands);
  const confirmed = fromPolicy(repository, commands);
  const found = findChecks(repository, map, ci, confirmed, isConfirmed);
  const isOpen = ({ kind }: CheckCandidate) => !isReplaced(kind, commands);
  const chosen = withOwnNames([...confirmed, ...found.checks.filter(isOpen)]);

  const withheld = chosen.flatMap((each) => {
    const publishes = publishingStep(each.calls);
    const { name, kind, command, cwd } = each;
    return publishes ? { name, kind, command, cwd, publishes } : [];
  });
  // A command of the policy with a name of its own runs among the tests, in the order written.
  const rank = ({ name, kind, source, isBackup }: CheckCandidate) =>
    isBackup
      ? CHECK_KINDS.length
      : CHECK_KINDS.indexOf(source || name === kind || `${kind}Pkg` in commands ? kind : 'test');
  const run = chosen
    .filter(({ name }) => !withheld.some((each) => each.name === name))
    .sort((a, b) => rank(a) - rank(b));
  const calls = run.flatMap((each) => each.calls);
  const covered = new Coverage(run.filter(({ isBackup }) => !isBackup));
  const notRun = [
    ...ci.commands
      .filter((each) => each.calls.length === 0 || !covered.has(each))
      // Reports show only the first few, so the steps that are known to be checks come first.
      .sort((a, b) => Number(!a.kind) - Number(!b.kind))
      .map(({ command, obstacle }) => ({
        step: command,
        reason: obstacle ?? (isConfirmed ? 'CI runs it, and `commands` does not' : 'nobody has confirmed it'),
      })),
    ...found.refused.filter(isOpen).map(({ command, reason }) => ({ step: command, reason })),
    ...(isConfirmed ? [] : otherTestScripts(repository, map, covered)),
  ];
  const scripts = everyCall(calls).flatMap((call) => [
    ...call.scripts.flatMap(({ file }) => file ?? []),
    ...filesSteering(tree, call.words, call.cwd),
  ]);
  return {
    checks: run.map((each) => listed(repository, map, each)),
    withheld,
    setup: commands.setup === 'off' ? undefined : (commands.setup ?? ci.setup?.command),
    notRun: notRun.filter(({ step }, at) => notRun.findIndex((each) => each.step === step) === at),
    definedBy: [...new Set([POLICY_PATH, ...run.flatMap(({ source }) => source ?? []), ...scripts])],
  };
}

/** What may run unconfirmed: CI's plain checks first, then the project's scripts, and only then an ecosystem's usual commands. */
function findChecks(repository: RepoContents, map: RepoMap, ci: Ci, confirmed: CheckCandidate[], isConfirmed: boolean) {
  const checks: CheckCandidate[] = [];
  const refused: (CheckCandidate & { reason: string })[] = [];
  const covered = new Coverage(confirmed);
  const add = (candidate: CheckCandidate, reason?: string) => {
    const { isBackup, alwaysPasses } = candidate;
    if (reason) refused.push({ ...candidate, reason });
    else if (
      isBackup ? !checks.some((each) => isSameCommand(each, candidate)) : alwaysPasses || !covered.has(candidate)
    ) {
      checks.push(candidate);
      if (!isBackup) covered.add(candidate);
    }
  };
  const manifests = fromManifests(repository, map);
  // A formatter's script is often started by another, so it is looked at last.
  const scripts = manifests.filter(({ isInferred }) => !isInferred);
  for (const each of scripts.toSorted((a, b) => Number(a.kind === 'format') - Number(b.kind === 'format'))) {
    // A test or a build is run whatever it tidies up first, since nothing else would do its work.
    const harm =
      each.kind === 'test' || each.kind === 'build' ? undefined : destructiveStep(each.calls, repository.tree);
    add(each, harm && `it would run \`${harm}\``);
  }

  const plain = isConfirmed ? [] : ci.commands.filter(({ obstacle, needsTrial }) => !obstacle && !needsTrial);
  const hasTests = plain.some(({ kind }) => kind === 'test');
  const targets = fromTaskRunner(repository, map)
    .filter(({ kind }) => !hasTests || kind === 'test')
    .map((each) => ({ ...each, isBackup: hasTests || undefined }));
  for (const each of [...plain.map((command) => fromCi(repository, command)), ...targets])
    add({ ...each, isOptional: true }, hazardOf(each.calls, repository.tree));

  // Where the project has a command of its own, the usual one would drop that command's flags.
  const own = checks.filter(({ stack, alwaysPasses }) => !stack && !alwaysPasses);
  const hasCi = ci.commands.some(({ kind }) => kind);
  for (const each of manifests.filter(({ isInferred }) => isInferred)) {
    const isSaid = own.some(
      ({ kind, calls }) => kind === each.kind && everyCall(calls).some(({ cwd }) => cwd === each.cwd),
    );
    if (each.kind === 'test') add({ ...each, isBackup: isSaid || undefined });
    // A linter that CI does not run may never have passed.
    else if (!isSaid && (each.kind === 'build' || !hasCi))
      add({ ...each, isOptional: each.kind !== 'build' || undefined });
  }
  return { checks, refused };
}

/** Scripts such as `test:e2e`, which `test` does not start. */
function otherTestScripts(repository: RepoContents, map: RepoMap, covered: Coverage): NotRun[] {
  const [manager] = map.projects.find(({ path, stack }) => path === '.' && stack === 'node')?.tools ?? [];
  return [...(taskFileOf(repository.tree, '.', 'npm')?.tasks ?? [])]
    .filter(([name, text]) => manager && isTestScript(name, text))
    .map(([name]) => `${manager} run ${quote(name)}`)
    .filter((command) => !covered.has(readScript(repository, command)))
    .map((step) => ({ step, reason: 'no check starts this script' }));
}

function listed(repository: RepoContents, map: RepoMap, candidate: CheckCandidate): ListedCheck {
  const { name, kind, command, cwd, source, stack, calls, alwaysPasses, isOptional, isBackup } = candidate;
  const [only] = calls.length === 1 ? calls : [];
  const parts = candidate.parts ?? (only && membersStartedBy(repository, map, candidate, only));
  return {
    ...{ name, kind, command, cwd, source, stack, isOptional, isBackup, alwaysPasses: alwaysPasses || undefined },
    alsoTests: (kind !== 'test' && everyCall(calls).some((call) => kindOf([call]) === 'test')) || undefined,
    isForPackage: candidate.folder === undefined ? undefined : true,
    folder: candidate.folder ?? only?.cwd ?? cwd,
    runner: only && /[\w.]$/.test(command) ? runnerOf(only)?.words.join(' ') : undefined,
    parts: parts?.map((each) => listed(repository, map, each)),
  };
}

/** The call that would be given any further arguments: this one, or the only one of its package script. */
function runnerOf(call: ShellCall): ShellCall | undefined {
  const [script, ...others] = call.scripts.filter(({ isHook }) => !isHook);
  if (!script || startsAllMembers(call.words)) return call;
  const [inner, ...more] = script.calls;
  const passesOn = others.length + more.length === 0 && script.file?.endsWith('package.json');
  return passesOn && inner && (inner.scripts.length === 0 || startsAllMembers(inner.words)) ? inner : undefined;
}

/** The members' scripts that a command such as `pnpm -r test` starts, if that is all that it does. */
function membersStartedBy(
  repository: RepoContents,
  map: RepoMap,
  { kind }: CheckCandidate,
  call: ShellCall,
): CheckCandidate[] | undefined {
  const { words = [], scripts = [] } = runnerOf(call) ?? {};
  // These first run the tasks that a member's task needs, so they are told which members to take.
  if (!startsAllMembers(words) || words.some((word) => word === 'turbo' || word === 'nx')) return undefined;
  const [manager] = map.projects.find(({ path, stack }) => path === call.cwd && stack === 'node')?.tools ?? ['npm'];
  return inBuildOrder(map.packages).flatMap(({ path, name: label, stack }) =>
    scripts
      .filter(({ cwd, isHook }) => cwd === path && stack === 'node' && !isHook)
      .map(({ name = '', cwd }) => {
        const command = `${manager} run ${quote(name)}`;
        return { name: `${kind}:${label}`, kind, command, cwd, stack, ...readScript(repository, command, cwd) };
      }),
  );
}
