// Which workflows an event starts, and from which commit.
import { mergeBases, writeCommit } from '../git/commits.ts';
import { readRef, swapRef } from '../git/refs.ts';
import { changedFiles, mergeTrees } from '../git/trees.ts';
import { baseTip, changesOf } from '../model/pulls.ts';
import { workflowsAt } from './workflows.ts';

const usualTypes = ['opened', 'synchronize', 'reopened'];

/** Not globs: `?` and `+` repeat the character before them, as in a regular expression. */
function filterPattern(pattern: string) {
  const translate = (token) =>
    ({ '**/': '(.*/)?', '**': '.*', '++': '+', '*': '[^/]*' })[token] ?? (token.length === 1 ? `\\${token}` : token);
  return new RegExp(`^${pattern.replace(/\\.|\*\*\/|\*\*?|\+\+|[.(){}|^$]/g, translate)}$`);
}

/** The last pattern that matches decides, and `!` excludes. */
function listed(patterns, name: string) {
  const matches = (pattern) => filterPattern(pattern.replace(/^!/, '')).test(name);
  return [patterns].flat().findLast(matches)?.startsWith('!') === false;
}

function passesFilter(filters, key: string, names: () => string[]) {
  if (filters[key]) return names().some((name) => listed(filters[key], name));
  return !filters[`${key}-ignore`] || names().some((name) => !listed(filters[`${key}-ignore`], name));
}

function testMerge(hub, pull) {
  if (pull.state === 'MERGED') return pull.mergeCommit;
  const base = baseTip(hub, pull);
  const tree = mergeTrees(hub.git, base, pull.headOid);
  if (!tree) return undefined;
  const author = { ...hub.signature('GitHub'), date: pull.createdAt };
  const sha = writeCommit(hub.git, {
    tree,
    parents: [base, pull.headOid],
    author,
    message: `Merge ${pull.headOid} into ${base}`,
  });
  const ref = `refs/pull/${pull.number}/merge`;
  swapRef(hub.git, ref, readRef(hub.git, ref), sha);
  return sha;
}

/** `sha` is checked out and holds the workflow file, `headSha` gets the check, and `filtered` meets `branches:`. */
function placeOf(hub, { name, payload, pull }) {
  const onBranch = (branch, sha = hub.branches.get(branch)) => ({
    sha,
    headSha: sha,
    branch,
    ref: `refs/heads/${branch}`,
  });
  if (pull) {
    const own = {
      headSha: pull.headOid,
      branch: pull.head,
      filtered: pull.stack?.base ?? pull.base,
      changes: () => changesOf(hub, pull),
    };
    return { sha: testMerge(hub, pull), ref: `refs/pull/${pull.number}/merge`, ...own };
  }
  const branch = payload.ref?.replace('refs/heads/', '');
  if (name === 'push') {
    const trunk = hub.branches.get(hub.defaultBranch);
    const from = () =>
      payload.created
        ? trunk && branch !== hub.defaultBranch && mergeBases(hub.git, trunk, payload.after)[0]
        : payload.before;
    return {
      ...onBranch(branch, payload.after),
      filtered: branch,
      changes: () => changedFiles(hub.git, from() || undefined, payload.after),
    };
  }
  return {
    ...onBranch(name === 'workflow_dispatch' ? branch : hub.defaultBranch),
    filtered: payload.workflow_run?.head_branch,
  };
}

function wakes(workflow, { name, action, payload, depth }, place) {
  const filters = workflow.on[name];
  if (!filters) return false;
  const types = filters.types ?? (name === 'pull_request' ? usualTypes : [action]);
  if (![types].flat().includes(action)) return false;
  if (name === 'workflow_dispatch') return workflow.path === payload.workflow;
  if (name === 'workflow_run' && (depth > 3 || !listed(filters.workflows ?? [], payload.workflow_run.name)))
    return false;
  if (name === 'push' && filters.tags && !filters.branches && !filters['branches-ignore']) return false;
  if (name === 'push' && /\[(skip ci|ci skip|no ci)\]/.test(payload.head_commit.message)) return false;
  return (
    passesFilter(filters, 'branches', () => [place.filtered ?? '']) &&
    passesFilter(filters, 'paths', () => place.changes().map(({ path }) => path))
  );
}

/** A pull request that conflicts has no merge commit, and so starts nothing. */
export function triggeredBy(hub, event) {
  const place = placeOf(hub, event);
  if (!place.sha) return [];
  return workflowsAt(hub, place.sha)
    .filter((workflow) => !hub.disabledWorkflows.has(workflow.path) && wakes(workflow, event, place))
    .map((workflow) => ({ workflow, event, place }));
}
