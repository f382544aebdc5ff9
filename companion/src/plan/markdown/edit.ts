// Old text in, new text out. An edit touches only its own span, and does nothing the second time.

import { localDate } from '../../base/text/time.ts';
import { findTask, locatePhase, requiredLine, unreadableRefusal } from '../locate.ts';
import type { EditOf } from '../state.ts';
import { type Edit, isPlan, type PhaseRef, type State, started } from '../state.ts';
import type { PlacedPhase, PlacedPlan, StateDocument } from './document.ts';
import { removeNext, setDatedNext, setOwnNext } from './edit-next.ts';
import { claim, park, setField, setMark } from './edit-phase.ts';
import { addPlan, revisePlan, tidy } from './edit-plan.ts';
import { outline } from './outline.ts';
import { readTaskTitle } from './phase-line.ts';
import { type ParseOptions, parseWithPlaces } from './read.ts';
import { applySplices, linesAfter, type Splice, sectionAt } from './splice.ts';

export function applyEdit(source: string, edit: Edit, reader: ParseOptions): string {
  const { state, document } = parseWithPlaces(source, reader);
  if (!document) throw unreadableRefusal(state);
  if (edit.set === 'plan' && edit.revises === undefined && !state.plans.some(({ title }) => title === edit.to.title)) {
    const { first } = started(edit.to.phases);
    if (!first) return applySplices(source, addPlan(document, edit.to));
    const parked = applySplices(source, park(document, state));
    const added = applySplices(parked, addPlan(parseWithPlaces(parked, reader).document ?? document, edit.to));
    const { at, date } = edit;
    return applyEdit(added, { set: 'next', to: `Start ${first.label}: ${first.title}`, at, date }, reader);
  }
  return applySplices(source, splicesFor(document, state, edit, localDate(Date.now())));
}

function splicesFor(document: StateDocument, state: State, edit: Edit, today: string): Splice[] {
  const { source } = document;
  switch (edit.set) {
    case 'status': {
      const { plan, phase } = locate(document, state, edit);
      if (edit.to === 'doing') return claim(document, state, plan, phase, today);
      return [
        ...setMark(source, phase.entry, edit.to),
        ...removeNext(source, edit.to === 'closed' ? phase.next : undefined),
      ];
    }
    case 'pr':
    case 'base':
    case 'branch':
    case 'kind':
      return setField(source, locate(document, state, edit).phase, edit.set, String(edit.to));
    case 'next':
      return setNext(document, state, edit, today);
    case 'aim':
      return [setAim(document, requiredLine(edit.to, 'AIM'))];
    case 'ticked':
      return tick(document, state, edit);
    case 'follow-up':
      return addFollowUp(document, state, edit);
    case 'parked':
      return park(document, state);
    case 'plan': {
      const placed = document.plans.find(({ plan }) => state.plans.includes(plan) && isPlan(plan, edit.revises));
      return placed ? revisePlan(document, placed, edit.to) : [];
    }
    case 'tidy':
      return tidy(document, state, edit.plans);
  }
}

function locate(document: StateDocument, state: State, ref: PhaseRef): { plan: PlacedPlan; phase: PlacedPhase } {
  const found = locatePhase(state, ref);
  // The state was read from this document, so it has both.
  const plan = document.plans.find((each) => each.plan === found.plan) as PlacedPlan;
  return { plan, phase: plan.phases.find((each) => each.phase === found.phase) as PlacedPhase };
}

function setNext(document: StateDocument, state: State, edit: EditOf<'next'>, today: string): Splice[] {
  const next = { text: requiredLine(edit.to, 'NEXT'), at: edit.at };
  const placed = edit.phase
    ? locate(document, state, { ...edit, phase: edit.phase }).phase
    : document.plans.flatMap(({ phases }) => phases).find(({ phase }) => phase === state.current);
  const doing = state.plan?.phases.filter(({ status }) => status === 'doing') ?? [];
  // The NEXT that a closed phase is given is meant for whatever comes after it.
  if (!placed || placed.phase.status === 'closed') return setDatedNext(document, next, edit.date ?? today);
  if (doing.length > 1 || placed.phase !== state.current) return setOwnNext(document.source, placed, next);
  return [...removeNext(document.source, placed.next), ...setDatedNext(document, next, edit.date ?? today)];
}

function setAim({ source, aim, entries, plans, followUps, dated }: StateDocument, text: string): Splice {
  if (aim) return { ...aim, text: `${/\s/.test(source.charAt(aim.start - 1)) ? '' : ' '}${text}` };
  const [first] = entries;
  const isTitle = first?.depth === 1 && ![...plans, ...followUps, ...dated].some(({ heading }) => heading === first);
  const gap = /^.*\r?\n.*\S/.test(source.slice(first?.end)) ? [''] : [];
  if (isTitle) return linesAfter(source, first.end, ['', `AIM: ${text}`, ...gap]);
  const top = source.match(/^\uFEFF?(?:---\r?\n[\s\S]*?\r?\n---\r?\n)?/)?.[0].length ?? 0;
  return sectionAt(source, top, [`AIM: ${text}`]);
}

function tick({ source, tasks }: StateDocument, state: State, edit: EditOf<'ticked'>): Splice[] {
  const all = tasks.map(({ task }) => task);
  const found = findTask(state, all, edit);
  return tasks.flatMap(({ task, entry }) => (task === found ? setMark(source, entry, 'closed') : []));
}

function addFollowUp(document: StateDocument, state: State, edit: EditOf<'follow-up'>): Splice[] {
  const { source, end, followUps, dated } = document;
  const typed = readTaskTitle(requiredLine(edit.text, 'A follow-up'));
  const item = `[ ] ${typed.title}${edit.waitsOnYou || typed.waitsOnYou ? ' (you)' : ''}`;
  const { title } = readTaskTitle(outline(`- ${item}`).entries[0]?.text ?? '');
  if (state.followUps.some((task) => task.title === title && task.status !== 'closed')) return [];
  const [section] = followUps;
  if (!section?.heading) {
    const offset = Math.min(end, ...dated.map(({ heading }) => heading.start));
    return [sectionAt(source, offset, ['## Follow-ups', `- ${item}`])];
  }
  const lead = section.entries.find(({ mark }) => mark)?.lead.replace(/^(\s*)$/, '$1- ') ?? '- ';
  return [linesAfter(source, (section.entries.at(-1) ?? section.heading).end, [`${lead}${item}`])];
}
