// Gives a build clone its copy of the plan, and applies the message that a slice's `yah wrap` leaves there.
import { messageOf, Refusal } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { clearMessage, readMessage } from '../../plan/slice-message.ts';
import { slicePath } from '../../plan/slice-state.ts';
import { resolveStack } from '../../plan/stack.ts';
import { type Edit, findPhase, nextFor, planOf, type State } from '../../plan/state.ts';
import type { BuildClone } from '../../workspace/clones.ts';
import { phaseRef, type StepContext, statedDoneWhen } from '../context.ts';
import type { StepEvents } from '../decide/events.ts';

/** The phase's NEXT, and how many of its sub-tasks are ticked. */
export async function readStanding({ run, view }: StepContext) {
  const state = await run.plan.read();
  const plan = planOf(state, run.scope.stack.planTitle);
  // By its branch, since a revision may have moved the labels while the slice worked.
  const phase = plan?.phases[resolveStack(plan, '').findIndex(({ branch }) => branch === view.phase.branch)];
  const ticked = phase?.subtasks.filter(({ status }) => status === 'closed').length ?? 0;
  return { state, ticked, next: phase && nextFor(state, phase)?.text };
}

export const approvedCopyPath = (clone: Checkout) => slicePath(clone, 'plan.md');

export function givePlan(context: StepContext, clone: Checkout, state: State): void {
  const { run, view, survey } = context;
  const plan = run.scope.plan && planOf(state, run.scope.stack.planTitle);
  const current = findPhase(plan, view.phase.label);
  writeCache(slicePath(clone, 'state.json'), run.secrets.mask(JSON.stringify({ ...state, plan, current })));
  writeCache(approvedCopyPath(clone), survey.planFile?.text ?? '');
  writeCache(slicePath(clone, 'may-settle-done-when'), String(maySettleDoneWhen(context)));
}

/** Only before the first commit. Later, a slice could word the done-when to fit whatever it had built. */
export const maySettleDoneWhen = (context: StepContext) =>
  context.rules.inPlan && !context.view.hasChanges && context.view.phase.kind !== 'spike' && !statedDoneWhen(context);

/** Whatever the message says, it changes only this phase's NEXT and sub-tasks, and the follow-ups. */
export async function* takeMessage(context: StepContext, clone: BuildClone): StepEvents {
  const { run, view } = context;
  const { mask } = run.secrets;
  const { next, ticks, followUps, doneWhen } = readMessage(clone);
  const own = phaseRef(context);
  const ofPhase: Edit[] = [
    ...ticks.map((task): Edit => ({ set: 'ticked', task, ...own })),
    ...(next ? [{ set: 'next', to: mask(next), at: clone.record.commit, ...own } as const] : []),
  ];
  const others = followUps.map((each): Edit => ({ set: 'follow-up', ...each, text: mask(each.text) }));
  for (const edit of [...(context.rules.inPlan ? ofPhase : []), ...others]) {
    await run.plan.edit(edit).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      run.reporter.say(`${view.phase.label}: a part of the slice's message was not taken. ${messageOf(error)}`);
    });
  }
  if (doneWhen && maySettleDoneWhen(context)) yield { type: 'described', notes: { doneWhen: mask(doneWhen) } };
  clearMessage(clone);
}
