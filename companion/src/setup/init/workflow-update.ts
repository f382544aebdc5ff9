// Reads the settings of yah's workflow, and keeps it current without losing a person's edits.
import { newlineOf } from '../../../../action/src/map/markers.ts';
import { RAILS_JOB, WORKFLOW_PATH } from '../../../../action/src/rails/names.ts';
import type { WorkflowFile } from '../../../../action/src/rails/workflows.ts';
import { Refusal } from '../../base/errors.ts';
import { flowList, withEntry, withItem } from '../../base/text/yaml-edit.ts';
import { APP_KEY } from '../../run/hosted/names.ts';
import { appNameIn, wakeCondition } from './wake-condition.ts';
import {
  APP_TOKEN,
  DISPATCH_GROUP,
  GROUP_HEADING,
  permissionLine,
  renderWorkflow,
  runsOn,
  STATUSES,
  tokenStep,
  type WorkflowSettings,
} from './workflow.ts';
import { actionStepOf } from './workflow-files.ts';

const FIRST_RELEASE_STATUSES = 'statuses: read # read yah/phase, yah/judge and outside CI';

/** What an existing workflow was written with. `step` is the place of the Action among the job's steps. */
export function settingsOf(own: WorkflowFile): WorkflowSettings & { step: number } {
  const step = actionStepOf(own);
  if (!step?.uses) {
    throw new Refusal(
      `${WORKFLOW_PATH} has no job \`${RAILS_JOB}\` with a step that is clearly yah's, so it was left alone. ` +
        'Move it away, then run yah init again.',
    );
  }
  return {
    action: step.uses,
    wakeOn: own.on.workflow_run?.workflows ?? [],
    runner: own.jobs[RAILS_JOB]?.['runs-on'],
    app: appStepOf(own)?.clientId,
    appName: appNameIn(own.jobs[RAILS_JOB]?.if ?? ''),
    step: step.index,
  };
}

/** The step that `yah init --app` wrote. */
export function appStepOf({ jobs }: WorkflowFile): { index: number; clientId: string } | undefined {
  const steps = jobs[RAILS_JOB]?.steps ?? [];
  const index = steps.findIndex((step) => String(step.with?.['private-key']).includes(`secrets.${APP_KEY}`));
  const clientId = steps[index]?.with?.['client-id'];
  return typeof clientId === 'string' ? { index, clientId } : undefined;
}

/** Brings an existing workflow up to date. One that a person has edited keeps all else they wrote, their `if:` too. */
export function updateWorkflow(text: string, own: WorkflowFile, now: WorkflowSettings): string {
  const was = settingsOf(own);
  const job = ['jobs', RAILS_JOB];
  let edited = withCostLimits(text.replace(FIRST_RELEASE_STATUSES, permissionLine(STATUSES)), own);
  const newline = newlineOf(text);
  if (edited.replaceAll(newline, '\n') === renderWorkflow(was)) return renderWorkflow(now).replaceAll('\n', newline);

  const set = (path: (string | number)[], source: string) => {
    edited = withEntry(edited, path, source) ?? cannotEdit(`${path.join('.')}: ${source}`);
  };
  const [steps, appStep] = [[...job, 'steps'], appStepOf(own)];
  if (now.action !== was.action) set([...steps, was.step, 'uses'], now.action);
  if (now.runner && runsOn(now.runner) !== runsOn(was.runner ?? [])) set([...job, 'runs-on'], runsOn(now.runner));
  if (flowList(now.wakeOn) !== flowList(was.wakeOn)) {
    set(['on', 'workflow_run', 'workflows'], flowList(now.wakeOn));
    if (!own.on.workflow_run) set(['on', 'workflow_run', 'types'], '[completed]');
  }
  if (now.app === undefined || now.app === was.app) return edited;
  if (appStep) set([...steps, appStep.index, 'with', 'client-id'], JSON.stringify(now.app));
  else {
    set([...steps, was.step, 'with', 'token'], APP_TOKEN);
    edited = withItem(edited, steps, was.step, tokenStep(now.app)) ?? cannotEdit("a step that gets the App's token");
  }
  return edited;
}

/** Adds what the first release's workflow lacks. It works without, so a layout that cannot take them is left. */
function withCostLimits(text: string, { concurrency, jobs, on }: WorkflowFile): string {
  const job = jobs[RAILS_JOB];
  const add = (to: string, key: string, source: string, heading: string) =>
    withEntry(to, ['jobs', RAILS_JOB, key], source, heading) ?? to;
  const grouped =
    (job?.concurrency ?? concurrency) === undefined
      ? add(text.replace(/^# It has no concurrency group.*\r?\n/m, ''), 'concurrency', DISPATCH_GROUP, GROUP_HEADING)
      : text;
  if (job?.if !== undefined) return grouped;
  const { heading, condition } = wakeCondition();
  const limited = add(grouped, 'if', condition, heading);
  // Only with that condition, or every comment in the repository would start a job.
  if (limited === grouped || 'issue_comment' in on) return limited;
  return withEntry(limited, ['on', 'issue_comment', 'types'], '[created]') ?? limited;
}

function cannotEdit(wanted: string): never {
  throw new Refusal(
    `${WORKFLOW_PATH} is laid out in a way that yah cannot edit. Nothing was written. It needs ${wanted}`,
  );
}
