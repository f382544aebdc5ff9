// What the hands-on commands share: the checked-out branch, its place in a stack, and the checks before touching it.

import { Refusal } from '../../base/errors.ts';
import { type Checkout, currentBranch, isMerging } from '../../base/git/checkout.ts';
import { gitLine } from '../../base/git/git.ts';
import { longLivedBranches } from '../../base/git/long-lived.ts';
import { refuseInSlice } from '../../base/processes.ts';
import { someOf } from '../../base/text/wording.ts';
import { resolveStack } from '../../plan/stack.ts';
import { planPaths, readState } from '../../plan/store.ts';
import { liveClaim } from '../../run/claim.ts';
import { committableFiles } from '../../stack/commit.ts';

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

/** While a run is going, only it may push the plan's phases or post their statuses. Other branches are not affected. */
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

export function refuseDuringMerge(checkout: Checkout, command: string): void {
  if (!isMerging(checkout)) return;
  throw new Refusal(`A merge is under way in ${checkout.root}. Commit or abort it, and run \`yah ${command}\` again.`);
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

export async function isTracked({ root }: Checkout, path: string): Promise<boolean> {
  return (await gitLine(root, ['ls-files', '--', `:(literal)${path}`])) !== '';
}
