// A throwaway checkout for a critic or judge. It has no ignored files, so no .env, and no agent's instructions.
import { rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { withScratchFolder } from '../../base/files/write.ts';
import { type Checkout, requireCheckout } from '../../base/git/checkout.ts';
import { gitLine, gitRecords } from '../../base/git/git.ts';
import { listWorktrees, removeWorktree } from '../../base/git/worktrees.ts';

const FOLDER = 'yah-review-copy';
const STEERS_AN_AGENT = /(^|\/)((CLAUDE|AGENTS)(\.\w+)?\.md$|\.mcp\.json$|\.(claude|codex|agents)(\/|$))/i;

export function withReviewCopy<T>(
  checkout: Checkout,
  commit: string,
  work: (copy: Checkout) => Promise<T>,
): Promise<T> {
  return withScratchFolder(async (scratch) => {
    const root = join(scratch, FOLDER);
    // No hook runs, and no link can lead a reader out of the copy.
    const inert = ['-c', `core.hooksPath=${join(scratch, 'no-hooks')}`, '-c', 'core.symlinks=false'];
    await gitLine(checkout.root, [...inert, 'worktree', 'add', '--quiet', '--detach', root, commit], {
      env: { GIT_LFS_SKIP_SMUDGE: '1' },
    });
    try {
      return await work(requireCheckout(root));
    } finally {
      await removeWorktree(checkout, root);
    }
  });
}

/** Call it after reading the diff, where changes to these files still show, as data. */
export async function removeAgentFiles({ root }: Checkout): Promise<void> {
  for (const path of await gitRecords(root, ['ls-files', '-z'])) {
    if (STEERS_AN_AGENT.test(path)) rmSync(join(root, path), { force: true, recursive: true });
  }
}

/** For after a killed run. */
export async function removeReviewCopies(checkout: Checkout): Promise<void> {
  for (const { root } of await listWorktrees(checkout)) {
    if (basename(root) !== FOLDER || !basename(dirname(root)).startsWith('yah-')) continue;
    await removeWorktree(checkout, root);
    rmSync(dirname(root), { recursive: true, force: true });
  }
}
