// Records as REST and webhooks spell them.
import { accountId, appId, isBot, restLogin } from './access.ts';

export const webUrl = (hub, path = '') => `${hub.web}/${hub.name}${path}`;
export const itemUrl = (hub, item) => webUrl(hub, `/${item.head ? 'pull' : 'issues'}/${item.number}`);
export const forkOwner = (pull) => pull.author;

export const userPayload = (hub, login) => ({
  login: restLogin(hub, login),
  id: accountId(login),
  type: isBot(hub, login) ? 'Bot' : 'User',
});

export function repositoryPayload(hub, owner = hub.name.split('/')[0]) {
  const name = hub.name.split('/')[1];
  return {
    id: hub.repository.databaseId,
    node_id: hub.repository.id,
    name,
    full_name: `${owner}/${name}`,
    owner: { login: owner },
    private: true,
    fork: `${owner}/${name}` !== hub.name,
    html_url: webUrl(hub),
    default_branch: hub.defaultBranch,
    allow_merge_commit: hub.mergeMethods.includes('merge'),
    allow_squash_merge: hub.mergeMethods.includes('squash'),
    allow_rebase_merge: hub.mergeMethods.includes('rebase'),
    delete_branch_on_merge: hub.deleteBranchOnMerge,
  };
}

export const issuePayload = (hub, item) => ({
  id: item.databaseId,
  node_id: item.id,
  number: item.number,
  title: item.title,
  body: item.body || null,
  state: item.state === 'OPEN' ? 'open' : 'closed',
  user: userPayload(hub, item.author),
  labels: item.labels.map((name) => ({ name })),
  html_url: itemUrl(hub, item),
  ...(item.head && { pull_request: { html_url: itemUrl(hub, item) } }),
  comments: item.comments.length,
  updated_at: item.updatedAt,
});

export const pullPayload = (hub, pull) => ({
  ...issuePayload(hub, pull),
  draft: pull.draft,
  merged: pull.state === 'MERGED',
  merge_commit_sha: pull.mergeCommit,
  head: { ref: pull.head, sha: pull.headOid, repo: repositoryPayload(hub, pull.fork ? forkOwner(pull) : undefined) },
  base: { ref: pull.base, sha: pull.baseOid, repo: repositoryPayload(hub) },
});

export const commentPayload = (hub, comment) => ({
  id: comment.databaseId,
  node_id: comment.id,
  body: comment.body,
  user: userPayload(hub, comment.author),
  created_at: comment.createdAt,
  updated_at: comment.updatedAt,
});

export const statusPayload = (hub, status) => ({
  id: status.databaseId,
  node_id: status.id,
  context: status.context,
  state: status.state,
  description: status.description,
  target_url: status.targetUrl,
  creator: userPayload(hub, status.creator),
  created_at: status.createdAt,
  updated_at: status.updatedAt,
});

export const suitePayload = (suite) => ({
  id: suite.databaseId,
  head_sha: suite.sha,
  head_branch: suite.branch,
  status: suite.status,
  conclusion: suite.conclusion,
  app: { id: appId(suite.app), slug: suite.app },
});

export const checkPayload = (check) => ({
  id: check.databaseId,
  name: check.name,
  head_sha: check.suite.sha,
  status: check.status,
  conclusion: check.conclusion,
  run_id: check.suite.run?.databaseId,
  check_suite: { id: check.suite.databaseId },
  app: suitePayload(check.suite).app,
});

export const runPayload = (hub, run) => ({
  ...suitePayload(run.suite),
  id: run.databaseId,
  check_suite_id: run.suite.databaseId,
  name: run.name,
  path: run.path,
  event: run.event,
  run_number: run.runNumber,
  run_attempt: run.runAttempt,
  created_at: run.createdAt,
  html_url: webUrl(hub, `/actions/runs/${run.databaseId}`),
  head_repository: repositoryPayload(hub),
  pull_requests: hub
    .openPulls()
    .filter((pull) => pull.headOid === run.suite.sha && !pull.fork)
    .map(({ number }) => ({ number })),
});
