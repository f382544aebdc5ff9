import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { type Checkout, currentBranch, findCheckout } from './checkout.ts';
import { gitLine } from './git.ts';

export const hasLinkedWorktrees = ({ commonDir }: Checkout) => existsSync(join(commonDir, 'worktrees'));

/** Every working tree of the repository that still exists on disk. */
export async function listWorktrees(checkout: Checkout): Promise<Checkout[]> {
  if (!hasLinkedWorktrees(checkout)) return [checkout];
  const commonDir = realpathSync.native(checkout.commonDir);
  // -z needs git 2.36.
  const listed = await gitLine(checkout.root, ['worktree', 'list', '--porcelain']);
  // For a submodule git names its git folder in place of its working tree, and that leads to the repository around it.
  const found = (listed.match(/(?<=^worktree ).*$(?!\nbare$)/gm) ?? [])
    .flatMap((path) => findCheckout(path) ?? [])
    .filter((each) => realpathSync.native(each.commonDir) === commonDir);
  return [...new Map([...found, checkout].map((each) => [each.root, each])).values()];
}

/** Removes it even if it is locked or holds changes. */
export async function removeWorktree({ root }: Checkout, path: string): Promise<void> {
  await gitLine(root, ['worktree', 'remove', '--force', '--force', path]);
}

/** The working tree that has the branch checked out, if any does. */
export async function worktreeOf(checkout: Checkout, branch: string): Promise<Checkout | undefined> {
  return (await listWorktrees(checkout)).find((each) => currentBranch(each) === branch);
}
