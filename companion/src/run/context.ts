import type { Policy } from '../../../action/src/rails/policy.ts';
import type { Config } from '../base/config/config.ts';
import type { Secrets } from '../base/secrets/secrets.ts';
import type { PlanFile } from '../plan/plan-file.ts';
import type { RunPlan } from '../plan/run-copy.ts';
import type { Plan, State } from '../plan/state.ts';
import { firstStated, impliedDoneWhen } from '../proof/kinds/done-when.ts';
import { describeAnswers, gatherAnswers, isSteering } from '../stack/answers.ts';
import type { Project } from '../stack/project.ts';
import type { PhaseView, Stack } from '../stack/view.ts';
import type { RunBranches } from '../workspace/branches.ts';
import type { RunUsage } from './decide/allowance.ts';
import type { Situation, Step } from './decide/next-step.ts';
import type { RunState } from './decide/state.ts';
import type { RunOptions } from './options.ts';
import type { Spend } from './records/spend.ts';
import type { Reporter } from './reporter.ts';
import type { Steering } from './steering.ts';

/** What a run is given when it starts, which is all that a dry run has. */
export interface RunInputs {
  id: string;
  startedAt: number;
  project: Project & { runBranches: RunBranches };
  config: Config;
  options: RunOptions;
  scope: RunScope;
  plan: RunPlan;
  spending: {
    /** The names of the project and the plan in the spending records. */
    project: string;
    plan?: string;
    /** What earlier runs spent on the plan in this clone. */
    before: Spend;
    /** What runners and other clones have. It is the only input that changes during a run. */
    elsewhere?: Spend;
  };
}

export interface Run extends RunInputs {
  /** The path, less its ending, of the run's files. */
  stem: string;
  reporter: Reporter;
  signal: AbortSignal;
  secrets: Secrets;
  /** `--watch` has started it again, after a wait. */
  isResumed: boolean;
  beforeSlice?(): Promise<void>;
}

/** The plan, the policy, the stack and the run, as they were at one moment. */
export interface Survey {
  state: State;
  planFile?: PlanFile;
  policy: Policy;
  views: PhaseView[];
  usage: RunUsage;
  /** The phases in the run's scope, each with its next step. */
  phases: (Situation & { step: Step })[];
}

/** What a step receives: its phase, the run and the latest survey. */
export interface StepContext extends Situation {
  run: Run;
  survey: Survey;
  /** The run's state, with every event so far. */
  current(): RunState;
  /** For a slice: what a person has left for it with `yah steer`. */
  steering?: Steering[];
}

/** Names the phase for an edit. While a step goes on, another plan may become the current one, and labels may move. */
export function phaseRef({ run, view }: StepContext) {
  return { phase: view.phase.label, onBranch: view.phase.branch, plan: run.scope.stack.planTitle };
}

export function plannedPhase({ survey, view }: Pick<StepContext, 'survey' | 'view'>) {
  return survey.planFile?.phases.find(({ label }) => label === view.phase.label);
}

/** What the person has said so far in this plan. Steering was meant for one slice, so no later slice gets it. */
export async function answersFor(context: StepContext, reader: 'slice' | 'judge'): Promise<string> {
  const { run, survey, view, progress } = context;
  const pulls = survey.views.map(({ pull }) => pull);
  const answers = await gatherAnswers(run.project, run.scope.stack.planTitle, pulls);
  // The slice after a question has that one at the top of its brief.
  const onTop = answers.findLast(
    ({ phase, question }) => phase === view.phase.label && progress.answer?.includes(`"${question}"`),
  );
  const given = answers.filter((answer) => reader === 'judge' || !(isSteering(answer) || answer === onTop));
  return describeAnswers(run.project.checkout, given, run.secrets.mask);
}

export const statedDoneWhen = (context: StepContext) =>
  firstStated(plannedPhase(context)?.doneWhen, context.progress.doneWhen);

export function doneWhenOf(context: StepContext): string | undefined {
  return statedDoneWhen(context) ?? (context.rules.inPlan ? impliedDoneWhen(context.view.phase) : undefined);
}

export interface RunScope {
  /** What the RUN line calls it. */
  name: string;
  /** As it was at the start. The run reads it again before each step. */
  plan?: Plan;
  stack: Stack;
  /** The one phase asked for. Absent for a whole plan. */
  target?: string;
  /** The phases of a whole plan that the run leaves alone: those before its start, and after `--until`. */
  skipped: string[];
}
