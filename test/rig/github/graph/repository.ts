// Each resolver is `(record, arguments, { hub, viewer, request })`.
import { entryAt } from '../git/trees.ts';
import { accountId, may, need, restLogin, roleOf } from '../model/access.ts';
import { GitHubError, NotModelled, refuse } from '../model/errors.ts';
import { webUrl } from '../model/payloads.ts';
import { rulesOn } from '../model/rules.ts';
import { refOf } from './git.ts';
import { filterItems } from './pulls.ts';

function objectAt(hub, expression: string) {
  const [ref, ...path] = expression.split(':');
  if (/[~^@]/.test(ref)) throw new NotModelled(`the revision ${ref}`);
  const commit = hub.resolve(ref);
  if (!commit || path.length === 0) return commit ?? ref;
  return entryAt(hub.git, commit, path.join(':'))?.oid ?? null;
}

function findNode(hub, id: string) {
  const [type, key] = id.split(/_(.*)/s);
  if (type === 'Ref' && hub.branches.has(key)) return refOf(hub, key);
  return type === 'Commit' && hub.resolve(key) ? { __typename: 'Commit', oid: key } : hub.node(id);
}

const account = {
  id: ({ __typename, login }) => `${__typename}_${login}`,
  databaseId: ({ login }) => accountId(login.replace('[bot]', '')),
  name: () => null,
  url: ({ login }, _, { hub }) => `${hub.web}/${login}`,
  resourcePath: ({ __typename, login }) => (__typename === 'Bot' ? `/apps/${login}` : `/${login}`),
};

const allows =
  (method) =>
  (_repository, _, { hub }) =>
    hub.mergeMethods.includes(method);

export const repositoryResolvers = {
  Query: {
    repository(_root, { owner, name }, { hub }) {
      if (`${owner}/${name}`.toLowerCase() === hub.name.toLowerCase()) return hub.repository;
      return refuse(404, `Could not resolve to a Repository with the name '${owner}/${name}'.`);
    },
    viewer: (_root, _, { hub, viewer }) => ({ __typename: 'User', login: restLogin(hub, viewer.login) }),
    node: (_root, { id }, { hub }) => findNode(hub, id),
    nodes: (_root, { ids }, { hub }) =>
      ids.map((id) => {
        try {
          return findNode(hub, id);
        } catch (error) {
          if (error instanceof GitHubError) return error;
          throw error;
        }
      }),
    rateLimit: (_root, _, { request }) => ({
      ...request.allowance,
      cost: request.cost,
      nodeCount: request.nodeCount,
      resetAt: new Date(request.allowance.reset * 1000).toISOString(),
    }),
  },
  User: account,
  Bot: account,
  Repository: {
    name: (_repository, _, { hub }) => hub.name.split('/')[1],
    owner: (repository, _, { hub }) => repository.forkOwner ?? hub.name.split('/')[0],
    nameWithOwner: ({ forkOwner }, _, { hub }) => (forkOwner ? hub.name.replace(/^[^/]+/, forkOwner) : hub.name),
    url: (_repository, _, { hub }) => webUrl(hub),
    sshUrl: (_repository, _, { hub }) => `git@${new URL(hub.web).host}:${hub.name}.git`,
    description: () => null,
    isPrivate: () => true,
    visibility: () => 'PRIVATE',
    isInOrganization: (_repository, _, { hub }) => !hub.personal,
    planFeatures: (_repository, _, { hub }) => ({ codeowners: !hub.freePlan }),
    isArchived: () => false,
    isFork: ({ forkOwner }) => Boolean(forkOwner),
    parent: ({ forkOwner }, _, { hub }) => (forkOwner ? hub.repository : null),
    isEmpty: (_repository, _, { hub }) => hub.branches.size === 0,
    hasIssuesEnabled: () => true,
    hasWikiEnabled: () => false,
    autoMergeAllowed: () => false,
    mergeCommitAllowed: allows('merge'),
    squashMergeAllowed: allows('squash'),
    rebaseMergeAllowed: allows('rebase'),
    deleteBranchOnMerge: (_repository, _, { hub }) => hub.deleteBranchOnMerge,
    // Null for an App, as the schema says.
    viewerPermission: (_repository, _, { hub, viewer }) => (viewer.permissions ? null : roleOf(hub, viewer.login)),
    viewerCanAdminister: (_repository, _, { hub, viewer }) => roleOf(hub, viewer.login) === 'ADMIN',
    collaborators(_repository, { login, query }, { hub, viewer }) {
      if (!may(hub, viewer, 'contents')) refuse(403, 'Must have push access to view repository collaborators.');
      const items = Object.keys(hub.collaborators).filter(
        (each) => (!login || each.toLowerCase() === login.toLowerCase()) && each.includes(query ?? ''),
      );
      return { items, edge: (each) => ({ permission: roleOf(hub, each) }) };
    },

    defaultBranchRef: (_repository, _, { hub }) => refOf(hub, hub.defaultBranch),
    ref: (_repository, { qualifiedName }, { hub }) => refOf(hub, qualifiedName.replace(/^refs\/heads\//, '')),
    refs(_repository, { refPrefix, query }, { hub }) {
      const names = [...hub.branches.keys()].sort();
      return names
        .filter((name) => `refs/heads/${name}`.startsWith(refPrefix) && name.includes(query ?? ''))
        .map((name) => refOf(hub, name));
    },
    object(_repository, { oid, expression }, { hub, viewer }) {
      need(hub, viewer, 'contents', 'read');
      return oid ?? objectAt(hub, expression);
    },

    pullRequest(_repository, { number }, { hub, viewer }) {
      need(hub, viewer, 'pull-requests', 'read');
      return hub.pull(number);
    },
    pullRequests(_repository, filter, { hub, viewer }) {
      need(hub, viewer, 'pull-requests', 'read');
      return filterItems(hub.pulls(), filter);
    },
    issue: (_repository, { number }, { hub }) => hub.item(number, 'Issue'),
    issues: (_repository, filter, { hub }) =>
      filterItems(
        hub.items.filter((item) => !item.head),
        filter,
      ),
    issueOrPullRequest: (_repository, { number }, { hub }) => hub.item(number),
    label: (_repository, { name }, { hub }) => hub.labels.get(name) ?? null,
    labels: (_repository, { query }, { hub }) => [...hub.labels.keys()].filter((name) => name.includes(query ?? '')),

    branchProtectionRules(_repository, _, { hub, viewer }) {
      if (roleOf(hub, viewer.login) !== 'ADMIN') refuse(403, 'Resource not accessible by integration');
      return hub.rules.filter((rule) => rule.classic);
    },
    rulesets: (_repository, _, { hub }) => hub.rules.filter((rule) => !rule.classic),
    mergeQueue: (_repository, { branch }, { hub }) =>
      rulesOn(hub, branch ?? hub.defaultBranch).some((rule) => rule.queue)
        ? { branch: branch ?? hub.defaultBranch }
        : null,
  },
};
