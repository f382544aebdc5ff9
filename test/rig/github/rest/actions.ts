import { dispatchWorkflow, findWorkflow, workflowsAt } from '../actions/workflows.ts';
import { appId, need, roleOf } from '../model/access.ts';
import { workflowRuns } from '../model/checks.ts';
import { refuse } from '../model/errors.ts';
import { emit } from '../model/events.ts';
import { checkPayload, runPayload } from '../model/payloads.ts';

const workflowPayload = (hub, { name, path }) => ({
  id: appId(path),
  name,
  path,
  state: hub.disabledWorkflows.has(path) ? 'disabled_manually' : 'active',
});

function listRuns({ hub, query: { head_sha, event, branch, status }, workflow }) {
  const wanted = { head_sha, event, head_branch: branch, path: workflow && findWorkflow(hub, workflow).path };
  const workflow_runs = workflowRuns(hub)
    .map((run) => runPayload(hub, run))
    .filter((run) => Object.entries(wanted).every(([key, value]) => !value || run[key] === value))
    .filter((run) => !status || [run.status, run.conclusion].includes(status))
    .reverse();
  return [200, { total_count: workflow_runs.length, workflow_runs }];
}

const reads = {
  'GET ~/actions/workflows'({ hub }) {
    const workflows = workflowsAt(hub, hub.resolve('HEAD')).map((workflow) => workflowPayload(hub, workflow));
    return [200, { total_count: workflows.length, workflows }];
  },
  'GET ~/actions/workflows/:workflow': ({ hub, workflow }) => [200, workflowPayload(hub, findWorkflow(hub, workflow))],
  'GET ~/actions/workflows/:workflow/runs': listRuns,
  'GET ~/actions/runs': listRuns,
  'GET ~/actions/runs/:id': ({ hub, id }) => [200, runPayload(hub, hub.node(`WorkflowRun_${id}`))],
  'GET ~/actions/runs/:id/jobs'({ hub, id }) {
    const jobs = hub.node(`WorkflowRun_${id}`).jobs.map((job) => ({ ...checkPayload(job), steps: job.steps }));
    return [200, { total_count: jobs.length, jobs }];
  },
  'GET ~/actions/jobs/:id'({ hub, id }) {
    const job = hub.node(`CheckRun_${id}`);
    return [200, { ...checkPayload(job), run_attempt: job.attempt }];
  },
  'GET ~/actions/jobs/:id/logs'({ hub, id }) {
    const job = hub.node(`CheckRun_${id}`);
    if (!job.suite.run || job.status !== 'completed') refuse(404, 'Not Found');
    return [302, undefined, { location: `${hub.url}/job-logs/${id}` }];
  },
};

export const actionRoutes = {
  ...Object.fromEntries(
    Object.entries(reads).map(([route, answer]) => [
      route,
      (asked) => {
        need(asked.hub, asked.viewer, 'actions', 'read');
        return answer(asked);
      },
    ]),
  ),
  'GET ~/actions/secrets'({ hub, viewer }) {
    if (viewer.permissions || roleOf(hub, viewer.login) !== 'ADMIN')
      refuse(403, 'Must have admin rights to Repository.');
    const secrets = Object.keys(hub.secrets).map((name) => ({ name }));
    return [200, { total_count: secrets.length, secrets }];
  },
  'GET ~/actions/organization-secrets': () => [200, { total_count: 0, secrets: [] }],
  'GET ~/environments/:name/secrets': () => refuse(404, 'Not Found'),
  'GET /job-logs/:id'({ hub, id }) {
    const { log, completedAt } = hub.node(`CheckRun_${id}`);
    return [200, `\uFEFF${log.replace(/^(?=.|\n)/gm, `${completedAt.replace('Z', '.0000000Z')} `)}`];
  },
  'POST ~/actions/workflows/:workflow/dispatches'({ hub, viewer, workflow, body }) {
    dispatchWorkflow(hub, viewer, workflow, body);
    return [204];
  },
  // It runs the jobs that passed again too.
  'POST ~/actions/runs/:id/rerun-failed-jobs'({ hub, viewer, id }) {
    need(hub, viewer, 'actions');
    const run = hub.node(`WorkflowRun_${id}`);
    if (run.suite.status !== 'completed') refuse(403, 'This workflow is already running');
    hub.rerun(run);
    return [201, {}];
  },
  'POST ~/dispatches'({ hub, viewer, body }) {
    need(hub, viewer, 'contents');
    emit(hub, viewer, 'repository_dispatch', { action: body.event_type, client_payload: body.client_payload });
    return [204];
  },
};
