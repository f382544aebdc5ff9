// Which of the trunk's workflows have to have run on a pull request. A stacked one misses those that are filtered by
// base branch, and a green tick from some other workflow says nothing about them.
import { matchesFilter } from './filter-pattern.ts';
import { BUILD_WORKFLOW_FILE, JUDGE_WORKFLOW_FILE, workflowPath } from './names.ts';
import { type CheckSuite, eventsOf } from './pull-request.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { isActionsBot } from './trust.ts';
import { runsFor, type Trigger, type WorkflowFile } from './workflows.ts';

const ONLY_WHEN_READY = /![\s(]*[\w.]*\.draft|\.draft\s*(==\s*false|!=\s*true)/i;

/** The workflows that each commit of the pull request would start, had it always targeted its present base. */
export function trunkWorkflowsOf(pull: InspectedPull, { workflows, disabledWorkflows, rules }: Snapshot) {
  const yahs = [rules.railsJob.workflowFile, JUDGE_WORKFLOW_FILE, BUILD_WORKFLOW_FILE].map(workflowPath);
  return (workflows.get(pull.base.name) ?? []).filter(
    (workflow) =>
      ![...yahs, ...(disabledWorkflows ?? [])].includes(workflow.path) &&
      (runsOnPull(workflow, pull) || runsOnPush(workflow, pull)),
  );
}

export function runsOnPull({ on: { pull_request: trigger } }: WorkflowFile, pull: InspectedPull): boolean {
  const { types = ['opened', 'synchronize'] } = trigger ?? {};
  const isForEachCommit =
    types.includes('synchronize') && types.some((type) => /^(opened|ready_for_review)$/.test(type));
  return trigger !== undefined && isForEachCommit && runsFor(trigger, pull.base.name) && passesPaths(trigger, pull);
}

/** A path filter on `push` is about the last push alone, which a pull request does not show. */
function runsOnPush({ on: { push } }: WorkflowFile, { head }: InspectedPull): boolean {
  return runsFor(push, head.name) && !push?.paths && !push?.['paths-ignore'];
}

/**
 * GitHub's path filter sees only the first files of a long diff. This looks at all, so a workflow that it missed is
 * required.
 */
function passesPaths({ paths, 'paths-ignore': ignored }: Trigger, { files }: InspectedPull): boolean {
  const changed = files.map(({ path }) => path);
  if (paths) return changed.some((path) => matchesFilter(paths, path));
  return !ignored || changed.some((path) => !matchesFilter(ignored, path));
}

/** Neither a retarget nor the end of a draft starts a workflow that has the usual events. A new commit does. */
export function happenedSincePush(pull: InspectedPull, kind: 'retargeted' | 'readied'): boolean {
  // A restack has had its chance to start them, unless such a change came after it.
  const since = pull.restackedFrom.length > 0 ? (pull.pushedAt ?? Infinity) + 1 : (pull.pushedAt ?? 0);
  return eventsOf(pull, kind).some(({ at }) => at >= since);
}

/** What a person does for a check that has not started, and may never. */
export function howToStart({ repository }: Snapshot): string {
  const hint = isActionsBot(repository.viewer) ? ' A GitHub App (`yah init --app`) spares you that.' : '';
  return `Its result. If it does not start, close and reopen the pull request, or push to it.${hint}`;
}

export function workflowsNotRun(pull: InspectedPull, snapshot: Snapshot): { name: string }[] {
  const ran = pull.checkSuites.filter(
    ({ workflow, outcome }) =>
      ['push', 'pull_request', 'workflow_dispatch'].includes(workflow?.event ?? '') &&
      !['unapproved', 'cancelled'].includes(outcome),
  );
  const isOf = ({ path, name }: WorkflowFile, { workflow }: CheckSuite) =>
    path === workflowPath(workflow?.file ?? '') || workflow?.file === `${name}.yml`;
  const missing = trunkWorkflowsOf(pull, snapshot).filter((file) => {
    const suites = ran.filter((suite) => isOf(file, suite));
    return suites.length === 0 || hasOutdatedSkip(pull, suites, file);
  });

  // An organisation's workflow has no file here.
  const files = snapshot.workflows.get(pull.base.name);
  const foreign = ran.filter(
    (suite) => suite.workflow?.event === 'pull_request' && files?.every((file) => !isOf(file, suite)),
  );
  const skipped = foreign.filter(({ workflow }) => {
    const suites = foreign.filter((other) => other.workflow?.file === workflow?.file);
    return workflow?.file !== snapshot.rules.railsJob.workflowFile && hasOutdatedSkip(pull, suites);
  });
  return [...missing, ...skipped.flatMap(({ workflow }) => workflow ?? [])];
}

/** Whether a job was skipped because the pull request was then a draft, or had another base. */
function hasOutdatedSkip(pull: InspectedPull, suites: CheckSuite[], file?: WorkflowFile): boolean {
  const runs = pull.checkRuns.filter(({ suiteId }) => suites.some(({ id }) => id === suiteId));
  const lastRun = Math.max(...suites.map(({ createdAt = 0 }) => createdAt));
  const happenedSince = (kind: 'readied' | 'retargeted') => eventsOf(pull, kind).some(({ at }) => at >= lastRun);

  return runs.some(({ name, outcome }) => {
    // A skipped job keeps its name unexpanded.
    const stem = name.replace(/\$\{\{.*/s, '');
    if (outcome !== 'skipped' || runs.some((run) => run.outcome === 'passed' && isNamedAfter(run.name, stem)))
      return false;
    const job = Object.entries(file?.jobs ?? {}).find(([id, job]) => isNamedAfter(name, job.name ?? id))?.[1];
    const condition = job?.if ?? '';
    if (ONLY_WHEN_READY.test(condition) && !condition.includes('&&') && !job?.needs) return !pull.draft;
    // yah cannot read the conditions of a called or an organisation's workflow, so they may test for a draft.
    const mayAskForDraft = !file || job?.uses !== undefined || /\.draft\b/.test(condition);
    return (
      (mayAskForDraft && happenedSince('readied')) || (/base[._]ref/.test(condition) && happenedSince('retargeted'))
    );
  });
}

/** A matrix adds its values in brackets, and a called workflow its own job's name after a slash. */
function isNamedAfter(check: string, job: string): boolean {
  const stem = job.replace(/\$\{\{.*/s, '');
  if (stem !== job || /\W$/.test(job)) return check.startsWith(stem);
  return check === job || check.startsWith(`${job} (`) || check.startsWith(`${job} / `);
}
