// The workflow that runs the Action: its text, and the edits that keep an existing one current.
import { parse } from 'yaml';
import { newlineOf } from '../../../../action/src/map/markers.ts';
import { RAILS_JOB, WORKFLOW_PATH } from '../../../../action/src/rails/names.ts';
import { Refusal } from '../../base/refusal.ts';
import { APP_KEY } from '../../run/hosted/names.ts';
import { WAKE_CONDITION, WAKE_HEADING } from './wake-condition.ts';
import { actionStepOf, type WorkflowFile } from './workflow-files.ts';
import { flowList, withEntry, withItem } from './yaml-edit.ts';

export interface WorkflowSettings {
  /** `owner/repo@ref`, or a path that starts with `./` for a copy of the Action in the repository itself. */
  action: string;
  /** Patterns for the names of the CI workflows, whose ending wakes the Action. */
  wakeOn: readonly string[];
  /** The labels that the jobs' runner has. */
  runner?: readonly string[];
  /** The client id of the GitHub App that the Action works as. */
  app?: string;
}

export const DEFAULT_RUNNER = ['ubuntu-latest'];

export const PERMISSIONS = [
  { scope: 'actions', level: 'write', use: 'read workflow runs; dispatch itself and `after_merge`' },
  { scope: 'checks', level: 'read', use: 'read check runs' },
  { scope: 'contents', level: 'write', use: 'merge, and delete the merged branch' },
  { scope: 'pull-requests', level: 'write', use: 'draw the map, comment and retarget' },
  { scope: 'statuses', level: 'read', use: 'read yah/phase, yah/judge and outside CI' },
] as const;

/** An App also posts statuses: those of a hosted build, and yah's own on a restacked head where GitHub requires them. */
export const APP_PERMISSIONS = PERMISSIONS.map(({ scope, level }) => ({
  scope,
  level: scope === 'statuses' ? 'write' : level,
}));

export const CHECKOUT = 'actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2';

// A pull request's own copy of the Action must never run with a token that can merge it.
const TRUNK_CHECKOUT = `
      - uses: ${CHECKOUT}
        with:
          ref: \${{ github.event.repository.default_branch }}
          persist-credentials: false`;

// The key is the repository's secret: an environment that is limited to the default branch would fail this job on
// every pull request event.
const tokenStep = (clientId: string) => `id: yah-app
# Runs for forks and for Dependabot are given no secrets, and go on with GITHUB_TOKEN.
if: github.secret_source != 'None' && github.secret_source != 'Dependabot'
uses: actions/create-github-app-token@bcd2ba49218906704ab6c1aa796996da409d3eb1 # v3.2.0
with:
  client-id: ${JSON.stringify(clientId)}
  private-key: \${{ secrets.${APP_KEY} }} # zizmor: ignore[secrets-outside-env]
${APP_PERMISSIONS.map(({ scope, level }) => `  permission-${scope}: ${level}`).join('\n')}`;

const APP_TOKEN = `\${{ steps.yah-app.outputs.token || github.token }}`;

export const DISPATCH_GROUP = `yah-\${{ github.event_name == 'workflow_dispatch' && 'again' || github.run_id }}`;
const GROUP_HEADING = `# Dispatched runs take turns, so that yah's requests for another look do not multiply. No other run shares a group,
# because a cancelled one would stay on the pull request as a failed check.
`;

const indented = (lines: string, column: number) => lines.replaceAll('\n', `\n${' '.repeat(column)}`);

export function renderWorkflow({ action, wakeOn, runner, app }: WorkflowSettings): string {
  const workflowRun = `
  workflow_run:
    workflows: ${flowList(wakeOn)}
    types: [completed]`;
  const firstSteps = [action.startsWith('./') && TRUNK_CHECKOUT, app && `\n      - ${indented(tokenStep(app), 8)}`];
  return `# Draws the phase maps and lands stacked pull requests. The rules are in .github/yah.yml.
# Run \`yah init\` again after you add or rename a CI workflow.
name: yah

# Each event is only a wake-up: the job runs no code from a pull request and reads everything afresh.
on: # zizmor: ignore[dangerous-triggers]
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, ready_for_review, converted_to_draft, closed]
  pull_request_review:
    types: [submitted, dismissed]${wakeOn.length > 0 ? workflowRun : ''}
  status:
  check_suite:
    types: [completed]
  workflow_dispatch:
    inputs:
      attempt:
        description: Set by yah when it asks for another look. Leave it as it is.
        type: string
        default: "0"
  schedule:
    - cron: "23 5 * * *"

permissions: {}

jobs:
  # The merge rules know this job by its name, so that they never wait for themselves.
  ${RAILS_JOB}:
    ${indented(`${WAKE_HEADING}if: ${WAKE_CONDITION}`, 4)}
    ${indented(`${GROUP_HEADING}concurrency: ${DISPATCH_GROUP}`, 4)}
    runs-on: ${runsOn(runner)}
    timeout-minutes: 20
    permissions:
${PERMISSIONS.map(({ scope, level, use }) => `      ${scope}: ${level} # ${use}`).join('\n')}
    steps:${firstSteps.filter(Boolean).join('')}
      - uses: ${usesOf(action)}${app ? `\n        with:\n          token: ${APP_TOKEN}` : ''}
`;
}

/** A lone label is written bare, unless YAML would then read something else. */
export function runsOn(labels: readonly string[] = DEFAULT_RUNNER): string {
  const [label = ''] = labels;
  return labels.length === 1 && /^[\w.-]+$/.test(label) && parse(`a: [${label}]`).a[0] === label
    ? label
    : flowList(labels);
}

export function usesOf(action: string): string {
  return isPinned(action) ? action : `${action} # zizmor: ignore[unpinned-uses]`;
}

/** Whether the reference always means the same code. A tag or a branch can be moved. */
export function isPinned(action: string): boolean {
  return /^\.\/|@[0-9a-f]{40}$/.test(action);
}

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
  let edited = withCostLimits(text, own);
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
function withCostLimits(text: string, { concurrency, jobs }: WorkflowFile): string {
  const job = jobs[RAILS_JOB];
  const add = (to: string, key: string, source: string, heading: string) =>
    withEntry(to, ['jobs', RAILS_JOB, key], source, heading) ?? to;
  const grouped =
    (job?.concurrency ?? concurrency) === undefined
      ? add(text.replace(/^# It has no concurrency group.*\r?\n/m, ''), 'concurrency', DISPATCH_GROUP, GROUP_HEADING)
      : text;
  return job?.if === undefined ? add(grouped, 'if', WAKE_CONDITION, WAKE_HEADING) : grouped;
}

function cannotEdit(wanted: string): never {
  throw new Refusal(
    `${WORKFLOW_PATH} is laid out in a way that yah cannot edit. Nothing was written. It needs ${wanted}`,
  );
}
