// Taking up a phase by hand: its branch is checked out, from the base that a run would give it.

import { Refusal } from '../../base/errors.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { longLivedBranches } from '../../base/git/long-lived.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import { worktreeOf } from '../../base/git/worktrees.ts';
import { refuseInSlice } from '../../base/processes.ts';
import { choosePhase, requireSound } from '../../plan/locate.ts';
import { readPlanFile } from '../../plan/plan-file.ts';
import type { StackedPhase } from '../../plan/stack.ts';
import { nextFor, type Plan } from '../../plan/state.ts';
import { editState, readState } from '../../plan/store.ts';
import { doneWhenOf } from './done-when.ts';

export async function switchToPhase(checkout: Checkout, label?: string) {
  refuseInSlice('switching branches');
  const state = requireSound(await readState(checkout));
  const trunk = (await findTrunk(checkout))?.name ?? 'the trunk';
  const { plan, phase: wanted, stacked: phase } = choosePhase(state, label, trunk);
  if ((await longLivedBranches(checkout)).includes(phase.branch)) {
    throw new Refusal(
      `${phase.label}'s branch ${phase.branch} is long-lived. Give it a branch of its own: yah plan set ${phase.label} branch <name>`,
    );
  }
  const planFile = readPlanFile(checkout, plan);
  // Whoever is on the branch already needs no network and no token.
  const base = currentBranch(checkout) === phase.branch ? phase.base : await checkOut(checkout, plan, phase);
  if (wanted === state.current && wanted.status === 'open') {
    await editState(checkout, { set: 'status', phase: phase.label, plan: plan.title, to: 'doing' });
  }
  const planned = planFile?.phases.find((each) => each.label === phase.label)?.doneWhen;
  return {
    phase: phase.label,
    title: phase.title,
    kind: phase.kind,
    branch: phase.branch,
    base,
    doneWhen: await doneWhenOf(checkout, plan.title, { ...phase, doneWhen: planned }),
    next: nextFor(state, wanted)?.text,
    decisions: planFile?.decisions,
  };
}

/** Answers with the branch that it stands on now, which is lower than the plan's once its parent has merged. */
async function checkOut(checkout: Checkout, plan: Plan, { label, branch }: StackedPhase): Promise<string> {
  const holder = await worktreeOf(checkout, branch);
  if (holder) throw new Refusal(`${label}'s branch is checked out in ${holder.root}. Work on it there.`);
  // Loaded here, since they bring GitHub's client with them.
  const [{ switchTo }, { stackOfPlan }, { openProject }, { readStack }, { requireCommitted }] = await Promise.all([
    import('../../stack/branch.ts'),
    import('../../stack/find.ts'),
    import('../../stack/project.ts'),
    import('../../stack/view.ts'),
    import('./work-branch.ts'),
  ]);
  await requireCommitted(checkout);
  const project = await openProject(checkout);
  const view = (await readStack(project, stackOfPlan(project, plan))).find(({ phase }) => phase.label === label);
  if (!view || view.pull?.state === 'merged') {
    throw new Refusal(
      `${label} has merged, so work on ${branch} would go nowhere. Add a phase to the plan file, and run \`yah plan adopt\` on it.`,
    );
  }
  await switchTo(checkout, view);
  return view.base;
}
