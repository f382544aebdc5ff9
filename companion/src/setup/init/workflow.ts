// The workflow that runs the Action: its text, and the edits that keep an existing one current.
import { isNode, parseDocument } from 'yaml';
import { newlineOf, replaceSpans } from '../../../../action/src/map/markers.ts';
import { RAILS_JOB, WORKFLOW_PATH } from '../../../../action/src/rails/names.ts';
import { Refusal } from '../../base/refusal.ts';

interface WorkflowSettings {
  /** `owner/repo@ref`, or a path that starts with `./` for a copy of the Action in the repository itself. */
  action: string;
  /** Patterns for the names of the CI workflows, whose ending wakes the Action. */
  wakeOn: readonly string[];
}

export const PERMISSIONS = [
  { scope: 'actions', level: 'write', use: 'read workflow runs; dispatch itself and `after_merge`' },
  { scope: 'checks', level: 'read', use: 'read check runs' },
  { scope: 'contents', level: 'write', use: 'merge, and delete the merged branch' },
  { scope: 'pull-requests', level: 'write', use: 'draw the map, comment and retarget' },
  { scope: 'statuses', level: 'read', use: 'read yah/phase, yah/judge and outside CI' },
] as const;

export const CHECKOUT = 'actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2';

// A pull request's own copy of the Action must never run with a token that can merge it.
const TRUNK_CHECKOUT = `
      - uses: ${CHECKOUT}
        with:
          ref: \${{ github.event.repository.default_branch }}
          persist-credentials: false`;

export function renderWorkflow({ action, wakeOn }: WorkflowSettings): string {
  const workflowRun = `
  workflow_run:
    workflows: ${flowList(wakeOn)}
    types: [completed]`;
  return `# Draws the phase maps and lands stacked pull requests. The rules are in .github/yah.yml.
# Run \`yah init\` again after you add or rename a CI workflow.
name: yah

# Each event is only a wake-up: the job runs no code from a pull request and reads everything afresh.
# It has no concurrency group, because a cancelled run would stay on the pull request as a failed check.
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
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
${PERMISSIONS.map(({ scope, level, use }) => `      ${scope}: ${level} # ${use}`).join('\n')}
    steps:${action.startsWith('./') ? TRUNK_CHECKOUT : ''}
      - uses: ${usesOf(action)}
`;
}

export function usesOf(action: string): string {
  return isPinned(action) ? action : `${action} # zizmor: ignore[unpinned-uses]`;
}

/** Whether the reference always means the same code. A tag or a branch can be moved. */
export function isPinned(action: string): boolean {
  return /^\.\/|@[0-9a-f]{40}$/.test(action);
}

/**
 * Changes the settings of an existing workflow. One that a person has edited keeps all else they wrote.
 * `step` is the place of the Action among the job's steps.
 */
export function updateWorkflow(text: string, step: number, was: WorkflowSettings, now: WorkflowSettings): string {
  const newline = newlineOf(text);
  if (text.replaceAll(newline, '\n') === renderWorkflow(was)) return renderWorkflow(now).replaceAll('\n', newline);
  const uses = ['jobs', RAILS_JOB, 'steps', step, 'uses'];
  const repointed = now.action === was.action ? text : (replaceValue(text, uses, now.action) ?? text);
  return flowList(now.wakeOn) === flowList(was.wakeOn) ? repointed : withNames(repointed, now.wakeOn);
}

function withNames(text: string, names: readonly string[]): string {
  const list = `workflows: ${flowList(names)}`;
  const edited =
    replaceValue(text, ['on', 'workflow_run', 'workflows'], flowList(names)) ??
    addFirstEntry(text, ['on', 'workflow_run'], [list]) ??
    addFirstEntry(text, ['on'], ['workflow_run:', `  ${list}`, '  types: [completed]']);
  if (edited && parseDocument(edited).errors.length === 0) return edited;
  throw new Refusal(
    `${WORKFLOW_PATH} is laid out in a way that yah cannot edit. Nothing was written. Put this under workflow_run: ${list}`,
  );
}

function addFirstEntry(text: string, path: string[], lines: string[]): string | undefined {
  const start = rangeOf(text, path)?.start ?? 0;
  const indent = text.slice(text.lastIndexOf('\n', start) + 1, start);
  if (!/^ +$/.test(indent)) return undefined;
  return text.slice(0, start) + [...lines, ''].join(newlineOf(text) + indent) + text.slice(start);
}

function replaceValue(text: string, path: (string | number)[], value: string): string | undefined {
  const span = rangeOf(text, path);
  if (!span) return undefined;
  const old = text.slice(span.start, span.end);
  // A block list may stand level with its key, where a one-line list may not.
  const indent = old.startsWith('-') ? '  ' : '';
  return replaceSpans(text, [span], () => indent + value + old.slice(old.trimEnd().length));
}

function rangeOf(text: string, path: (string | number)[]) {
  const node = parseDocument(text).getIn(path, true);
  return isNode(node) && node.range ? { start: node.range[0], end: node.range[1] } : undefined;
}

/** A JSON string is also a YAML string, whatever is in it. */
function flowList(names: readonly string[]): string {
  return `[${names.map((name) => JSON.stringify(name)).join(', ')}]`;
}
