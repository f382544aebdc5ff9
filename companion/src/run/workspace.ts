// The working tree in which a step happens, and the rails around whatever runs there.
import { delimiter } from 'node:path';
import { pluginPath } from '../base/config/plugin-root.ts';
import { type Checkout, currentBranch, isMerging } from '../base/git/checkout.ts';
import { longLivedBranches } from '../base/git/long-lived.ts';
import { listWorktrees } from '../base/git/worktrees.ts';
import { RUNNER_SECRETS } from '../base/secrets/names.ts';
import { someOf } from '../base/text/wording.ts';
import { planPaths } from '../plan/store.ts';
import { switchTo } from '../stack/branch.ts';
import { type Committed, commitAll, nestedRepositories } from '../stack/commit.ts';
import { refuseLongLived } from '../stack/publish.ts';
import { inferProtectedBranches } from '../workspace/guard/protected.ts';
import { prepareRails, type Rails } from '../workspace/guard/rails.ts';
import type { Run, Survey, Turn } from './context.ts';
import { runCommand } from './lifecycle.ts';
import { usesWorktrees } from './options.ts';
import { withHookLimit } from './safety/hook-limit.ts';
import { asOwnChanges, litterIn, readUncommitted } from './safety/leftovers.ts';
import { needsYou, refused } from './stop.ts';
import { addWorktree, isMadeByYah, isSetUp, markSetUp } from './worktrees.ts';

export interface Workspace {
  checkout: Checkout;
  rails: Rails;
  /** For sessions, checks and commands: the rails, and the mark by which recovery finds them. */
  env: NodeJS.ProcessEnv;
}

/** Gets the phase's branch checked out, in the run's own checkout or in a working tree of its own. */
export async function enterPhase(turn: Turn): Promise<Workspace> {
  const { run, view, survey } = turn;
  const { branch, label } = view.phase;
  await refuseLongLived(run.project.checkout, branch);
  const checkout = await checkoutFor(turn);
  await requireNoForeignChanges(checkout);
  if (currentBranch(checkout) !== branch) {
    await commitBeforeLeaving(run, checkout);
    // What only the last branch ignored shows up now, and is no part of this phase.
    await asOwnChanges(checkout, 'litter', () => switchTo(checkout, view));
  }
  const workspace = await railed(run, survey, checkout, {
    YAH_PHASE: label,
    YAH_BRANCH: branch,
    YAH_BASE: view.base,
    YAH_BASE_COMMIT: view.baseTip,
  });
  if (isMadeByYah(checkout) && !isSetUp(checkout)) {
    const { setup } = survey.policy.commands;
    if (setup && setup !== 'off') await runCommand(run, workspace, 'commands.setup', setup);
    markSetUp(checkout);
  }
  return workspace;
}

export async function railed(
  run: Pick<Run, 'id' | 'scope' | 'options' | 'protectedBranches'>,
  survey: Survey,
  checkout: Checkout,
  env: NodeJS.ProcessEnv = {},
): Promise<Workspace> {
  const work = env.YAH_BRANCH;
  const bases = branchesOf(survey);
  const [inferred, planFiles, nested] = await Promise.all([
    inferProtectedBranches(checkout, { bases, work }),
    planPaths(checkout),
    nestedRepositories(checkout),
  ]);
  for (const name of inferred) run.protectedBranches.add(name);
  const protectedBranches = [...run.protectedBranches].filter((name) => name !== work);
  const rails = prepareRails(checkout, {
    protectedBranches,
    neverCommit: [...planFiles, ...nested],
    litter: litterIn(checkout),
  });
  // First, so that a session's `yah` is this one whatever else is installed.
  const PATH = `${pluginPath('bin')}${delimiter}${rails.env.PATH}`;
  const own = { YAH_RUN: run.id, YAH_PLAN: run.scope.stack.planTitle };
  const withheld = run.options.share ? RUNNER_SECRETS.map((name) => [name, undefined]) : [];
  return { checkout, rails, env: { ...rails.env, ...env, ...own, ...Object.fromEntries(withheld), PATH } };
}

/** Every branch of the stack and under it. A slice may push its own alone. */
export function branchesOf({ views }: Survey): string[] {
  const begun = views.filter(({ head, parent, phase }) => head !== undefined || !(parent ?? phase.parent));
  return begun.flatMap(({ phase, base, pull }) => [phase.branch, phase.base, base, ...(pull ? [pull.base.name] : [])]);
}

/** Commits what the run has left in the working tree, and neither the plan, litter nor `others`. */
export async function commitWork(
  run: Run,
  { checkout, rails }: Pick<Workspace, 'checkout'> & { rails?: Rails },
  subject: string,
  others: string[] = [],
): Promise<Committed> {
  // In the form that the commonest commit-msg hooks insist on.
  const message = `chore: ${subject}`;
  const neverCommit = [...(await planPaths(checkout)), ...litterIn(checkout), ...others];
  return withHookLimit(run, rails?.env, (env) => commitAll(checkout, message, neverCommit, { env }));
}

export async function requireNoForeignChanges(checkout: Checkout): Promise<void> {
  const { foreign } = await readUncommitted(checkout);
  if (foreign.length === 0) return;
  throw refused(
    `${checkout.root} has uncommitted changes that no run left: ${someOf(foreign, 5)}. Commit or stash them, and run again.`,
  );
}

async function checkoutFor(turn: Turn): Promise<Checkout> {
  const { project, options } = turn.run;
  const { branch, label } = turn.view.phase;
  if (currentBranch(project.checkout) === branch && !options.worktree) return project.checkout;
  const holder = (await listWorktrees(project.checkout)).find((each) => currentBranch(each) === branch);
  if (holder && isMadeByYah(holder)) return holder;
  if (holder) {
    const instead = options.worktree ? 'Run there without --worktree' : 'Run from there';
    throw needsYou(`${label}'s branch is checked out in ${holder.root}. ${instead}, or switch it to another branch.`);
  }
  return usesWorktrees(options) ? addWorktree(project.checkout, turn.view) : project.checkout;
}

/** Work that a run left on one branch must not travel to another. */
async function commitBeforeLeaving(run: Run, checkout: Checkout): Promise<void> {
  const { work } = await readUncommitted(checkout);
  if (work.length === 0 && !isMerging(checkout)) return;
  const branch = currentBranch(checkout);
  const stuck = (why: string) =>
    refused(`Unfinished work on ${branch ?? 'a detached HEAD'} is in the way: ${why} Settle it there, and run again.`);
  if (isMerging(checkout)) throw stuck('a merge is under way.');
  if (!branch || (await longLivedBranches(checkout)).includes(branch)) throw stuck(`${someOf(work)}.`);
  const result = await asOwnChanges(checkout, 'work', () => commitWork(run, { checkout }, 'keep unfinished work'));
  if (result.kind === 'refused') throw stuck(result.why);
  run.reporter.say(`Committed the unfinished work on ${branch}: ${someOf(work)}`);
}
