// A spike in a run: its cap, and carrying its decision to the phases above it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { clip } from '../../../action/src/map/escape.ts';
import { brainOf } from '../brain/folder.ts';
import { SUMMARY_LIMIT } from '../brain/note.ts';
import { readNotes } from '../brain/read.ts';
import { addNote, initBrain } from '../brain/write.ts';
import type { PlannedPhase } from '../plan/plan-file.ts';
import type { Phase } from '../plan/state.ts';
import { type Decision, readDecisions, spikesBelow } from '../proof/kinds/decision.ts';
import type { HalfwayMark } from '../proof/kinds/halfway.ts';
import { headOf } from '../stack/branch.ts';
import { type Cap, capOf, isUsedUp, leftOf } from './cap.ts';
import { plannedPhase, type Setting, type Turn } from './context.ts';
import { readSpend, sessionsIn } from './records/spend.ts';
import { asOwnChanges, readUncommitted } from './safety/leftovers.ts';
import { commitWork, type Workspace } from './workspace.ts';

/** Undefined for a phase that is no spike. */
export function readCap({ meter }: Setting, phase: Phase, planned?: PlannedPhase): Cap | undefined {
  if (phase.kind !== 'spike' || !meter.plan) return undefined;
  const own = sessionsIn(readSpend(meter.plan)).filter(
    (each) => each.plan === meter.plan && each.phase === phase.label,
  );
  return capOf(planned?.cap, own);
}

export function hasReachedCap(turn: Turn): boolean {
  const cap = readCap(turn.run, turn.view.phase, plannedPhase(turn));
  return cap !== undefined && isUsedUp(cap);
}

/** Undefined unless the slice that is about to start could pass the half of a cap. */
export function halfwayMark({ cap }: Turn, { checkout }: Workspace): HalfwayMark | undefined {
  if (!cap || isUsedUp(cap, 0.5)) return undefined;
  const { usd, ms } = leftOf(cap, 0.5);
  const givenFile = join(checkout.gitDir, 'yah', 'halfway');
  rmSync(givenFile, { force: true });
  return { at: Date.now() + ms, usd, givenFile };
}

/** A spike's branch never lands, so its note travels with the first real work that stands on it. */
export async function carryDecisions(turn: Turn, workspace: Workspace, from: string) {
  const { checkout } = workspace;
  const decisions = await decisionsBelow(turn);
  if (decisions.length === 0 || (await headOf(checkout)) === from) return;
  if ((await readUncommitted(checkout)).work.length > 0) return;
  const brain = brainOf(checkout, turn.run.config);
  await asOwnChanges(checkout, 'work', async () => {
    await initBrain(brain);
    const known = readNotes(brain).map(({ title }) => title);
    const missing = decisions.filter(({ note }) => !known.includes(note.title));
    for (const { note } of missing)
      await addNote(brain, { ...note, slug: undefined, summary: clip(note.summary, SUMMARY_LIMIT) });
    await commitWork(turn.run, workspace, "keep the spike's decision");
  });
}

export async function decisionsBelow({ run, survey, view }: Turn): Promise<Decision[]> {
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
