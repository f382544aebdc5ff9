import { realpathSync } from 'node:fs';
import { type Checkout, currentBranch, findCheckout } from './checkout.ts';
import { gitLine } from './git.ts';

/** Git's record of each working tree, whether or not its folder is still there. */
async function worktreeRecords({ root }: Checkout): Promise<{ path: string; lockReason?: string }[]> {
  // -z needs git 2.36.
  const records = (await gitLine(root, ['worktree', 'list', '--porcelain'])).split('\n\n');
  return records.flatMap((record) => {
    const lines = record.split('\n');
    const field = (name: string) => lines.find((line) => line.startsWith(`${name} `))?.slice(name.length + 1);
    const path = field('worktree');
    return path && !lines.includes('bare') ? { path, lockReason: field('locked') } : [];
  });
}

/** Every working tree of the repository that still exists on disk. */
export async function listWorktrees(checkout: Checkout): Promise<Checkout[]> {
  const commonDir = realpathSync.native(checkout.commonDir);
  // For a submodule git names its git folder in place of its working tree, and that leads to the repository around it.
  const found = (await worktreeRecords(checkout))
    .flatMap(({ path }) => findCheckout(path) ?? [])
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
