import { type Checkout, findCheckout } from './checkout.ts';
import { gitLine } from './direct.ts';

/** Every working tree of the repository that still exists on disk. */
export async function listWorktrees({ root }: Checkout): Promise<Checkout[]> {
  const listing = await gitLine(root, ['worktree', 'list', '--porcelain']);
  return [...listing.matchAll(/^worktree (.+)$/gm)].flatMap(([, path = '']) => findCheckout(path) ?? []);
}
