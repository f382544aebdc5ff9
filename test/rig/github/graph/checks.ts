import { actionsLogin, appId, need } from '../model/access.ts';
import { combinedState, latestChecks, statusesOn, suitesOn } from '../model/checks.ts';
import { refuse } from '../model/errors.ts';
import { webUrl } from '../model/payloads.ts';
import { requiredChecks } from '../model/rules.ts';

const upper = (key) => (record) => record[key]?.toUpperCase() ?? null;

/** Superseded runs stay in the rollup. */
export function rollupOf({ hub, viewer }, sha: string) {
  for (const scope of ['checks', 'statuses']) need(hub, viewer, scope, 'read');
  const [checks, statuses] = [suitesOn(hub, sha).flatMap((suite) => suite.checks), statusesOn(hub, sha)];
  const items = [...checks, ...statuses];
  if (items.length === 0) return null;
  const countsOf = (states) =>
    [...new Set(states)].map((state) => ({
      state: state.toUpperCase(),
      count: states.filter((each) => each === state).length,
    }));
  const contexts = {
    items,
    checkRunCount: checks.length,
    checkRunCountsByState: countsOf(checks.map((check) => check.conclusion ?? check.status)),
    statusContextCount: statuses.length,
    statusContextCountsByState: countsOf(statuses.map((status) => status.state)),
  };
  return { id: `StatusCheckRollup_${sha}`, commit: sha, state: combinedState(items).toUpperCase(), contexts };
}

function isRequired(report, { pullRequestId, pullRequestNumber }, { hub }) {
  if (!pullRequestId && !pullRequestNumber) refuse(422, 'A pull request ID or pull request number is required.');
  const pull = pullRequestId ? hub.node(pullRequestId) : hub.pull(pullRequestNumber);
  return requiredChecks(hub, pull).some(({ name }) => name === (report.name ?? report.context));
}

const checkUrl = ({ suite, databaseId }, _, { hub }) =>
  suite.run
    ? webUrl(hub, `/actions/runs/${suite.run.databaseId}/job/${databaseId}`)
    : webUrl(hub, `/runs/${databaseId}`);

export const checkResolvers = {
  Status: {
    state: ({ contexts }) => combinedState(contexts).toUpperCase(),
    context: ({ contexts }, { name }) =>
      contexts.find(({ context }) => context.toLowerCase() === name.toLowerCase()) ?? null,
  },
  StatusContext: { state: upper('state'), commit: ({ sha }) => sha, isRequired },
  CheckSuite: {
    url: ({ sha, databaseId }, _, { hub }) => webUrl(hub, `/commit/${sha}/checks?check_suite_id=${databaseId}`),
    status: upper('status'),
    conclusion: upper('conclusion'),
    commit: ({ sha }) => sha,
    branch: ({ branch }, _, { hub }) => (hub.branches.has(branch) ? { id: `Ref_${branch}`, name: branch } : null),
    app({ app }, _, { hub, viewer }) {
      if (viewer.permissions && hub.privateApps.includes(app)) refuse(403, 'Resource not accessible by integration');
      return {
        id: `App_${app}`,
        databaseId: appId(app),
        slug: app,
        name: app === actionsLogin ? 'GitHub Actions' : app,
      };
    },
    workflowRun({ run }, _, { hub, viewer }) {
      if (run) need(hub, viewer, 'actions', 'read');
      return run;
    },
    checkRuns(suite, { filterBy }) {
      const { checkType, checkName, status, statuses = status && [status], conclusions } = filterBy ?? {};
      return (checkType === 'LATEST' ? latestChecks(suite) : suite.checks)
        .filter((check) => check.name === (checkName ?? check.name))
        .filter((check) => statuses?.includes(check.status.toUpperCase()) ?? true)
        .filter((check) => conclusions?.includes(check.conclusion?.toUpperCase()) ?? true);
    },
  },
  CheckRun: {
    status: upper('status'),
    conclusion: upper('conclusion'),
    checkSuite: ({ suite }) => suite,
    startedAt: ({ createdAt }) => createdAt,
    url: checkUrl,
    permalink: checkUrl,
    detailsUrl: checkUrl,
    // A job's summary is not its check run's: Actions leaves these empty.
    title: () => null,
    summary: ({ suite, log }) => (suite.run ? null : log),
    text: () => null,
    annotations: () => [],
    isRequired,
  },
  CheckStep: { status: () => 'COMPLETED', conclusion: upper('conclusion') },
  WorkflowRun: {
    checkSuite: ({ suite }) => suite,
    url: ({ databaseId }, _, { hub }) => webUrl(hub, `/actions/runs/${databaseId}`),
    file: ({ path }, _, { hub }) => ({ id: `WorkflowRunFile_${path}`, path, repositoryName: hub.name }),
    workflow: ({ name, path }, _, { hub }) => ({
      id: `Workflow_${path}`,
      databaseId: appId(path),
      name,
      state: hub.disabledWorkflows.has(path) ? 'DISABLED_MANUALLY' : 'ACTIVE',
      resourcePath: `/${hub.name}/actions/${path.replace('.github/', '')}`,
      url: webUrl(hub, `/actions/${path.replace('.github/', '')}`),
    }),
  },
};
