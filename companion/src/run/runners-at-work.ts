import { hasRuns } from '../../../action/src/github/workflows.ts';
import { BUILD_WORKFLOW_FILE } from '../../../action/src/rails/names.ts';
import { Refusal } from '../base/refusal.ts';
import { arrivalOf } from '../plan/arrival.ts';
import type { Plan } from '../plan/state.ts';
import { hasWorkflow, type Project } from '../stack/project.ts';

/** Runners go from wave to wave by themselves, so any phase of the plan that they are on may be theirs next. */
export async function refuseWhileRunnersBuild(project: Project, plan: Plan): Promise<void> {
  const { github, trunk } = project;
  if (!github || !trunk || !(await hasWorkflow(project, BUILD_WORKFLOW_FILE))) return;
  const going = await Promise.all(
    (['in_progress', 'queued'] as const).map((status) => hasRuns(github, BUILD_WORKFLOW_FILE, status)),
  );
  if (!going.includes(true) || !(await arrivalOf(project.checkout, trunk, plan))) return;
  throw new Refusal(
    `${BUILD_WORKFLOW_FILE} is building "${plan.title}". Wait for it, or cancel it on the Actions tab.`,
  );
}
