// The plan as `yah plan show` prints it.

import { clip, plainLine } from '../../../action/src/map/escape.ts';
import { counted, someOf } from '../base/text/wording.ts';
import type { PlanFile } from './plan-file.ts';
import { BOXES, describeDoubt, nextFor, type Phase, placeOf, type State } from './state.ts';

/** Keys with nothing to say are left out. `state` appears only when there is no plan to show. */
export function planAsJson(state: State) {
  const { kind, plan, doubts } = state;
  const next = nextFor(state, state.current);
  return {
    state: plan ? undefined : kind,
    title: plan?.title,
    file: plan?.file,
    phases: (plan?.phases ?? []).map((phase) => ({
      label: phase.label,
      title: phase.title,
      status: phase.status,
      branch: phase.branch,
      base: phase.base,
      pr: phase.pr,
      kind: phase.kind,
      waitsOnYou: phase.waitsOnYou || undefined,
      next: phase.next?.text,
      parked: phase.parked,
      subtasks: phase.subtasks.map(({ title, status }) => ({ title, status })),
    })),
    waitingOnYou: state.waitingOnYou.map(({ title }) => title),
    doing: state.doing.map(({ title }) => title),
    aim: state.aim,
    date: state.date,
    next: next?.text,
    moreSteps: next?.more || undefined,
    doubts: doubts.length > 0 ? doubts : undefined,
  };
}

export function planAsText(state: State): string {
  const { kind, name, plan } = state;
  const next = nextFor(state, state.current);
  const followUps = state.followUps.filter(({ status }) => status !== 'closed');
  const headline = plan
    ? `${plan.title}${plan.file ? ` (${plan.file})` : ''}${kind === 'done' ? ': plan done' : ''}`
    : kind === 'unreadable'
      ? `${name} is unreadable.`
      : `${name}: no plan.`;
  return [
    headline,
    ...(plan?.phases.flatMap(phaseLines) ?? []),
    ...(state.aim ? [`AIM: ${state.aim}`] : []),
    ...(next ? [`NEXT: ${next.text}${next.more ? ` (+${next.more} more)` : ''}`] : []),
    ...(followUps.length > 0 ? ['Follow-ups:'] : []),
    ...followUps.map(
      (task) => `  ${BOXES[task.status]} ${placeOf(state, task.line)} ${task.title}${task.waitsOnYou ? ' (you)' : ''}`,
    ),
    ...state.doubts.map((doubt) => `! ${describeDoubt(state, doubt)}`),
  ]
    .map((line) => line.replace(/\S.*/s, plainLine))
    .join('\n');
}

/** What yah understood of a plan file, for a person to compare with what they meant. */
export function readingAsText({ readAs, phases, closes }: PlanFile): string[] {
  const finished = phases.filter(({ status }) => status === 'closed').length;
  const lines = phases.flatMap(({ label, title, status, subtasks, files, dependsOn, checks, doneWhen, waitsOnYou }) => {
    const ticked = subtasks.filter((task) => task.status === 'closed').length;
    const facts = [
      subtasks.length > 0 && `${ticked}/${subtasks.length} tasks`,
      files.length > 0 && counted(files.length, 'file'),
      checks.length > 0 && counted(checks.length, 'check'),
      dependsOn.length > 0 && `needs ${someOf(dependsOn)}`,
      waitsOnYou && 'yours',
    ];
    const line = [`  ${BOXES[status]} ${label} ${title}`, ...facts.filter(Boolean)].join(' | ');
    if (status === 'closed' || waitsOnYou) return line;
    return [line, `      ${doneWhen ? `Done when: ${clip(doneWhen, 200)}` : 'It has no done-when yet.'}`];
  });
  return [
    `Read ${readAs} as ${counted(phases.length, 'phase')}${finished > 0 ? `, ${finished} finished and taken to be on the trunk` : ''}:`,
    ...lines,
    ...(closes ? [`The last pull request closes #${closes}.`] : []),
  ];
}

function phaseLines(phase: Phase): string[] {
  const { label, title, status, branch, base, kind, pr, waitsOnYou } = phase;
  const fields = [
    `${label} ${title}`,
    branch && `branch ${branch}`,
    base && `base ${base}`,
    kind && `kind ${kind}`,
    pr && `PR #${pr}`,
  ];
  return [
    `  ${BOXES[status]} ${fields.filter(Boolean).join(' | ')}${waitsOnYou ? ' (you)' : ''}`,
    ...(phase.next ? [`      Next: ${phase.next.text}`] : []),
    ...phase.subtasks.map((task) => `      ${BOXES[task.status]} ${task.title}`),
  ];
}
