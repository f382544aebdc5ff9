import type { Checkout } from '../../base/git/checkout.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import type { State } from '../../plan/state.ts';
import { commitsBeyond, readBranches } from './branches.ts';
import type { PullCache } from './pull-cache.ts';
import { viewStack } from './where.ts';

/** The titles of the plans that may leave STATE.md: every phase closed, and none still waiting to land. */
export async function finishedPlans(
  checkout: Checkout,
  { plans }: State,
  github: PullCache | undefined,
): Promise<string[]> {
  const closed = plans.filter(({ phases }) => phases.every(({ status }) => status === 'closed'));
  const trunk = closed.length > 0 && !github?.problem ? await findTrunk(checkout) : undefined;
  if (!trunk) return [];
  const finished: string[] = [];
  for (const plan of closed) {
    const stack = viewStack(plan, trunk.name, [], github?.pulls);
    const branches = await readBranches(checkout, [trunk.name, ...stack.map(({ branch }) => branch)]);
    if (!branches) continue;
    const landed = await Promise.all(
      stack.map(async ({ pr, pull, branch }) => {
        if (pull || pr) return pull !== undefined && pull.state !== 'open';
        const [tip] = branches.refsOf(branch);
        return !tip || (await commitsBeyond(checkout, tip, branches.refsOf(trunk.name))) === 0;
      }),
    );
    if (landed.every(Boolean)) finished.push(plan.title);
  }
  return finished;
}
