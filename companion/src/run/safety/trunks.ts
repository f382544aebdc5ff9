import { EXIT } from '../../base/exit-codes.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { longLivedBranches } from '../../base/git/long-lived.ts';
import { listWorktrees } from '../../base/git/worktrees.ts';
import { type Project, readTips, type Tips } from '../../stack/project.ts';
import { RunStop } from '../stop.ts';

/** The rails see only pushes. With no remote, the local trunk is also what phases and the policy are read from. */
export async function refuseMovedTrunk(project: Project, slicedIn: Checkout, before: Tips): Promise<void> {
  const [trunks, after] = await Promise.all([longLivedBranches(project.checkout), readTips(project)]);
  for (const name of trunks) {
    const [was, now, pushed] = [before.local(name), after.local(name), after.pushed(name)];
    if (!was || !now || was === now || (pushed && (await project.history.contains(pushed, now)))) continue;
    // Git lets only the working tree that holds a branch move it, so there it was a person.
    const holder = (await listWorktrees(slicedIn)).find((each) => currentBranch(each) === name);
    if (holder && holder.root !== slicedIn.root) continue;
    throw new RunStop({
      exit: EXIT.needsYou,
      reason: `Your ${name} moved from ${was.slice(0, 7)} to ${now.slice(0, 7)} during a slice. If the session did that, put it back. Then run again.`,
    });
  }
}
