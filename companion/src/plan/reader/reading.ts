// What every format of plan file is read into.
import type { FileChange } from '../../../../action/src/map/phase-map.ts';
import type { Span } from '../markdown/outline.ts';
import { blocking, type Doubt, type PhaseDraft, type Status, type Task } from '../state.ts';
import type { Amounts } from './bet.ts';

export interface PlannedPhase extends PhaseDraft {
  /** Its whole section, heading included. */
  text: string;
  /** As the file has it. Once the plan is adopted, STATE.md says where the work stands. */
  status: 'open' | 'closed';
  subtasks: Task[];
  /** The labels of the phases that it needs, all of which come before it. */
  dependsOn: string[];
  doneWhen?: string;
  after?: string;
  /** Shell commands, each of which exits 0 once the phase is built. */
  checks: string[];
  /** For a spike. */
  cap?: Amounts;
  files: FileChange[];
  /** Its `Files:` block has only `-` lines. They are read as bullets, and adoption refuses them if they could be removals. */
  mayRemoveFiles?: boolean;
  line: number;
}

/** `dropped` is work that the file calls cancelled or put off. */
export type PhaseProgress = Status | 'dropped';

/** A phase as its file has it, before it has a label and a place in the order. */
export interface FoundPhase extends Partial<Omit<PlannedPhase, 'label' | 'status' | 'dependsOn'>> {
  title: string;
  text: string;
  line: number;
  /** What the file calls it: the 3 of "Task 3". */
  number?: string;
  /** What the file says of the phase itself. Where it says nothing, the sub-tasks tell. */
  progress?: PhaseProgress;
  /** The numbers of the phases that it needs. */
  needs?: string[];
}

export interface PlanReading {
  /** What was taken for the phases, such as `the "Task" headings`. */
  readAs: string;
  title?: string;
  /** What the file says of the plan as a whole, such as "completed". */
  status?: string;
  phases: FoundPhase[];
  /** Where the phases stand in the text. All else is the plan's background. */
  spans: Span[];
  /** They are items of a list, and so may each be too small for a pull request. */
  areTasks?: boolean;
  doubts: Doubt[];
}

export const noPhases = (...doubts: Doubt[]): PlanReading => ({ readAs: 'nothing', phases: [], spans: [], doubts });

const MOST_PHASES = 500;

/** Asked before the phases are read, since each is compared with every other. */
export function tooMany(count: number): PlanReading | undefined {
  if (count <= MOST_PHASES) return undefined;
  return noPhases(
    blocking(1, `The file has ${count} phases or tasks, and a plan may have ${MOST_PHASES}.`, 'Split it.'),
  );
}

export const CONVERT = 'Have /yah:phases settle it with you.';

export const lineAt = (source: string, offset: number) => source.slice(0, Math.max(offset, 0)).split(/\r\n?|\n/).length;

export const textOf = (source: string, { start, end }: Span) => source.slice(start, end).trim().replace(/\r\n?/g, '\n');
