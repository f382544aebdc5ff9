import type { Policy } from '../../../action/src/rails/policy.ts';
import type { Config } from '../base/config/config.ts';
import type { Secrets } from '../base/secrets/secrets.ts';
import type { PlanFile } from '../plan/plan-file.ts';
import type { State } from '../plan/state.ts';
import type { Project } from '../stack/project.ts';
import type { PhaseView } from '../stack/view.ts';
import type { Situation, Step } from './decide/next-step.ts';
import type { Meter } from './meter.ts';
import type { RunOptions } from './options.ts';
import { type Memory, type Progress, updateProgress } from './progress.ts';
import type { Reporter } from './reporter.ts';
import type { Scope } from './scope.ts';

/** What deciding needs, which a dry run has too. */
export interface Setting {
  id: string;
  project: Project;
  config: Config;
  options: RunOptions;
  scope: Scope;
  meter: Meter;
  memories: Map<string, Memory>;
}

export interface Run extends Setting {
  /** The path, less its ending, of the run's files. */
  stem: string;
  reporter: Reporter;
  signal: AbortSignal;
  secrets: Secrets;
  /** Only grows. */
  protectedBranches: Set<string>;
  /** The highest number that a slice has been given. */
  iterations: number;
  codexDown: boolean;
  catchingUp: boolean;
  beforeSlice?(): Promise<void>;
}

/** The plan, the policy and the stack, as they were at one moment. */
export interface Survey {
  state: State;
  planFile?: PlanFile;
  policy: Policy;
  views: PhaseView[];
  /** The phases in the run's scope, each with its next step. */
  phases: (Situation & { step: Step })[];
}

/** One step's share of all that. */
export interface Turn extends Situation {
  run: Run;
  survey: Survey;
}

export function remember({ run, view }: Turn, change: Partial<Progress>): void {
  updateProgress(run.project.checkout, run.scope.stack.planTitle, view.phase, change);
}

/** Names the phase for an edit, since another plan may become the current one while this run goes on. */
export function phaseRef({ run, view }: Turn) {
  return { phase: view.phase.label, plan: run.scope.stack.planTitle };
}

export function plannedPhase({ survey, view }: Pick<Turn, 'survey' | 'view'>) {
  return survey.planFile?.phases.find(({ label }) => label === view.phase.label);
}
