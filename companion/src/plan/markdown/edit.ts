// Old text in, new text out. An edit touches only its own span, and does nothing the second time.
import { Refusal } from '../../refusal.ts';
import { describeDoubt, type Edit, findPhase, isWhollyUnreadable, type PhaseRef, type State } from '../state.ts';
import type { PlacedPhase, PlacedPlan, StateDocument } from './document.ts';
import { removeNext, setDatedNext, setOwnNext } from './edit-next.ts';
import { claim, park, setField, setMark } from './edit-phase.ts';
import { addPlan, revisePlan, tidy } from './edit-plan.ts';
import { oneLine, outline } from './outline.ts';
import { readTaskTitle } from './phase-line.ts';
import { parseWithPlaces, type Reader } from './read.ts';
import { applySplices, linesAfter, type Splice, sectionAt } from './splice.ts';

type EditOf<Name> = Extract<Edit, { set: Name }>;

/** The local date, as YYYY-MM-DD. */
export function today(now = new Date()): string {
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function applyEdit(source: string, edit: Edit, reader: Reader): string {
  const { state, document } = parseWithPlaces(source, reader);
  if (!document) throw unreadableRefusal(state);
  if (edit.set === 'plan' && edit.revises === undefined && !state.plans.some(({ title }) => title === edit.to.title)) {
    const parked = applySplices(source, park(document, state));
    const added = applySplices(parked, addPlan(parseWithPlaces(parked, reader).document ?? document, edit.to));
    const [first] = edit.to.phases;
    return applyEdit(
      added,
      { set: 'next', to: `Start ${first?.label}: ${first?.title}`, at: edit.at, date: edit.date },
      reader,
    );
  }
  return applySplices(source, splicesFor(document, state, edit, today()));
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
      return [setAim(document, required(edit.to, 'AIM'))];
    case 'ticked':
      return tick(document, state, edit);
    case 'follow-up':
      return addFollowUp(document, state, edit);
    case 'parked':
      return park(document, state);
    case 'plan': {
      const placed = document.plans.find(({ plan }) => state.plans.includes(plan) && plan.title === edit.revises);
      return placed ? revisePlan(document, placed, edit.to) : [];
    }
    case 'tidy':
      return tidy(document, state, edit.plans);
  }
}

export function unreadableRefusal(state: State): Refusal {
  return new Refusal(
    state.doubts
      .filter(({ blocksRun }) => blocksRun)
      .map((doubt) => describeDoubt(state, doubt))
      .join('\n'),
  );
}

function locate(document: StateDocument, state: State, ref: PhaseRef): { plan: PlacedPlan; phase: PlacedPhase } {
  if (isWhollyUnreadable(state)) throw unreadableRefusal(state);
  const named = [state.plan, ...state.plans].find((plan) => plan && plan.title === (ref.plan ?? plan.title));
  const plan = document.plans.find((each) => each.plan === named);
  if (!plan)
    throw new Refusal(
      `${state.name} has no plan${ref.plan ? ` "${ref.plan}"` : ''}. Add one with yah plan adopt <file>.`,
    );
  const label = findPhase(plan.plan, ref.phase)?.label;
  const [phase, namesake] = plan.phases.filter((each) => each.phase.label === label);
  if (!phase) {
    throw new Refusal(
      `"${plan.plan.title}" has no phase ${ref.phase}. It has ${plan.plan.phases.map((each) => each.label).join(', ')}.`,
    );
  }
  if (namesake) {
    throw new Refusal(
      `${state.name}:${namesake.phase.line}: The label ${label} is also on line ${phase.phase.line}. Number each phase once.`,
    );
  }
  return { plan, phase };
}

function setNext(document: StateDocument, state: State, edit: EditOf<'next'>, today: string): Splice[] {
  const next = { text: required(edit.to, 'NEXT'), at: edit.at };
  const placed = edit.phase
    ? locate(document, state, { ...edit, phase: edit.phase }).phase
    : document.plans.flatMap(({ phases }) => phases).find(({ phase }) => phase === state.current);
  const doing = state.plan?.phases.filter(({ status }) => status === 'doing') ?? [];
  // A closed phase's last word is for whatever comes after it.
  if (!placed || placed.phase.status === 'closed') return setDatedNext(document, next, edit.date ?? today);
  if (doing.length > 1 || placed.phase !== state.current) return setOwnNext(document.source, placed, next);
  return [...removeNext(document.source, placed.next), ...setDatedNext(document, next, edit.date ?? today)];
}

function setAim({ source, aim, entries, plans, followUps, dated }: StateDocument, text: string): Splice {
  if (aim) return { ...aim, text: `${/\s/.test(source.charAt(aim.start - 1)) ? '' : ' '}${text}` };
  const [first] = entries;
  const isTitle = first?.depth === 1 && ![...plans, ...followUps, ...dated].some(({ heading }) => heading === first);
  if (isTitle)
    return linesAfter(source, first.end, [
      '',
      `AIM: ${text}`,
      ...(/^.*\r?\n.*\S/.test(source.slice(first.end)) ? [''] : []),
    ]);
  const top = source.match(/^\uFEFF?(?:---\r?\n[\s\S]*?\r?\n---\r?\n)?/)?.[0].length ?? 0;
  return sectionAt(source, top, [`AIM: ${text}`]);
}

function tick(document: StateDocument, state: State, edit: EditOf<'ticked'>): Splice[] {
  const within = edit.phase ? locate(document, state, { ...edit, phase: edit.phase }).phase.phase : undefined;
  const isUnder = (line: number, phase = within) => phase?.subtasks.some((task) => task.line === line);
  const pool = document.tasks.filter(({ task }) => !within || isUnder(task.line));
  const wanted = readTaskTitle(required(edit.task, 'A task')).title.toLowerCase();
  const exact = pool.filter(
    ({ task }) => task.title.toLowerCase() === wanted || `${state.name}:${task.line}` === edit.task,
  );
  const found = exact.length > 0 ? exact : pool.filter(({ task }) => task.title.toLowerCase().includes(wanted));
  // "Write the tests" may stand under every phase, and then it means the current one's.
  const current = exact.filter(({ task }) => isUnder(task.line, state.current));
  const [only, another] = current.length > 0 ? current : found;
  if (!only)
    throw new Refusal(
      `${state.name} has no task "${edit.task}"${within ? ` under ${within.label}` : ''}. See yah plan show.`,
    );
  if (another) {
    const places = found.map(({ task }) => `${state.name}:${task.line}`).join(', ');
    throw new Refusal(`"${edit.task}" matches several tasks. Name one by its place: ${places}.`);
  }
  return setMark(document.source, only.entry, 'closed');
}

function addFollowUp({ source, followUps, dated }: StateDocument, state: State, edit: EditOf<'follow-up'>): Splice[] {
  const typed = readTaskTitle(required(edit.text, 'A follow-up'));
  const item = `[ ] ${typed.title}${edit.waitsOnYou || typed.waitsOnYou ? ' (you)' : ''}`;
  const { title } = readTaskTitle(outline(`- ${item}`).entries[0]?.text ?? '');
  if (state.followUps.some((task) => task.title === title && task.status !== 'closed')) return [];
  const [section] = followUps;
  if (!section?.heading) {
    const offset = Math.min(source.length, ...dated.map(({ heading }) => heading.start));
    return [sectionAt(source, offset, ['## Follow-ups', `- ${item}`])];
  }
  const lead = section.entries.find(({ mark }) => mark)?.lead.replace(/^(\s*)$/, '$1- ') ?? '- ';
  return [linesAfter(source, (section.entries.at(-1) ?? section.heading).end, [`${lead}${item}`])];
}

function required(text: string, what: string): string {
  const line = oneLine(text.replace(/\p{Cc}/gu, ' '));
  if (line === '') throw new Refusal(`${what} cannot be empty. Give the text as an argument or on stdin.`);
  return line;
}
