// From the phases as a file has them to the phases that a run builds: labelled, in an order that works, and worth a review each.
import { clip } from '../../../../action/src/map/escape.ts';
import { groupBy } from '../../base/collections.ts';
import { blocking, type Doubt, warning } from '../state.ts';
import { CONVERT, type FoundPhase, type PlannedPhase, type PlanReading } from './reading.ts';
import { progressOf } from './words.ts';

/** Past this many one-line tasks, a pull request for each would be more to review and not less. */
const MOST_SMALL_TASKS = 12;
const TASKS_IN_A_GROUP = 5;
const SMALL_TASK_CHARACTERS = 200;
const TITLE_CHARACTERS = 160;

export function arrange(reading: PlanReading): { phases: PlannedPhase[]; readAs: string; doubts: Doubt[] } {
  const doubts: Doubt[] = [];
  const wanted = withPlanStatus(reading, doubts).filter((phase) => {
    doubts.push(...doubtsAbout(phase));
    return phase.progress !== 'dropped';
  });
  const ordered = inWorkingOrder(wanted, doubts);
  const isSmall = ({ text, subtasks, doneWhen, waitsOnYou, branch }: FoundPhase) =>
    text.length <= SMALL_TASK_CHARACTERS && !subtasks?.length && !doneWhen && !waitsOnYou && !branch;
  const isGrouped = reading.areTasks && ordered.length > MOST_SMALL_TASKS && ordered.every(isSmall);
  const found = isGrouped ? grouped(ordered) : ordered;

  // The file's own numbers are kept where they can be labels, so that "Task 3" is P3. yah's form may not repeat one.
  const numbers = found.map(({ number }) => number ?? '');
  const keepsNumbers = numbers.every((number) => /^\d+(?:\.\d+)?[a-z]?$/.test(number));
  const labelAt = (index: number) => `P${keepsNumbers ? numbers[index] : index + 1}`;
  const phases = found.map(({ number, needs = [], progress, ...phase }, index): PlannedPhase => {
    const subtasks = (phase.subtasks ?? []).map((task) => ({ ...task, title: clip(task.title, TITLE_CHARACTERS) }));
    return {
      waitsOnYou: false,
      checks: [],
      files: [],
      ...phase,
      label: labelAt(index),
      title: clip(phase.title, TITLE_CHARACTERS),
      status: isFinished({ ...phase, progress }) ? 'closed' : 'open',
      subtasks,
      dependsOn: numbers.slice(0, index).flatMap((each, at) => (needs.includes(each) ? labelAt(at) : [])),
    };
  });
  return { phases, doubts, readAs: isGrouped ? `${reading.readAs}, ${TASKS_IN_A_GROUP} to a phase` : reading.readAs };
}

const areTicked = ({ subtasks = [] }: FoundPhase) =>
  subtasks.length > 0 && subtasks.every(({ status }) => status === 'closed');
const isFinished = (phase: FoundPhase) => (phase.progress ? phase.progress === 'closed' : areTicked(phase));

/** A plan that calls itself finished is so, unless its phases or tasks are marked otherwise. */
function withPlanStatus({ phases, status = '' }: PlanReading, doubts: Doubt[]): FoundPhase[] {
  const open = phases.filter((phase) => !isFinished(phase) && phase.progress !== 'dropped');
  // "Phases 1 and 2 are done" is prose, and is not read.
  const tellsOfSome =
    progressOf(status) !== 'closed' &&
    /\d/.test(status) &&
    /\b(?:done|completed?|finished|shipped|merged)\b|✅/i.test(status);
  if (tellsOfSome && !phases.some(isFinished)) {
    const problem = `The file's status is "${clip(status, 80)}", but no phase is marked as finished, so all will be built.`;
    doubts.push(warning(1, problem, 'Put DONE in the heading of each one that is finished.'));
  }
  if (progressOf(status) !== 'closed' || open.length === 0) return phases;
  if (open.some(({ progress, subtasks }) => progress || subtasks?.length) || phases.some(isFinished)) {
    const problem = `This file can be read two ways: its status is "${status}", and not all its phases are marked as finished.`;
    doubts.push(blocking(1, problem, `If there is work left, change the status. ${CONVERT}`));
    return phases;
  }
  const problem = `The file's status is "${status}", so every phase counts as finished.`;
  doubts.push(warning(1, problem, 'If there is work left, change it.'));
  return phases.map((phase) => ({ ...phase, progress: phase.progress ?? 'closed' }));
}

function doubtsAbout(phase: FoundPhase): Doubt[] {
  const { line, progress, subtasks = [] } = phase;
  const named = `"${clip(phase.title, 60)}"`;
  const warn = (problem: string, fix = '') => [warning(line, `${named} ${problem}`, fix)];
  if (progress === 'dropped') return warn('is cancelled or put off, and is left out.');
  if (progress === 'unclear')
    return [blocking(line, `${named} is marked as neither open nor finished.`, `Mark it as one of them. ${CONVERT}`)];
  if (progress === 'closed' && subtasks.length > 0 && !areTicked(phase))
    return warn(
      'is marked as finished, so its unticked tasks will not be built.',
      'If they should be, take the mark off.',
    );
  if (progress && progress !== 'closed' && areTicked(phase))
    return warn(
      'is marked as unfinished, so it will be built, though all its tasks are ticked.',
      'If it is finished, mark it so.',
    );
  if (!progress && !areTicked(phase) && /✅/.test(phase.title))
    return warn(
      'will be built, since its ✅ is read as a part of its title.',
      'If it is finished, end its heading with DONE.',
    );
  return [];
}

/** The file's order, except that a phase waits for those that it needs. */
function inWorkingOrder(phases: FoundPhase[], doubts: Doubt[]): FoundPhase[] {
  const waiting = new Set(phases);
  const ordered: FoundPhase[] = [];
  const numbered = groupBy(phases, ({ number }) => number);
  const isBlocked = (phase: FoundPhase) =>
    !isFinished(phase) &&
    phase.needs?.some((number) => numbered.get(number)?.some((other) => other !== phase && waiting.has(other)));
  for (let [first] = waiting; first; [first] = waiting) {
    const ready = [...waiting].find((phase) => !isBlocked(phase));
    if (!ready) {
      doubts.push(blocking(first.line, `"${first.title}" waits for phases that depend on each other.`, CONVERT));
      return phases;
    }
    waiting.delete(ready);
    ordered.push(ready);
  }
  return ordered;
}

/** By place alone, so that ticking a task never moves it to another phase. */
function grouped(tasks: FoundPhase[]): FoundPhase[] {
  return tasks.flatMap((first, index) => {
    if (index % TASKS_IN_A_GROUP !== 0) return [];
    const group = tasks.slice(index, index + TASKS_IN_A_GROUP);
    return {
      title: group.length > 1 ? `${clip(first.title, 60)}, and ${group.length - 1} more` : first.title,
      line: first.line,
      text: group.map(({ text }) => text).join('\n'),
      files: group.flatMap(({ files = [] }) => files),
      subtasks: group.map((task) => ({
        title: task.title,
        line: task.line,
        waitsOnYou: false,
        status: isFinished(task) ? 'closed' : 'open',
      })),
    };
  });
}
