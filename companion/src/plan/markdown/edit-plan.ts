// Whole plan sections: adding, revising and removing one.

import { oneLine } from '../../base/text/wording.ts';
import { BOXES, type PlanDraft, type State, statusWhenAdopted } from '../state.ts';
import type { PlacedPhase, PlacedPlan, StateDocument } from './document.ts';
import { printPhase } from './phase-line.ts';
import { removeLines, type Splice, sectionAt } from './splice.ts';

const headingOf = ({ title, file }: PlanDraft, depth = 2) =>
  `${'#'.repeat(depth)} Plan: ${oneLine(title)} (${/[_*[]/.test(file) ? `\`${file}\`` : file})`;

/** A new plan goes above the others, since the first with an open phase is the one that yah follows. */
export function addPlan({ source, end, plans, followUps, dated }: StateDocument, draft: PlanDraft): Splice[] {
  const starts = [...plans, ...followUps, ...dated].map(({ heading }) => heading?.start ?? end);
  const phases = draft.phases.map((phase, index) => `- ${BOXES[statusWhenAdopted(phase, index)]} ${printPhase(phase)}`);
  return [sectionAt(source, Math.min(end, ...starts), [headingOf(draft, plans[0]?.heading.depth), ...phases])];
}

/** Each phase that stays keeps its mark, its PR and all that is under it; an unchanged one keeps its bytes. */
export function revisePlan({ source }: StateDocument, placed: PlacedPlan, draft: PlanDraft): Splice[] {
  const blockOf = ({ entry, body }: PlacedPhase) => ({ start: entry.start, end: body.at(-1)?.end ?? entry.end });
  const lead = placed.phases[0]?.entry.lead ?? '- ';
  const blocks = draft.phases.map((phase) => {
    const old = placed.phases.find((each) => each.phase.label === phase.was);
    if (!old) return `${lead}[ ] ${printPhase(phase)}`;
    const { start, end } = blockOf(old);
    const line = printPhase({ ...phase, pr: old.phase.pr });
    // An unlabelled phase takes its label from its place, which may be about to change.
    if (old.syntax.label && line === printPhase(old.phase)) return source.slice(start, end);
    return `${source.slice(start, old.entry.mark?.end)} ${line}${source.slice(old.entry.end, end)}`;
  });
  // The blocks take the old phases' places in turn, so that notes between phases stay.
  const splices = placed.phases.map((old, index): Splice => {
    const mine = index === placed.phases.length - 1 ? blocks.slice(index) : blocks.slice(index, index + 1);
    if (mine.length === 0) return removeLines(source, blockOf(old));
    return { ...blockOf(old), text: mine.join('\n').replace(/\r\n?/g, '\n') };
  });
  const { heading, plan } = placed;
  const isSame = plan.title === draft.title && plan.file === draft.file;
  return isSame ? splices : [{ ...heading, text: headingOf(draft, heading.depth) }, ...splices];
}

/** Finished work leaves, unless a line under it is still open. */
export function tidy(document: StateDocument, state: State, titles: string[]): Splice[] {
  const { source, tasks } = document;
  const holdsWork = (start: number, end: number) =>
    tasks.some(
      ({ entry, task }) => entry.start > start && entry.start < end && task.status !== 'closed' && task.waitsOnYou,
    );
  const plans = document.plans.flatMap(({ plan, heading: { start }, sections }) => {
    const end = sections[0]?.end ?? start;
    const isFinished = state.plans.includes(plan) && plan.phases.every(({ status }) => status === 'closed');
    const holdsAim = document.aim && document.aim.start > start && document.aim.start < end;
    const leaves =
      titles.includes(plan.title) && isFinished && sections.length === 1 && !holdsAim && !holdsWork(start, end);
    return leaves ? [{ start, end, text: '' }] : [];
  });
  const followUps = document.followUps.flatMap(({ entries }) =>
    entries.flatMap((entry, index) => {
      const after = entries.findIndex((each, at) => at > index && each.indent <= entry.indent);
      const block = entries.slice(index, after < 0 ? undefined : after);
      const isFinished = entry.mark && block.every(({ mark }) => !mark || mark.status === 'closed');
      return isFinished ? [removeLines(source, { start: entry.start, end: block.at(-1)?.end ?? entry.end })] : [];
    }),
  );
  return [...plans, ...followUps];
}
