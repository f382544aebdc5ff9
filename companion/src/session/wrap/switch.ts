// Taking up a phase by hand: its branch is checked out, from the base that a run would give it.

import { Refusal } from '../../base/errors.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { longLivedBranches } from '../../base/git/long-lived.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import { worktreeOf } from '../../base/git/worktrees.ts';
import { refuseInSlice } from '../../base/processes.ts';
import { isDoneWhen } from '../../plan/check.ts';
import { readPlanFile } from '../../plan/plan-file.ts';
import { resolveStack, type StackedPhase } from '../../plan/stack.ts';
import { findPhase, nextFor, type Plan } from '../../plan/state.ts';
import { editState, readState } from '../../plan/store.ts';
import { readProgress } from '../../run/records/progress.ts';
import { switchTo } from '../../stack/branch.ts';
import { requireSound, stackOfPlan } from '../../stack/find.ts';
import { openProject } from '../../stack/project.ts';
import { readStack } from '../../stack/view.ts';
import { requireCommitted } from './work-branch.ts';

export async function switchToPhase(checkout: Checkout, label?: string) {
  refuseInSlice('switching branches');
  const state = requireSound(await readState(checkout));
  const { plan } = state;
  const wanted = label ? findPhase(plan, label) : state.current;
  if (!plan || !wanted) throw new Refusal(`${state.name} has no ${label ?? 'open phase'}. See \`yah plan show\`.`);

  const phases = resolveStack(plan, (await findTrunk(checkout))?.name ?? 'the trunk');
  const phase = phases.find((each) => each.label === wanted.label) as StackedPhase;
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
  const doneWhen = planFile?.phases.find((each) => each.label === phase.label)?.doneWhen;
  return {
    phase: phase.label,
    title: phase.title,
    kind: phase.kind,
    branch: phase.branch,
    base,
    doneWhen: isDoneWhen(doneWhen) ? doneWhen : readProgress(checkout, plan.title, phase).doneWhen,
    next: nextFor(state, wanted)?.text,
    decisions: planFile?.decisions,
  };
}

/** Answers with the branch that it stands on now, which is lower than the plan's once its parent has merged. */
async function checkOut(checkout: Checkout, plan: Plan, { label, branch }: StackedPhase): Promise<string> {
  const holder = await worktreeOf(checkout, branch);
  if (holder) throw new Refusal(`${label}'s branch is checked out in ${holder.root}. Work on it there.`);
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
