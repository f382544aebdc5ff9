// Drafts the policy's `commands` by trying what the project's CI and scripts run, on the trunk in a clean clone.
import type { Policy } from '../../../../action/src/rails/policy.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { git, gitRecords } from '../../base/git/git.ts';
import { posixWord } from '../../base/text/shell.ts';
import { someOf } from '../../base/text/wording.ts';
import { type CheckResult, runCheck } from '../../proof/verify/check.ts';
import { environmentFor } from '../../proof/verify/environment.ts';
import { type CheckCandidate, fromCi, fromPolicy, withOwnNames } from '../../repo/checks/candidates.ts';
import { CHECK_KINDS, type NotRun } from '../../repo/checks/check.ts';
import { readCi } from '../../repo/checks/ci/commands.ts';
import { type ListedCheck, listChecks } from '../../repo/checks/list.ts';
import type { RepoContents } from '../../repo/checks/shell/callees.ts';
import { Coverage, readScript } from '../../repo/checks/shell/script.ts';
import { readRepository } from '../../repo/map/load.ts';
import type { RepoMap } from '../../repo/map/map.ts';
import { type ProofClone, withProofClone } from '../../workspace/clones.ts';

interface DraftedCommand {
  name: string;
  command: string;
  /** The file that it was taken from. */
  source: string;
  /** Absent for a kind that is turned off. */
  trial?: Pick<CheckResult, 'status' | 'evidence'> & { seconds?: number };
}

export interface DraftedCommands {
  commands: DraftedCommand[];
  notRun: (NotRun & { evidence?: string })[];
}

interface Tried extends CheckCandidate {
  /** It may write what the checks after it read. */
  prepares: boolean;
  followsBuild?: boolean;
  trial: CheckResult;
}

export interface DraftRequest {
  commit: string;
  /** What a person has written under `commands`. It is kept, and is not drafted again. */
  kept: Policy['commands'];
  say(line: string): void;
}

const READS_OUTPUT = /^(\[+|test|grep|diff|cmp)$/;
const CTEST =
  "cmake -S . -B build && echo '*' > build/.gitignore && cmake --build build && ctest --test-dir build --output-on-failure";
const TRIAL_TIMEOUT_MS = 15 * 60_000;
/** The same tests may run on what the machine has installed, where the project's manager is missing or offline. */
const MANAGER = /^((uv|poetry|pdm|pipenv) run (?=python )|bundle exec )/;

export async function draftCommands(checkout: Checkout, { commit, kept, say }: DraftRequest): Promise<DraftedCommands> {
  const { tree, map } = await readRepository(checkout, commit);
  const repository = { tree, packages: map.packages };
  const ci = readCi(repository);
  const written = new Coverage(fromPolicy(repository, kept));
  const open = ci.commands.filter((each) => each.calls.length === 0 || !written.has(each));
  const notRun: DraftedCommands['notRun'] = open.flatMap(({ command, obstacle }) =>
    obstacle ? { step: command, reason: obstacle } : [],
  );
  const fromWorkflows = open.filter(({ obstacle }) => !obstacle);
  const others = ownCommands(repository, map, kept).filter((each) => !written.has(each));
  if (fromWorkflows.length + others.length === 0) return { commands: [], notRun };

  let setupProblem: string | undefined;
  const tryAll = async (clone: ProofClone) => {
    setupProblem = clone.problem;
    const env = environmentFor(clone.root, map, clone.env);
    const tried: Tried[] = [];
    const attempt = async (candidate: CheckCandidate, prepares: boolean, followsBuild?: boolean) => {
      say(`Trying ${candidate.command}`);
      tried.push({ ...candidate, prepares, followsBuild, trial: await tryInClone(clone, candidate, env) });
    };
    for (const each of fromWorkflows) {
      // A line such as `test ! -s findings.txt` passes for nothing once the step that writes the file is gone.
      const lacksInput =
        each.calls.every(({ words }) => READS_OUTPUT.test(words[0] ?? '')) &&
        tried.slice(-1).some((last) => last.prepares && !isPassed(last));
      if (lacksInput) notRun.push({ step: each.command, reason: 'the step before it did not pass' });
      else await attempt(fromCi(repository, each), (each.kind ?? 'build') === 'build', each.followsBuild);
    }
    const passed = () => new Coverage(tried.filter(isPassed));
    const hasTests = tried.some(ranTests);
    if (hasTests && open.every((each) => each.kind !== 'test' || passed().has(each))) return tried;
    // Some of CI's tests are missing, so the project's own way of running them is next.
    let isAnswered = false;
    for (const each of others.filter(
      ({ kind, command }) => (kind === 'test' || !hasTests) && !tried.some((one) => one.command === command),
    )) {
      if (each.isBackup && isAnswered) continue;
      if (!passed().has(each))
        await attempt(each, each.kind === 'build', each.kind !== 'format' && each.kind !== 'lint');
      isAnswered ||= each.kind === 'test' && new Coverage(tried.filter(ranTests)).has(each);
    }
    return tried;
  };
  const inClone = <T>(setup: string | undefined, work: (clone: ProofClone) => Promise<T>) =>
    withProofClone(checkout, { commit, setup, say, timeoutMs: TRIAL_TIMEOUT_MS }, work);

  const drafted = kept.setup === undefined && ci.setup ? ci.setup : undefined;
  const first = await inClone(drafted?.command ?? kept.setup, async (clone) => {
    if (!drafted || !clone.problem) return tryAll(clone);
    notRun.unshift({ step: drafted.command, reason: 'this setup failed on the trunk', evidence: clone.problem });
    // Half an installation would hide the programs that the machine has.
    await git(clone.root, ['clean', '-ffdxq']);
    return undefined;
  });
  const tried = first ?? (await inClone(undefined, tryAll));

  // With no test at all, any change would pass. So a test command that does not pass yet is kept.
  const tests = tried.filter(({ kind, prepares }) => kind === 'test' && !prepares);
  const lastResort = tests.some(isPassed)
    ? undefined
    : (tests.find(({ trial }) => trial.status === 'failed') ?? tests[0]);
  const chosen = named(
    tried.filter((each) => isPassed(each) || each === lastResort),
    kept,
  );
  for (const { command, trial } of tried.filter((each) => !isPassed(each) && each !== lastResort)) {
    const reason = trial.status === 'failed' ? 'it failed on the trunk' : 'it could not run on the trunk';
    notRun.push({ step: command, reason, evidence: trial.evidence });
  }
  if (setupProblem) notRun.unshift({ step: 'setup', reason: 'it failed on the trunk', evidence: setupProblem });
  // A run refuses a clone whose setup fails, although these tests have just passed without it.
  const needsNoSetup = setupProblem && kept.setup === undefined && tried.some(ranTests);
  const commands: DraftedCommand[] = [
    ...(needsNoSetup ? [{ name: 'setup', command: 'off', source: 'yah' }] : []),
    ...(first && drafted ? [{ name: 'setup', ...drafted, trial: { status: 'passed' as const } }] : []),
    ...chosen.map(({ name, command, source = 'yah', trial: { status, seconds, evidence } }) => ({
      name,
      command,
      source,
      trial: { status, seconds, evidence },
    })),
  ];
  return { commands: chosen.length > 0 ? [...commands, ...turnedOff(repository, map, kept, commands)] : [], notRun };
}

const ranTests = (each: Tried) => isPassed(each) && each.kind === 'test' && !each.prepares && !each.trial.foundNoTests;
const isPassed = ({ trial }: Tried) => trial.status === 'passed';

/** The project's scripts and its stacks' usual commands, each written to run from the top. */
function ownCommands(repository: RepoContents, map: RepoMap, kept: Policy['commands']): CheckCandidate[] {
  const { checks } = listChecks(repository.tree, map, {});
  const withoutManager = checks
    .filter(({ kind, command }) => kind === 'test' && MANAGER.test(command))
    .map((check) => ({
      ...check,
      command: check.command.replace(MANAGER, '').replace(/^python /, 'python3 '),
      isBackup: true,
    }));
  // It writes a build folder, so it is never run unconfirmed.
  const hasCTest =
    /enable_testing|\bCTest\b/i.test(repository.tree.script('CMakeLists.txt')) &&
    !repository.tree.hasFolder('.', 'build');
  const ctest: ListedCheck[] = hasCTest
    ? [{ name: 'test', kind: 'test', command: CTEST, cwd: '.', folder: '.', source: 'CMakeLists.txt' }]
    : [];
  return [...ctest, ...checks, ...withoutManager]
    .filter(({ kind, alwaysPasses }) => !alwaysPasses && !(kind in kept))
    .map(({ kind, cwd, source, isBackup, command: own }) => {
      const command = cwd === '.' ? own : `cd ${posixWord(cwd)} && ${own}`;
      return { name: kind, kind, command, cwd: '.', source, isBackup, ...readScript(repository, command) };
    });
}

/** A command that changes tracked files is no check, whatever it exits with. */
async function tryInClone({ root }: ProofClone, check: CheckCandidate, env: NodeJS.ProcessEnv): Promise<CheckResult> {
  const result = await runCheck(check, { cwd: root, env, timeoutMs: TRIAL_TIMEOUT_MS });
  const changed = await gitRecords(root, ['diff', '--name-only', '-z', 'HEAD']);
  if (changed.length === 0) return result;
  await git(root, ['reset', '--quiet', '--hard']);
  return { ...result, status: 'failed', evidence: `\`${check.command}\` changed ${someOf(changed)}.` };
}

/** A command that has its kind for a name runs in the order of the kinds, and the others in the order written. */
function named(checks: Tried[], kept: Policy['commands']): Tried[] {
  const taken = new Set(Object.keys(kept));
  const last = CHECK_KINDS.indexOf('test');
  let earliest = 0;
  return checks.flatMap((check) => {
    const rank = CHECK_KINDS.indexOf(check.kind);
    // It must not move before a step whose output it may need, and a step that may be no test is not called `test`.
    const isPlain = (rank >= earliest || !check.followsBuild) && !(check.prepares && check.kind === 'test');
    const [result = check] = withOwnNames([check], new Set([...taken, ...(isPlain ? [] : [check.kind])]));
    taken.add(result.name);
    if (check.prepares) earliest = Math.max(earliest, result.name === check.kind ? rank : last);
    return result;
  });
}

/** The kinds for which yah would otherwise add checks that were not tried, or did not pass. */
function turnedOff(
  { tree }: RepoContents,
  map: RepoMap,
  kept: Policy['commands'],
  drafted: DraftedCommand[],
): DraftedCommand[] {
  const commands = { ...kept, ...Object.fromEntries(drafted.map(({ name, command }) => [name, command])) };
  const { checks, withheld } = listChecks(tree, map, commands);
  const added = [...checks.filter(({ source }) => source), ...withheld];
  return CHECK_KINDS.filter((kind) => !(kind in commands) && added.some((check) => check.kind === kind)).map(
    (name) => ({ name, command: 'off', source: 'yah' }),
  );
}
