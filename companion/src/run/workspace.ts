// The clone in which a step happens, and the guard around whatever runs there.
import { randomUUID } from 'node:crypto';
import { delimiter } from 'node:path';
import { endProcesses } from '../agents/processes.ts';
import { afterAwake } from '../base/clock.ts';
import { Refusal } from '../base/errors.ts';
import { type Checkout, isMerging } from '../base/git/checkout.ts';
import { longLivedBranches } from '../base/git/long-lived.ts';
import { pluginPath } from '../base/plugin-files.ts';
import { RUNNER_SECRETS } from '../base/secrets/names.ts';
import { BEADS_FOLDER } from '../plan/beads/folder.ts';
import { planPathsOf } from '../plan/paths.ts';
import { hasMessage } from '../plan/slice-message.ts';
import { startOf } from '../stack/branch.ts';
import { type Committed, commitAll, commitOnly, undoChangesTo } from '../stack/commit.ts';
import { refuseLongLived } from '../stack/publish.ts';
import type { PhaseView } from '../stack/view.ts';
import { takeCommits } from '../workspace/branches.ts';
import { readClaudeSetup } from '../workspace/claude-setup.ts';
import {
  type BuildClone,
  type CloneRequest,
  openBuildClone,
  type ProofClone,
  withProofClone,
} from '../workspace/clones.ts';
import { asPattern } from '../workspace/copied-files.ts';
import { type Guard, guardSession } from '../workspace/guard/guard.ts';
import type { Run, RunInputs, StepContext, Survey } from './context.ts';

type PhaseInRun = Pick<StepContext, 'run' | 'survey' | 'view'>;

export type Guarded<Clone> = Clone & { guard: Guard };

/** For all that a run starts. `YAH_RUN` is also the mark by which recovery finds its processes. */
export function runEnvironment({ id, scope, options }: RunInputs): NodeJS.ProcessEnv {
  const withheld = options.mode === 'hosted' ? RUNNER_SECRETS.map((name) => [name, undefined]) : [];
  return { ...Object.fromEntries(withheld), YAH_RUN: id, YAH_PLAN: scope.stack.planTitle };
}

/** The guard protects the long-lived branches, and those of the stack but the phase's own. */
export async function guardingOf({ project: { checkout }, config }: RunInputs, { views }: Survey, own?: PhaseView) {
  const others = views.flatMap(({ phase, base }) => [phase.branch, base]).filter((name) => name !== own?.phase.branch);
  const protectedBranches = [...new Set([...(await longLivedBranches(checkout)), ...others])];
  return { checkout, protectedBranches, sandbox: config.sandbox };
}

/** The plan's files, and what the person's own Claude Code hooks write to. A change to these is not a phase's work. */
export function notWork({ run, survey }: Pick<PhaseInRun, 'run' | 'survey'>): string[] {
  const { checkout } = run.project;
  return [...planPathsOf(checkout, survey.state), BEADS_FOLDER, ...readClaudeSetup(checkout).hookLogs];
}

async function requestFor(place: PhaseInRun, commit: string) {
  const { run, survey, view } = place;
  const { project, config, options } = run;
  const { checkout } = project;
  const guarding = await guardingOf(run, survey, view);
  let guard: Guard | undefined;
  const guardOf = (clone: Checkout) => {
    guard ??= guardSession(clone, guarding);
    return guard;
  };
  const request: CloneRequest = {
    commit,
    bases: view.baseTip ? { [view.base]: view.baseTip } : {},
    toMerge: view.incoming.map((each) => each.commit),
    hasMessage,
    setup: survey.policy.commands.setup,
    folder: typeof options.worktree === 'string' ? options.worktree : undefined,
    ignored: [...notWork(place).map(asPattern), ...readClaudeSetup(checkout).ignored(config.sandbox)],
    env(clone) {
      const { env } = guardOf(clone);
      const phase = { YAH_PHASE: view.phase.label, YAH_BRANCH: view.phase.branch, YAH_BASE: view.base };
      // First, so that a session's `yah` is this one whatever else is installed.
      const PATH = `${pluginPath('bin')}${delimiter}${env.PATH}`;
      // bd reaches the person's database from any folder, and its own instructions tell a model to close beads.
      return { ...env, ...runEnvironment(run), ...phase, BD_READONLY: '1', YAH_BASE_COMMIT: view.baseTip, PATH };
    },
    signal: run.signal,
    timeoutMs: config.run_iteration_minutes * 60_000,
    say: run.reporter.say,
  };
  return { request, guardOf };
}

/** Gets the phase's branch checked out in a build clone. The caller releases it. */
export async function enterBuildClone(place: PhaseInRun): Promise<Guarded<BuildClone>> {
  const { run, view } = place;
  const { checkout, runBranches } = run.project;
  const { branch } = view.phase;
  await refuseLongLived(checkout, branch);
  const commit = runBranches.tip(branch) ?? startOf(view);
  if (!runBranches.tip(branch)) await runBranches.save(branch, commit, undefined);
  const { request, guardOf } = await requestFor(place, commit);
  const clone = await openBuildClone(checkout, branch, request);
  return Object.assign(clone, { guard: guardOf(clone) });
}

export async function inProofClone<T>(
  place: PhaseInRun,
  commit: string,
  work: (clone: Guarded<ProofClone>) => Promise<T>,
) {
  const { request, guardOf } = await requestFor(place, commit);
  return withProofClone(place.run.project.checkout, request, (clone) => {
    const guard = guardOf(clone);
    guard.takeRefusedPushes();
    return work(Object.assign(clone, { guard }));
  });
}

/**
 * Commits what is uncommitted in a build clone, and undoes any change to what is not work that was made after `since`.
 * The repository's hooks run, and may refuse.
 */
export async function commitWork(
  place: PhaseInRun,
  clone: BuildClone,
  subject: string,
  since = 'HEAD',
): Promise<Committed> {
  if (!isMerging(clone)) await undoChangesTo(clone, since, notWork(place), place.view.baseTip);
  return withHookLimit(place.run, clone.env, (env) => commitAll(clone, subject, [], { env, isYahs: true }));
}

/** For a session that was cut off. The next one starts from its commits, so nothing would undo them later. */
export async function undoWhatIsNotWork(place: PhaseInRun, clone: BuildClone, since: string): Promise<void> {
  if (isMerging(clone)) return;
  await undoChangesTo(clone, since, notWork(place), place.view.baseTip);
  const message = "chore: undo a session's changes to the plan's files";
  await withHookLimit(place.run, clone.env, (env) => commitOnly(clone, notWork(place), message, { env }));
}

/** Makes the clone's commits the phase's. Answers with the ref that keeps any earlier ones that it no longer has. */
export function takeWork({ project }: Run, clone: BuildClone): Promise<string | undefined> {
  return takeCommits(project.checkout, project.runBranches, clone.record);
}

/** For git commands that run the repository's hooks or sign a commit, either of which can wait for ever. */
export async function withHookLimit<T>(
  { config }: Pick<Run, 'config'>,
  env: NodeJS.ProcessEnv | undefined,
  work: (env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const id = randomUUID();
  let ending: Promise<unknown> | undefined;
  const end = () => {
    ending = endProcesses({ mark: `YAH_GIT=${id}` });
  };
  const cancel = afterAwake(config.run_iteration_minutes * 60_000, end);
  const outcome = work({ ...env, YAH_GIT: id });
  await Promise.allSettled([outcome]);
  cancel();
  if (!ending) return outcome;
  await ending;
  throw new Refusal('git ran past run_iteration_minutes. See whether one of its hooks, or signing, waits for input.');
}
