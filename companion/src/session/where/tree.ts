// The plan as a phase map.
import type { MapNode, NodeStatus, PhaseMap } from '../../../../action/src/map/phase-map.ts';
import { stackLines } from '../../../../action/src/map/text.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import type { PlanFile } from '../../plan/plan-file.ts';
import type { Plan, Status } from '../../plan/state.ts';
import { changedFiles } from './branches.ts';
import type { CachedPull } from './pull-cache.ts';
import { type ShownPhase, viewStack, type Where } from './where.ts';

const NODE_STATUS: Record<Status, NodeStatus> = {
  open: 'planned',
  unclear: 'planned',
  doing: 'building',
  closed: 'built',
};

export function mapOf(stack: ShownPhase[], here?: ShownPhase, title?: string): PhaseMap {
  const nodes = stack.map((phase): MapNode => {
    const { label, branch, base, after, doneWhen, pull } = phase;
    const isStillBuilding = phase.status === 'doing' && pull?.state === 'open';
    const status =
      !pull || isStillBuilding ? NODE_STATUS[phase.status] : pull.state === 'open' && pull.draft ? 'draft' : pull.state;
    return {
      label,
      title: phase.title,
      branch,
      base,
      status,
      pr: pull?.number ?? phase.pr,
      after,
      doneWhen,
      here: phase === here,
    };
  });
  return { title, nodes, planned: here?.files };
}

/** The map with one phase's files: its branch's diff once it has commits, else those that the plan gives. */
export async function mapWithFiles(checkout: Checkout, where: Where, phase: ShownPhase | undefined): Promise<PhaseMap> {
  const { stack, branches, trunk, state } = where;
  const map = mapOf(stack, phase, state.plan?.title);
  const [tip] = (phase && branches?.refsOf(phase.branch)) ?? [];
  if (!tip || !phase || !branches) return map;
  const changed = await changedFiles(checkout, tip, [phase.base, trunk ?? phase.base].flatMap(branches.refsOf));
  return changed.length > 0 ? { ...map, changed } : map;
}

/** One line a phase, for a plan that STATE.md may not have yet. */
export async function drawPlan(
  checkout: Checkout,
  plan: Plan,
  planFile: PlanFile,
  pulls?: CachedPull[],
): Promise<string[]> {
  return stackLines(mapOf(viewStack(plan, (await findTrunk(checkout))?.name, planFile.phases, pulls)));
}
