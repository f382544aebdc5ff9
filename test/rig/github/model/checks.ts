// Commit statuses, check suites, check runs, and the workflow runs that own some of them.
import { contains } from '../git/commits.ts';
import { actionsLogin, need } from './access.ts';
import { refuse } from './errors.ts';
import { emit } from './events.ts';
import { checkPayload, runPayload, statusPayload, suitePayload } from './payloads.ts';

const passing = ['success', 'neutral', 'skipped'];
export const passes = (check) => passing.includes(check.conclusion ?? check.state);

/** The last of each key, in the order of their first appearance. */
export const newestBy = (list, keyOf) => [...new Map(list.map((each) => [keyOf(each), each])).values()];

export const statusesOn = (hub, sha: string) =>
  newestBy(
    hub.statuses.filter((status) => status.sha === sha),
    (status) => status.context.toLowerCase(),
  );
export const suitesOn = (hub, sha: string) => hub.suites.filter((suite) => suite.sha === sha);
export const latestChecks = (suite) => newestBy(suite.checks, (check) => check.name);
export const workflowRuns = (hub) => hub.suites.flatMap((suite) => suite.run ?? []);

/** Only the newest suite of each workflow and event counts toward a required check. */
export const currentChecks = (hub, sha: string) =>
  newestBy(suitesOn(hub, sha), ({ app, run }) => `${app} ${run?.path} ${run?.event}`).flatMap(latestChecks);

export function combinedState(contexts) {
  const states = contexts.map((each) => each.state ?? each.conclusion ?? 'pending');
  if (states.some((state) => state !== 'pending' && !passing.includes(state))) return 'failure';
  return states.length === 0 || states.includes('pending') ? 'pending' : 'success';
}

export function postStatus(hub, viewer, sha: string, { context = 'default', state, description, target_url }) {
  need(hub, viewer, 'statuses');
  if (hub.resolve(sha) !== sha) refuse(422, `No commit found for SHA: ${sha}`);
  if (!['error', 'failure', 'pending', 'success'].includes(state)) refuse(422, 'State is not included in the list');
  if ([...(description ?? '')].length > 140) refuse(422, 'Description is too long (maximum is 140 characters)');
  const twins = hub.statuses.filter((each) => each.sha === sha && each.context.toLowerCase() === context.toLowerCase());
  if (twins.length >= 1000) refuse(422, 'This SHA and context has reached the maximum number of statuses.');
  const fields = { sha, context, state, description: description ?? null, targetUrl: target_url ?? null };
  const status = hub.create('StatusContext', { ...fields, creator: viewer.login });
  hub.statuses.push(status);
  const branches = [...hub.branches].filter(([, tip]) => contains(hub.git, tip, sha)).map(([name]) => ({ name }));
  emit(hub, viewer, 'status', { ...statusPayload(hub, status), sha, branches: branches.slice(0, 10) });
  return status;
}

/** A third party's suite when `app` is given, and otherwise a workflow run's. */
export function openSuite(hub, sha: string, { app = actionsLogin, branch = null, ...run }) {
  const suite = hub.create('CheckSuite', {
    sha,
    app,
    branch,
    status: 'queued',
    conclusion: null,
    checks: [],
    run: null,
  });
  if (app === actionsLogin) {
    const runNumber = workflowRuns(hub).filter(({ path }) => path === run.path).length + 1;
    suite.run = hub.create('WorkflowRun', { actor: 'owner', depth: 0, ...run, suite, runNumber, runAttempt: 1 });
    Object.defineProperties(suite.run, {
      conclusion: { get: () => suite.conclusion, enumerable: true },
      jobs: { get: () => latestChecks(suite), enumerable: true },
    });
    announce(hub, suite, 'requested');
  } else hub.apps.add(app);
  hub.suites.push(suite);
  return suite;
}

export function reopenSuite(suite) {
  if (suite.run) suite.run.runAttempt += 1;
  Object.assign(suite, { status: 'queued', conclusion: null });
}

export function startCheck(hub, suite, name: string) {
  const fields = {
    suite,
    name,
    status: 'in_progress',
    conclusion: null,
    completedAt: null,
    attempt: suite.run?.runAttempt,
  };
  const check = hub.create('CheckRun', { ...fields, log: '', summary: '', outputs: {}, steps: [] });
  suite.checks.push(check);
  Object.assign(suite, { status: 'in_progress', conclusion: null, updatedAt: hub.time() });
  return check;
}

export function finishCheck(hub, check, conclusion: string) {
  Object.assign(check, { status: 'completed', conclusion, completedAt: hub.time() });
  emit(hub, { login: check.suite.app }, 'check_run', { action: 'completed', check_run: checkPayload(check) });
}

export function finishSuite(hub, suite, conclusion?: string) {
  const worst = latestChecks(suite).find((check) => !passes(check))?.conclusion;
  Object.assign(suite, { status: 'completed', conclusion: conclusion ?? worst ?? 'success', updatedAt: hub.time() });
  if (suite.run) announce(hub, suite, 'completed');
  else emit(hub, { login: suite.app }, 'check_suite', { action: 'completed', check_suite: suitePayload(suite) });
}

/** A run that GITHUB_TOKEN dispatched wakes nothing: GitHub does not promise that it would. */
function announce(hub, { run }, action) {
  const payload = { action, workflow_run: runPayload(hub, run), workflow: { name: run.name, path: run.path } };
  emit(hub, { login: run.actor }, 'workflow_run', payload, { depth: run.depth + 1 });
}
