// The two optional workflows that run yah on GitHub's runners.
import { newlineOf } from '../../../../action/src/map/markers.ts';
import { BUILD_WORKFLOW_FILE, JUDGE_WORKFLOW_FILE, workflowPath } from '../../../../action/src/rails/names.ts';
import { PHASE_CONTEXT } from '../../../../action/src/rails/statuses.ts';
import type { WorkflowFile } from '../../../../action/src/rails/workflows.ts';
import { MODEL_SECRETS } from '../../base/secrets/names.ts';
import { withEntry } from '../../base/text/yaml-edit.ts';
import { APP_KEY, BUILD_TOKEN, ENVIRONMENT, RUNNER_HOURS } from '../../run/hosted/names.ts';
import { CHECKOUT, runsOn, usesOf, type WorkflowSettings } from './workflow.ts';

type HostedSettings = Pick<WorkflowSettings, 'runner' | 'app'>;

export interface HostedWorkflow {
  /** Its flag, and its check in `yah doctor`. */
  key: 'judge' | 'build';
  file: string;
  path: string;
  question: string;
  /** One of each list is needed. */
  secrets(app: string | undefined): string[][];
  render(companion: string, settings?: HostedSettings): string;
}

const expression = (text: string) => `\${{ ${text} }}`;
const secret = (name: string) => expression(`secrets.${name}`);
const MODEL_INPUTS = MODEL_SECRETS.map((name) => `${name.toLowerCase().replaceAll('_', '-')}: ${secret(name)}`);
const TOKEN_INPUT = `token: ${secret(BUILD_TOKEN)}`;
const appInputs = (app: string) => [`app-client-id: ${JSON.stringify(app)}`, `app-key: ${secret(APP_KEY)}`] as const;
const CONFIG_INPUT = `config: ${expression('vars.YAH_CONFIG')}`;

const FULL_CHECKOUT = `
      - uses: ${CHECKOUT}
        with:
          fetch-depth: 0
          persist-credentials: false`;

const isLocal = (companion: string) => companion.startsWith('./');
/** A job that reads no file needs the repository only when the action is in it. */
const ownCopy = (companion: string) => (isLocal(companion) ? FULL_CHECKOUT : '');

function step(companion: string, name: string, inputs: string[], more: string[] = []): string {
  const settings = [...more, `uses: ${usesOf(companion)}`, 'with:'].map((line) => `\n        ${line}`).join('');
  return `\n      - id: ${name}${settings}${[`step: ${name}`, ...inputs].map((line) => `\n          ${line}`).join('')}`;
}

function renderJudge(companion: string, { runner }: HostedSettings = {}): string {
  const subject = `subject: ${expression('needs.pick.outputs.subject')}`;
  const verdict = `verdict: ${expression("needs.judge.result == 'success' && needs.judge.outputs.verdict || ''")}`;
  return `# Has a model judge each finished phase, and posts yah/judge. While this file is here, no phase merges without that.
# It needs the secret ${MODEL_SECRETS.join(' or ')}.
name: yah judge

# Neither event runs a pull request's copy of this file, or makes these jobs checks on it.
on:
  status:
  workflow_dispatch:
    inputs:
      pull:
        description: The number of the pull request to judge.
        type: string
        required: true

permissions: {}

concurrency:
  group: yah-judge-${expression('inputs.pull || github.event.sha')}-${expression('github.event.context')}

jobs:
  pick:
    if: inputs.pull || (github.event.context == '${PHASE_CONTEXT}' && github.event.state == 'success')
    runs-on: ${runsOn(runner)}
    timeout-minutes: 10
    permissions:
      actions: read # read the pull request's checks
      checks: read # the same
      contents: read # find the merge base
      pull-requests: read # see who opened it
      statuses: write # set yah/judge to pending
    outputs:
      subject: ${expression('steps.pick.outputs.result')}
    steps:${ownCopy(companion)}${step(companion, 'pick', [`subject: ${expression('inputs.pull || github.event.sha')}`])}

  # The only job with a model. It has the default branch checked out, runs none of the pull request, and cannot write.
  judge:
    needs: pick
    if: needs.pick.outputs.subject != ''
    runs-on: ${runsOn(runner)}
    timeout-minutes: 100
    environment: ${ENVIRONMENT}
    permissions:
      actions: read # read the pull request's checks
      checks: read # the same
      contents: read # fetch its commits
      pull-requests: read # read its record
      statuses: read # read its statuses
    outputs:
      verdict: ${expression('steps.judge.outputs.result')}
    steps:${FULL_CHECKOUT}${step(companion, 'judge', [subject, CONFIG_INPUT, ...MODEL_INPUTS])}

  post:
    needs: [pick, judge]
    if: always() && needs.pick.outputs.subject != ''
    runs-on: ${runsOn(runner)}
    timeout-minutes: 10
    permissions:
      actions: write # wake the rails
      checks: read # read the pull request's checks
      contents: read # see that the rails are installed
      pull-requests: write # comment with the findings
      statuses: write # post yah/judge
    steps:${ownCopy(companion)}${step(companion, 'post', [subject, verdict])}
`;
}

function renderBuild(companion: string, { runner, app }: HostedSettings = {}): string {
  const paid = [...(app ? appInputs(app) : [TOKEN_INPUT]), CONFIG_INPUT, ...MODEL_INPUTS];
  const minutes = RUNNER_HOURS * 60;
  return `# Builds the committed plan, a runner for each ready phase. Start it on the Actions tab: each wave starts the next.
# It needs the secrets ${app ? APP_KEY : BUILD_TOKEN}, and ${MODEL_SECRETS.join(' or ')}.
name: yah build

# Only someone with write access can start it. Add no event that anyone else can cause.
on:
  workflow_dispatch:
    inputs:
      retry:
        description: Stuck phases to try again, such as P2 P4.
        type: string

permissions: {}

# One wave at a time, so that no phase is built twice at once.
concurrency:
  group: yah-build

jobs:
  plan:
    runs-on: ${runsOn(runner)}
    timeout-minutes: 15
    environment: ${ENVIRONMENT}
    permissions:
      contents: read # check out the plan
    outputs:
      wave: ${expression('steps.plan.outputs.result')}
    steps:${FULL_CHECKOUT}${step(companion, 'plan', [`subject: ${expression('inputs.retry')}`, ...paid])}

  build:
    needs: plan
    if: needs.plan.outputs.wave != ''
    strategy:
      fail-fast: false
      matrix:
        phase: ${expression(`fromJSON(needs.plan.outputs.wave || '["none"]')`)}
    runs-on: ${runsOn(runner)}
    timeout-minutes: ${minutes + 55}
    environment: ${ENVIRONMENT}
    permissions:
      contents: read # check out the plan
    steps:${FULL_CHECKOUT}
      # Set up the project's toolchain here. \`commands.setup\` in .github/yah.yml installs its dependencies.${step(companion, 'build', [`subject: ${expression('matrix.phase')}`, ...paid], [`timeout-minutes: ${minutes + 20}`])}
      # It gets the model's secrets too, so as to push nothing that holds one.${step(companion, 'keep', paid, ['if: always()'])}

  next:
    needs: [plan, build]
    if: ${expression("!cancelled() && needs.plan.outputs.wave != ''")}
    runs-on: ${runsOn(runner)}
    timeout-minutes: 10
    permissions:
      actions: write # start the next wave
      contents: read # name the default branch
    steps:${ownCopy(companion)}${step(companion, 'next', [])}
`;
}

export const HOSTED_WORKFLOWS: HostedWorkflow[] = [
  {
    key: 'judge',
    file: JUDGE_WORKFLOW_FILE,
    path: workflowPath(JUDGE_WORKFLOW_FILE),
    question: 'Have a model judge each phase on GitHub Actions, paid for by a secret that you add?',
    secrets: () => [MODEL_SECRETS],
    render: renderJudge,
  },
  {
    key: 'build',
    file: BUILD_WORKFLOW_FILE,
    path: workflowPath(BUILD_WORKFLOW_FILE),
    question: 'Add a workflow that builds a committed plan on GitHub Actions when you start it?',
    secrets: (app) => [[app ? APP_KEY : BUILD_TOKEN], MODEL_SECRETS],
    render: renderBuild,
  },
];

/** `acme/yah@v1` has its companion at `acme/yah/companion@v1`. */
export const companionOf = (action: string) => action.replace(/\/?(?=@|$)/, '/companion');

export const usesEnvironment = ({ jobs }: WorkflowFile) => Object.values(jobs).some((job) => job.environment);

/** The client id of the App that an existing workflow builds as. */
export function appOf({ jobs }: WorkflowFile): string | undefined {
  const inputs = Object.values(jobs).flatMap(({ steps }) => steps.map((step) => step.with?.['app-client-id']));
  return inputs.find((input) => typeof input === 'string');
}

/** For a repository that cannot have environments, and so keeps the secrets itself. */
export function withoutEnvironment(text: string): string {
  return text
    .replace(new RegExp(`^ +environment: ${ENVIRONMENT}\\r?\\n`, 'gm'), '')
    .replace(/^ +[\w-]+: \$\{\{ secrets\.\w+ \}\}$/gm, '$& # zizmor: ignore[secrets-outside-env]');
}

type Settings = HostedSettings & { action: string };

/**
 * Brings an existing workflow up to date. One that a person has edited keeps all else they wrote. `was` is what the
 * rails' workflow had, and only a job on that runner moves with it.
 */
export function updateHosted(
  { render }: HostedWorkflow,
  text: string,
  file: WorkflowFile,
  was: Settings,
  now: Settings,
) {
  const [before, after] = [companionOf(was.action), companionOf(now.action)];
  const newline = newlineOf(text);
  const app = now.app ?? appOf(file);
  if (text.replaceAll(newline, '\n') === render(before, { runner: was.runner, app: appOf(file) }))
    return render(after, { ...now, app }).replaceAll('\n', newline);

  let edited = text.replace(/(?<=uses: *["']?)[^\s"']+/g, (used) => (used === before ? after : used));
  const [from, to] = [runsOn(was.runner), runsOn(now.runner)];
  for (const [id, job] of Object.entries(file.jobs)) {
    if (from !== to && runsOn(job['runs-on'] ?? []) === from)
      edited = withEntry(edited, ['jobs', id, 'runs-on'], to) ?? edited;
  }
  if (!app || app === appOf(file)) return edited;
  const [clientId, key] = appInputs(app);
  return edited
    .replace(/(?<=^ +)app-client-id: .*/gm, () => clientId)
    .replace(/^( +)(token: .*?\}\})/gm, (line, indent: string, input: string) =>
      input === TOKEN_INPUT ? indent + clientId + newline + indent + key : line,
    );
}

export const describeSecrets = (secrets: string[][]) => secrets.map((names) => names.join(' or ')).join(', and ');
