// Whole plan sections: adding, revising and removing one.

import { oneLine } from '../../base/text/wording.ts';
import { BOXES, type DraftedPhase, type PlanDraft, type State, started, subtaskChanges } from '../state.ts';
import type { PlacedPhase, PlacedPlan, StateDocument } from './document.ts';
import { setMark } from './edit-phase.ts';
import type { Entry } from './outline.ts';
import { printPhase, strayParts } from './phase-line.ts';
import { applySplices, nestedLead, removeLines, type Splice, sectionAt } from './splice.ts';

const headingOf = ({ title, file }: PlanDraft, depth = 2) =>
  `${'#'.repeat(depth)} Plan: ${oneLine(title)} (${/[_*[]/.test(file) ? `\`${file}\`` : file})`;

const printTasks = (tasks: DraftedPhase['subtasks'] = [], lead: string) =>
  tasks.map(({ status, title, waitsOnYou }) => `${lead}${BOXES[status]} ${title}${waitsOnYou ? ' (you)' : ''}`);

function printBlock(phase: DraftedPhase, lead: string): string {
  const line = `${lead}${BOXES[phase.status ?? 'open']} ${printPhase(phase)}`;
  return [line, ...printTasks(phase.subtasks, nestedLead({ lead }))].join('\n');
}

const blockOf = ({ entry, body }: PlacedPhase) => ({ start: entry.start, end: body.at(-1)?.end ?? entry.end });

function revisedBlock(source: string, old: PlacedPhase, phase: DraftedPhase): string {
  const { entry, body } = old;
  const { start, end } = blockOf(old);
  const line = printPhase({ ...phase, pr: phase.losesPull ? undefined : old.phase.pr });
  // An unlabelled phase takes its label from its place, which may be about to change.
  const isSame = old.syntax.label && line === printPhase(old.phase);
  const { added, ticked, removed } = subtaskChanges(old.phase.subtasks, phase.subtasks);
  const entryOf = (task: { line: number }) => body.find((each) => each.line === task.line) as Entry;
  const splices = [
    ...(phase.status === 'closed' ? setMark(source, entry, 'closed') : []),
    ...(isSame ? [] : [rewrittenLine(source, old, line)]),
    ...ticked.flatMap((task) => setMark(source, entryOf(task), 'closed')),
    ...removed.map((task) => removeLines(source, entryOf(task))),
  ];
  const block = applySplices(source.slice(0, end), splices).slice(start).trimEnd();
  return [block, ...printTasks(added, nestedLead(entry))].join('\n');
}

/** What a person added after the fields stays: a remark after a `|`, a comment, and a note that wraps onto the next line. */
function rewrittenLine(source: string, { entry, syntax }: PlacedPhase, line: string): Splice {
  const [start, lastRead] = [entry.mark?.end ?? entry.start, entry.offsets[syntax.end - 1] ?? entry.end];
  const end = Math.min(entry.end, lastRead + source.slice(lastRead).search(/[\r\n]|$/));
  const shown = entry.text.slice(0, entry.offsets.filter((offset) => offset < end).length);
  const remarks = strayParts(shown, syntax).flatMap((part) => (line.includes(part) ? [] : `| ${part}`));
  const comments = source.slice(start, end).match(/<!--.*?-->/g) ?? [];
  return { start, end, text: ['', line, ...remarks, ...comments].join(' ') };
}

/** A new plan goes above the others, since the first with an open phase is the one that yah follows. */
export function addPlan({ source, end, plans, followUps, dated }: StateDocument, draft: PlanDraft): Splice[] {
  const starts = [...plans, ...followUps, ...dated].map(({ heading }) => heading?.start ?? end);
  const phases = started(draft.phases).phases.map((phase) => printBlock(phase, '- '));
  return [sectionAt(source, Math.min(end, ...starts), [headingOf(draft, plans[0]?.heading.depth), ...phases])];
}

/** Each phase that stays keeps its mark, its PR and all that is under it; an unchanged one keeps its bytes. */
export function revisePlan({ source }: StateDocument, placed: PlacedPlan, draft: PlanDraft): Splice[] {
  const lead = placed.phases[0]?.entry.lead ?? '- ';
  const blocks = draft.phases.map((phase) => {
    const old = placed.phases.find((each) => each.phase.label === phase.was);
    return old ? revisedBlock(source, old, phase) : printBlock(phase, lead);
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

/** Removes finished follow-ups and the finished plans named, unless a line under one is still open. */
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
