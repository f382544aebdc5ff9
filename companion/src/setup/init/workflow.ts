// The workflow that runs the Action: its text, and the parts that init also adds to an existing one.
import { parse } from 'yaml';
import { RAILS_JOB } from '../../../../action/src/rails/names.ts';
import { flowList } from '../../base/text/yaml-edit.ts';
import { APP_KEY } from '../../run/hosted/names.ts';
import { wakeCondition } from './wake-condition.ts';

export interface WorkflowSettings {
  /** `owner/repo@ref`, or a path that starts with `./` for a copy of the Action in the repository itself. */
  action: string;
  /** Patterns for the names of the CI workflows, whose ending wakes the Action. */
  wakeOn: readonly string[];
  /** The labels that the jobs' runner has. */
  runner?: readonly string[];
  /** The client id of the GitHub App that the Action works as. */
  app?: string;
  /** That App's name, as in its address. */
  appName?: string;
}

const DEFAULT_RUNNER = ['ubuntu-latest'];

export const STATUSES = {
  scope: 'statuses',
  level: 'write',
  use: "read them, and repeat yah's own after a restack if they are required",
} as const;

/** Those of the job, and of an App. */
export const PERMISSIONS = [
  { scope: 'actions', level: 'write', use: 'read workflow runs; dispatch itself and `after_merge`' },
  { scope: 'checks', level: 'read', use: 'read check runs' },
  { scope: 'contents', level: 'write', use: 'merge, and delete the merged branch' },
  { scope: 'pull-requests', level: 'write', use: 'draw the map, comment and retarget' },
  STATUSES,
] as const;

export const permissionLine = ({ scope, level, use }: (typeof PERMISSIONS)[number]) => `${scope}: ${level} # ${use}`;

export const CHECKOUT = 'actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2';

// A pull request's own copy of the Action must never run with a token that can merge it.
const TRUNK_CHECKOUT = `
      - uses: ${CHECKOUT}
        with:
          ref: \${{ github.event.repository.default_branch }}
          persist-credentials: false`;

// The key is the repository's secret: an environment that is limited to the default branch would fail this job on
// every pull request event.
export const tokenStep = (clientId: string) => `id: yah-app
# Runs for forks and for Dependabot are given no secrets, and go on with GITHUB_TOKEN.
if: github.secret_source != 'None' && github.secret_source != 'Dependabot'
uses: actions/create-github-app-token@bcd2ba49218906704ab6c1aa796996da409d3eb1 # v3.2.0
with:
  client-id: ${JSON.stringify(clientId)}
  private-key: \${{ secrets.${APP_KEY} }} # zizmor: ignore[secrets-outside-env]
${PERMISSIONS.map(({ scope, level }) => `  permission-${scope}: ${level}`).join('\n')}`;

export const APP_TOKEN = `\${{ steps.yah-app.outputs.token || github.token }}`;

export const DISPATCH_GROUP = `yah-\${{ github.event_name == 'workflow_dispatch' && 'again' || github.run_id }}`;
export const GROUP_HEADING = `# Dispatched runs take turns, so that yah's requests for another look do not multiply. No other run shares a group,
# because a cancelled one would stay on the pull request as a failed check.
`;

const indented = (lines: string, column: number) => lines.replaceAll('\n', `\n${' '.repeat(column)}`);

export function renderWorkflow({ action, wakeOn, runner, app, appName }: WorkflowSettings): string {
  const { heading, condition } = wakeCondition(appName);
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
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, ready_for_review, converted_to_draft, closed${appName ? ', dequeued' : ''}]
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
  issue_comment:
    types: [created]

permissions: {}

jobs:
  # The merge rules know this job by its name, so that they never wait for themselves.
  ${RAILS_JOB}:
    ${indented(`${heading}if: ${condition}`, 4)}
    ${indented(`${GROUP_HEADING}concurrency: ${DISPATCH_GROUP}`, 4)}
    runs-on: ${runsOn(runner)}
    timeout-minutes: 20
    permissions:
${PERMISSIONS.map((permission) => `      ${permissionLine(permission)}`).join('\n')}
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
