// What the hands-on commands share: the checked-out branch, its place in a stack, and the checks before touching it.

import { Refusal } from '../../base/errors.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { gitLine } from '../../base/git/git.ts';
import { longLivedBranches } from '../../base/git/long-lived.ts';
import { someOf } from '../../base/text/wording.ts';
import { resolveStack } from '../../plan/stack.ts';
import { editState, planPaths, readState } from '../../plan/store.ts';
import { liveClaim } from '../../run/claim.ts';
import { committableFiles } from '../../stack/commit.ts';
import { asPhase, type Found, findByBranch, requireSound } from '../../stack/find.ts';
import type { Project } from '../../stack/project.ts';

/** The branch that is checked out, unless that is none or a trunk. */
export async function workBranch(checkout: Checkout): Promise<string | undefined> {
  const branch = currentBranch(checkout);
  return branch && !(await longLivedBranches(checkout)).includes(branch) ? branch : undefined;
}

export async function requireWorkBranch(checkout: Checkout): Promise<string> {
  const branch = await workBranch(checkout);
  if (branch) return branch;
  const trunk = currentBranch(checkout);
  const problem = trunk
    ? `You are on ${trunk}, and yah never commits to a trunk or pushes one.`
    : 'You are on no branch.';
  throw new Refusal(`${problem} Start a branch with \`git switch -c <name>\`.`);
}

export function refuseInSlice(what: string): void {
  if (process.env.YAH_RUN)
    throw new Refusal(`Inside a run, ${what} is the driver's job. End your slice with \`yah wrap\`.`);
}

/** While a run is going, the pushes and statuses of the plan's phases are its own. Any other branch is the person's. */
export async function refuseDuringRun(
  checkout: Checkout,
  what: string,
  branch = currentBranch(checkout),
): Promise<void> {
  refuseInSlice(what);
  if (!(await liveClaim(checkout))) return;
  const { plan } = await readState(checkout);
  const isOthers = plan && branch && resolveStack(plan, '').every((phase) => phase.branch !== branch);
  if (!isOthers)
    throw new Refusal(`A run is working on this stack, so ${what} has to wait. End it with \`yah run --stop\`.`);
}

export async function uncommittedWork(checkout: Checkout): Promise<string[]> {
  return committableFiles(checkout, await planPaths(checkout));
}

export async function requireCommitted(checkout: Checkout): Promise<void> {
  const paths = await uncommittedWork(checkout);
  if (paths.length === 0) return;
  throw new Refusal(
    `${checkout.root} has uncommitted changes: ${someOf(paths, 5)}. Commit them with \`yah wrap\`, or stash them.`,
  );
}

/** The branch as a phase. One that no plan or pull request knows is a stack of one on the trunk. */
export async function placeBranch(project: Project, branch: string): Promise<Found> {
  const { checkout, trunk } = project;
  const state = requireSound(await readState(checkout));
  const found = await findByBranch(project, state, branch);
  if (found?.plan) return found;
  const { current } = state;
  if (current?.status === 'doing' && !current.branch && !(await liveClaim(checkout))) {
    // The plan left the name open, and the person has chosen it.
    await editState(checkout, { set: 'branch', phase: current.label, to: branch });
    return placeBranch(project, branch);
  }
  if (found) return found;
  if (!trunk)
    throw new Refusal('There is no way to tell the default branch. Run `git remote set-head origin <branch>`.');
  const phase = asPhase(branch, trunk, {
    title: await gitLine(checkout.root, ['log', '-1', '--no-show-signature', '--format=%s']),
  });
  // Open, so that a pull request which once had this branch's name is not taken for its own.
  phase.status = 'doing';
  return { phases: [phase], phase };
}

export async function isTracked({ root }: Checkout, path: string): Promise<boolean> {
  return (await gitLine(root, ['ls-files', '--', `:(literal)${path}`])) !== '';
}
