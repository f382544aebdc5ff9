// Whether yah's own workflow hears of every change and can act on it, and whether CI runs on a phase's pull request.
import { RAILS_JOB, WORKFLOW_PATH } from '../../../../action/src/rails/names.ts';
import { type WorkflowFile, wakes } from '../../../../action/src/rails/workflows.ts';
import { isFilteredToTrunk, triggersFor } from '../init/ci-triggers.ts';
import { DISPATCH_GROUP, PERMISSIONS } from '../init/workflow.ts';
import { actionStepOf, checksPulls, hasOwnToken, hasPermission } from '../init/workflow-files.ts';
import { ok, orElse, problem, repositoryCheck, warning } from './check.ts';

const EVENTS = ['pull_request', 'pull_request_review', 'status', 'check_suite', 'workflow_dispatch', 'schedule'];
const REWRITE = 'delete the file and run `yah init`';

export const workflowCheck = repositoryCheck(({ workflows: { own, others, unreadable }, trunks }) => {
  const broken = unreadable.map(({ path, problem: why }) => problem(`${path} cannot be read: ${why}.`, 'Correct it.'));
  if (unreadable.some(({ path }) => path === WORKFLOW_PATH)) return broken;
  if (!own) {
    const message = `There is no ${WORKFLOW_PATH}, so maps, retargets and merges happen only during a yah run.`;
    return [...broken, warning(message, 'Run `yah init`.')];
  }
  const job = own.jobs[RAILS_JOB];
  if (!job || !actionStepOf(own) || (job.name ?? RAILS_JOB) !== RAILS_JOB) {
    const message = `${WORKFLOW_PATH} does not run the Action in a job named ${RAILS_JOB}, so it would wait for itself.`;
    return [...broken, problem(message, `Give the job that id and no other name, or ${REWRITE}.`)];
  }

  const missingEvents = EVENTS.filter((event) => !own.on[event]);
  const missingScopes = scopesMissingFrom(own);
  const unheard = others.filter((ci) => checksPulls(ci, trunks) && !wakes(own.on.workflow_run?.workflows ?? [], ci));
  return orElse(
    [
      ...broken,
      ...unheard.map(({ name, path }) =>
        problem(`"${name}" (${path}) is not in the workflow_run list, so its ending wakes nothing.`, 'Run `yah init`.'),
      ),
      missingScopes.length > 0 &&
        problem(
          `The ${RAILS_JOB} job lacks ${missingScopes.join(', ')}.`,
          `Add that to its permissions, or ${REWRITE}.`,
        ),
      [own.concurrency, job.concurrency].some((group) => group && group !== DISPATCH_GROUP) &&
        warning(
          `${WORKFLOW_PATH} has a concurrency group, and a run that it cancels stays on the pull request as a failed check.`,
          'Remove the group. Two runs at once do no harm.',
        ),
      job.if === undefined &&
        warning(
          `The ${RAILS_JOB} job starts for every event, and each start is billed a minute.`,
          'Run `yah init`, which adds its `if:`.',
        ),
      missingEvents.length > 0 &&
        warning(
          `${WORKFLOW_PATH} does not wake on ${missingEvents.join(', ')}.`,
          `Add that to its events, or ${REWRITE}.`,
        ),
    ],
    `${WORKFLOW_PATH} wakes on every CI workflow and has the permissions it needs.`,
  );
});

function scopesMissingFrom(own: WorkflowFile): string[] {
  if (hasOwnToken(own)) return [];
  // Only some branch rules call for writing statuses, and the check of the settings knows which.
  const needed = PERMISSIONS.map(({ scope, level }) => ({ scope, level: scope === 'statuses' ? 'read' : level }));
  const missing = needed.filter(({ scope, level }) => !hasPermission(own, scope, level));
  return missing.map(({ scope, level }) => `${scope}: ${level}`);
}

export const ciCheck = repositoryCheck(({ workflows: { others }, trunks }) => {
  if (others.some((workflow) => isFilteredToTrunk(workflow, trunks))) return [];
  const forStacks = others.filter((workflow) => triggersFor(workflow).length > 0);
  if (forStacks.length === 0) {
    const message = 'No workflow here checks pull requests, and one with no check never merges.';
    return [warning(message, 'Add CI that runs on every pull request, unless an outside service already does.')];
  }
  const byPathOnly = (workflow: WorkflowFile) =>
    triggersFor(workflow).every((trigger) => trigger.paths ?? trigger['paths-ignore']);
  if (forStacks.every(byPathOnly)) {
    const message = 'All CI is filtered by path, so a phase that touches other paths gets no check and never merges.';
    return [warning(message, 'Let one workflow run on every pull request.')];
  }
  return [ok(`Stacked pull requests are checked by ${forStacks.map(({ name }) => `"${name}"`).join(', ')}.`)];
});
