// Finds the plan, phase or task that an edit names, in STATE.md or in beads. An ambiguous name is refused.

import { Refusal } from '../base/errors.ts';
import { asTyped, oneLine } from '../base/text/wording.ts';
import { readTaskTitle } from './markdown/phase-line.ts';
import { resolveStack, type StackedPhase } from './stack.ts';
import {
  describeDoubt,
  type EditOf,
  findPhase,
  isWhollyUnreadable,
  type Phase,
  type PhaseRef,
  type Plan,
  placeOf,
  type State,
  type Task,
} from './state.ts';

/** The phase that a step was working on has left the plan meanwhile. */
export class PhaseDropped extends Refusal {}

export function unreadableRefusal(state: State): Refusal {
  const blocking = state.doubts.filter(({ blocksRun }) => blocksRun);
  return new Refusal(blocking.map((doubt) => describeDoubt(state, doubt)).join('\n'));
}

/** Refuses a plan with a doubt about which phase is which. */
export function requireSound(state: State): State {
  if (state.doubts.some(({ blocksRun }) => blocksRun)) throw unreadableRefusal(state);
  return state;
}

export function locatePhase(state: State, ref: PhaseRef): { plan: Plan; phase: Phase } {
  if (isWhollyUnreadable(state)) throw unreadableRefusal(state);
  const plan = [state.plan, ...state.plans].find((each) => each && each.title === (ref.plan ?? each.title));
  if (!plan) {
    const named = ref.plan ? ` "${ref.plan}"` : '';
    throw new Refusal(`${state.name} has no plan${named}. Add one with yah plan adopt <file>.`);
  }
  const { onBranch } = ref;
  const named = onBranch
    ? resolveStack(plan, '').find(({ branch }) => branch === onBranch)
    : findPhase(plan, ref.phase);
  if (onBranch && !named) throw new PhaseDropped(`"${plan.title}" no longer has a phase on ${onBranch}.`);
  const label = named?.label;
  const [phase, namesake] = plan.phases.filter((each) => each.label === label);
  if (!phase) {
    const labels = plan.phases.map((each) => each.label).join(', ');
    throw new Refusal(`"${plan.title}" has no phase ${ref.phase}. It has ${labels}.`);
  }
  if (namesake) {
    const first = state.places?.[phase.line] ?? `line ${phase.line}`;
    throw new Refusal(
      `${placeOf(state, namesake.line)}: The label ${label} is also on ${first}. Number each phase once.`,
    );
  }
  return { plan, phase };
}

/** The phase that a person names, by default the current one. `stacked` is the same with its branch and base filled in. */
export function choosePhase(state: State, label: string | undefined, trunk = '') {
  const wanted = label ?? state.current?.label;
  if (wanted === undefined) throw new Refusal(`${state.name} has no open phase. See \`yah plan show\`.`);
  const { plan, phase } = locatePhase(state, { phase: wanted });
  return { plan, phase, stacked: resolveStack(plan, trunk)[plan.phases.indexOf(phase)] as StackedPhase };
}

export function findTask(state: State, tasks: Task[], edit: EditOf<'ticked'>): Task {
  const within = edit.phase ? locatePhase(state, { ...edit, phase: edit.phase }).phase : undefined;
  const isUnder = (phase: Phase | undefined, { line }: Task) => phase?.subtasks.some((task) => task.line === line);
  const pool = tasks.filter((task) => !within || isUnder(within, task));
  const wordsOf = ({ title }: Pick<Task, 'title'>) => asTyped(title).toLowerCase();
  const wanted = wordsOf(readTaskTitle(requiredLine(edit.task, 'A task')));
  const exact = pool.filter((task) => wordsOf(task) === wanted || placeOf(state, task.line) === edit.task);
  const found = exact.length > 0 ? exact : pool.filter((task) => wordsOf(task).includes(wanted));
  // "Write the tests" may stand under every phase, and then it means the current one's.
  const current = exact.filter((task) => isUnder(state.current ?? within, task));
  const [only, another] = current.length > 0 ? current : found;
  if (!only) {
    const under = within ? ` under ${within.label}` : '';
    throw new Refusal(`${state.name} has no task "${edit.task}"${under}. See yah plan show.`);
  }
  if (another) {
    const places = found.map(({ line }) => placeOf(state, line)).join(', ');
    throw new Refusal(`"${edit.task}" matches several tasks. Name one by its place: ${places}.`);
  }
  return only;
}

export function requiredLine(text: string, what: string): string {
  const line = oneLine(text.replace(/\p{Cc}/gu, ' '));
  if (line === '') throw new Refusal(`${what} cannot be empty. Give the text as an argument or on stdin.`);
  return line;
}
