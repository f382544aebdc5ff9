// A spike in a run: its cap, and carrying its decision to the phases above it.
import { clip } from '../../../action/src/map/escape.ts';
import { brainOf } from '../brain/folder.ts';
import { SUMMARY_LIMIT } from '../brain/note.ts';
import { readNotes } from '../brain/read.ts';
import { addNote, initBrain } from '../brain/write.ts';
import type { PlannedPhase } from '../plan/plan-file.ts';
import type { Phase } from '../plan/state.ts';
import { type Decision, readDecisions, spikesBelow } from '../proof/kinds/decision.ts';
import { headOf } from '../stack/branch.ts';
import type { BuildClone } from '../workspace/clones.ts';
import { plannedPhase, type RunInputs, type StepContext } from './context.ts';
import { type Cap, capOf, isUsedUp, leftOf } from './decide/cap.ts';
import { readPlanEntries, sessionsIn } from './records/spend.ts';
import { commitWork } from './workspace.ts';

export const HALFWAY =
  "[yah] Half of this spike's cap is used. Stop widening, and save your decision now, even if it is more-info: at the cap the slice is cut off.";

/** When the session passes the half: at this time, or having spent this much. */
export interface HalfwayMark {
  at: number;
  usd: number;
}

/** Undefined for a phase that is no spike. */
export function readCap({ spending }: RunInputs, phase: Phase, planned?: PlannedPhase): Cap | undefined {
  if (phase.kind !== 'spike' || !spending.plan) return undefined;
  const own = sessionsIn(readPlanEntries(spending.plan)).filter((each) => each.phase === phase.label);
  return capOf(planned?.cap, own);
}

export function hasReachedCap(context: StepContext): boolean {
  const cap = readCap(context.run, context.view.phase, plannedPhase(context));
  return cap !== undefined && isUsedUp(cap);
}

/** Undefined unless the slice that is about to start could pass the half of a cap. */
export function halfwayMark({ cap }: StepContext): HalfwayMark | undefined {
  if (!cap || isUsedUp(cap, 0.5)) return undefined;
  const { usd, ms } = leftOf(cap, 0.5);
  return { at: Date.now() + ms, usd };
}

/** A spike's branch never lands, so its note travels with the first real work that stands on it. */
export async function carryDecisions(context: StepContext, clone: BuildClone, from: string): Promise<void> {
  const decisions = await decisionsBelow(context);
  if (decisions.length === 0 || (await headOf(clone)) === from) return;
  const brain = brainOf(clone, context.run.config);
  await initBrain(brain);
  const known = readNotes(brain).map(({ title }) => title);
  for (const { note } of decisions.filter((each) => !known.includes(each.note.title)))
    await addNote(brain, { ...note, slug: undefined, summary: clip(note.summary, SUMMARY_LIMIT) });
  await commitWork(context, clone, "keep the spike's decision");
}

export async function decisionsBelow({ run, survey, view }: StepContext): Promise<Decision[]> {
  const { history, checkout } = run.project;
  const spikes = spikesBelow(
    survey.views.map(({ phase }) => phase),
    view.phase,
  );
  const found = survey.views
    .filter(({ phase }) => spikes.includes(phase))
    .map(async ({ head, baseTip }) => {
      const mergeBase = head && baseTip && (await history.mergeBase(head, baseTip));
      return head && mergeBase ? readDecisions(checkout.root, { mergeBase, head }, run.config.brain_dir) : [];
    });
  return (await Promise.all(found)).flat();
}
