// The working trees that parallel runs make. yah removes no other, and none that holds anything unpushed.
import { existsSync, readdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readIfPresent } from '../base/files/read.ts';
import { type Checkout, currentBranch, requireCheckout } from '../base/git/checkout.ts';
import { readWorkingState } from '../base/git/files.ts';
import { gitLine } from '../base/git/git.ts';
import { listWorktrees, removeWorktree, worktreeRecords } from '../base/git/worktrees.ts';
import { Refusal } from '../base/refusal.ts';
import { counted } from '../base/text/wording.ts';
import { startOf } from '../stack/branch.ts';
import type { PhaseView } from '../stack/view.ts';
import { readUncommitted } from './safety/leftovers.ts';

export interface Worktree {
  path: string;
  branch?: string;
  madeByYah: boolean;
  /** Why it is not removed. Absent when it can go. */
  kept?: string;
}

/** Git writes a lock's reason as it makes the tree, so even a run killed that moment leaves the tree marked. */
const MARK = 'made by yah run';
const readyPath = ({ gitDir }: Checkout) => join(gitDir, 'yah-set-up');

export const isMadeByYah = ({ gitDir }: Checkout) => readIfPresent(join(gitDir, 'locked'))?.trim() === MARK;
export const isSetUp = (checkout: Checkout) => existsSync(readyPath(checkout));
export const markSetUp = (checkout: Checkout) => writeFileSync(readyPath(checkout), '');

let lastChange: Promise<unknown> = Promise.resolve();

/** Beside the repository, where its test runners and linters do not look. */
export function addWorktree(checkout: Checkout, view: PhaseView): Promise<Checkout> {
  const { branch } = view.phase;
  const path = join(`${checkout.mainRoot}.worktrees`, branch.replace(/[^\p{L}\p{N}._-]/gu, '+'));
  const source = view.local ? [path, branch] : ['--no-track', '-b', branch, path, startOf(view)];
  // One at a time: git reads the other working trees' records, and fails on one that is half written.
  const added = lastChange.then(() =>
    gitLine(checkout.root, ['worktree', 'add', '--quiet', '--lock', '--reason', MARK, ...source]),
  );
  lastChange = added.catch(() => {});
  return added.then(() => requireCheckout(path));
}

/** All the linked ones, or only the one that holds `branch`. */
export async function surveyWorktrees(checkout: Checkout, branch?: string): Promise<Worktree[]> {
  const linked = (await listWorktrees(checkout)).filter(
    (each) => each.gitDir !== each.commonDir && (!branch || currentBranch(each) === branch),
  );
  if (branch && linked.length === 0)
    throw new Refusal(`No linked worktree holds ${branch}. \`yah worktrees\` lists them.`);
  return Promise.all(
    linked.map(async (each) => ({
      path: each.root,
      branch: currentBranch(each),
      madeByYah: isMadeByYah(each),
      kept: each.root === checkout.root ? 'you are in it' : await reasonToKeep(each),
    })),
  );
}

/** Removes those that can go, and answers with all that it looked at. Their branches stay. */
export async function cleanWorktrees(checkout: Checkout, branch?: string): Promise<Worktree[]> {
  await forgetDeletedWorktrees(checkout);
  const worktrees = await surveyWorktrees(checkout, branch);
  for (const { path } of worktrees.filter(({ kept }) => !kept)) {
    // Forced only past the lock and the litter: `reasonToKeep` has looked at everything else.
    await removeWorktree(checkout, path);
    if (readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
  }
  return worktrees;
}

/** Git never prunes a locked tree, so one whose folder a person deleted would hold its branch for good. */
export async function forgetDeletedWorktrees(checkout: Checkout): Promise<void> {
  for (const { path, lockReason } of await worktreeRecords(checkout)) {
    if (lockReason === MARK && !existsSync(path)) await removeWorktree(checkout, path);
  }
}

async function reasonToKeep(checkout: Checkout): Promise<string | undefined> {
  if (!isMadeByYah(checkout)) return 'yah did not make it';
  const [{ changes }, { litter }] = await Promise.all([readWorkingState(checkout), readUncommitted(checkout)]);
  const uncommitted = changes.filter(({ path }) => !litter.includes(path)).length;
  if (uncommitted > 0) return `${counted(uncommitted, 'uncommitted file')}`;
  const unpushed = Number(await gitLine(checkout.root, ['rev-list', '--count', 'HEAD', '--not', '--remotes']));
  return unpushed > 0 ? counted(unpushed, 'unpushed commit') : undefined;
}
