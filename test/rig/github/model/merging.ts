// The three ways in: the plain merge call, `merge-async` and the merge queue.
import { randomUUID } from 'node:crypto';
import { commitsBetween, writeCommit } from '../git/commits.ts';
import { changedFiles, mergeTrees, replay } from '../git/trees.ts';
import { actionsLogin, need } from './access.ts';
import { moveBranch } from './branches.ts';
import { GitHubError, refuse } from './errors.ts';
import { addToTimeline, emitForPull } from './events.ts';
import { blockingRule, conflicts, isBehind } from './mergeability.ts';
import { baseTip, commitsOf, leaveQueue, markMerged, retarget } from './pulls.ts';
import { hasQueue, rulesFor, rulesOn } from './rules.ts';

const committerOf = (hub) => ({ name: 'GitHub', email: 'noreply@github.com', date: hub.time() });

function checkReady(hub, viewer, pull, sha?: string) {
  need(hub, viewer, 'contents');
  if (pull.state !== 'OPEN') refuse(405, 'Pull Request is not mergeable');
  if (pull.draft) refuse(405, 'Pull Request is still a draft');
  if (sha && sha !== pull.headOid) refuse(409, 'Head branch was modified. Review and try the merge again.');
  if (conflicts(hub, pull)) refuse(405, 'Pull Request is not mergeable');
  if (isBehind(hub, pull)) refuse(405, 'Head branch is out of date. Review and try the merge again.');
  const rule = blockingRule(hub, pull);
  if (rule) refuse(405, rule);
}

function checkMethod(hub, pull, method) {
  const ruledOut = (rule) => (rule.methods && !rule.methods.includes(method)) || (rule.linear && method === 'merge');
  if (hub.mergeMethods.includes(method) && !rulesFor(hub, pull).some(ruledOut)) return;
  const name = { merge: 'Merge commits', squash: 'Squash merges', rebase: 'Rebase merges' }[method];
  refuse(405, `${name} are not allowed on this repository.`);
}

function writeMerge(hub, viewer, pull, { method, headline, body }) {
  const base = baseTip(hub, pull);
  const committer = committerOf(hub);
  if (method === 'rebase') {
    return replay(hub.git, commitsOf(hub, pull), base, committer) ?? refuse(405, "This branch can't be rebased");
  }
  const squash = method === 'squash';
  const usual = squash
    ? `${pull.title} (#${pull.number})`
    : `Merge pull request #${pull.number} from ${hub.name.split('/')[0]}/${pull.head}`;
  return writeCommit(hub.git, {
    tree: mergeTrees(hub.git, base, pull.headOid),
    parents: squash ? [base] : [base, pull.headOid],
    author: hub.signature(squash ? pull.author : viewer.login),
    committer,
    message: `${headline ?? usual}\n\n${body ?? (squash ? '' : pull.title)}`.trim(),
  });
}

function land(hub, viewer, pull, how) {
  const before = baseTip(hub, pull);
  const after = writeMerge(hub, viewer, pull, how);
  // GitHub signs its merge and squash commits, and not those of a rebase.
  if (how.method !== 'rebase') hub.signed.add(after);
  const workflow = changedFiles(hub.git, before, after).find(({ path }) => path.startsWith('.github/workflows/'));
  if (workflow && viewer.permissions && viewer.permissions.workflows !== 'write') {
    const file = `\`${workflow.path}\``;
    refuse(403, `refusing to allow a GitHub App to create or update workflow ${file} without \`workflows\` permission`);
  }
  moveBranch(hub, viewer, pull.base, after, () => markMerged(hub, viewer, pull, after, before));
  if (pull.stack) rebaseStackAbove(hub, viewer, pull);
  if (hub.deleteBranchOnMerge) tidyHeadBranch(hub, viewer, pull);
  return pull;
}

function retargetChildren(hub, viewer, pull) {
  for (const child of hub.openPulls().filter(({ base }) => base === pull.head)) {
    const changes = retarget(hub, viewer, child, pull.base, 'AutomaticBaseChangeSucceededEvent');
    emitForPull(hub, viewer, child, 'edited', { changes });
  }
}

/** Unlike a deletion through the API, the repository's own setting retargets the children. */
function tidyHeadBranch(hub, viewer, pull) {
  if (pull.fork || pull.head === hub.defaultBranch || rulesOn(hub, pull.head).length > 0) return;
  if (hub.openPulls().some((other) => other.head === pull.head && !other.fork)) return;
  retargetChildren(hub, viewer, pull);
  moveBranch(hub, viewer, pull.head, undefined);
}

function rebaseStackAbove(hub, viewer, merged) {
  retargetChildren(hub, viewer, merged);
  let oldParent = merged.headOid;
  for (const pull of merged.stack.pulls.filter(({ state }) => state === 'OPEN')) {
    const own = commitsBetween(hub.git, oldParent, pull.headOid);
    const rebased = replay(hub.git, own, baseTip(hub, pull), committerOf(hub));
    if (!rebased) return;
    oldParent = pull.headOid;
    moveBranch(hub, viewer, pull.head, rebased);
  }
}

export function mergePull(hub, viewer, pull, { method = 'merge', sha, ...message }) {
  if (pull.stack)
    refuse(403, 'Merging stacked PRs via this endpoint is not supported. Use the asynchronous merge endpoint instead.');
  checkReady(hub, viewer, pull, sha);
  if (hasQueue(hub, pull)) refuse(405, 'Changes must be made through the merge queue');
  checkMethod(hub, pull, method);
  return land(hub, viewer, pull, { method, ...message });
}

export function enqueue(hub, viewer, pull, sha?: string) {
  if (!hasQueue(hub, pull)) refuse(422, `No merge queue found for branch '${pull.base}'`);
  if (hub.queue.some((entry) => entry.pullRequest === pull)) refuse(422, 'Pull request is already in the queue');
  checkReady(hub, viewer, pull, sha);
  const entry = hub.create('MergeQueueEntry', { pullRequest: pull, viewer, enqueuer: viewer.login, state: 'QUEUED' });
  hub.queue.push(entry);
  addToTimeline(hub, viewer, pull, 'AddedToMergeQueueEvent');
  emitForPull(hub, viewer, pull, 'enqueued');
  return entry;
}

/** Lets the queue run to its end. What GITHUB_TOKEN enqueued gets no CI, and so is evicted. */
export function runQueue(hub) {
  for (const { pullRequest: pull, viewer } of hub.queue) {
    leaveQueue(hub, pull);
    if (viewer.login === actionsLogin || conflicts(hub, pull)) {
      addToTimeline(hub, viewer, pull, 'RemovedFromMergeQueueEvent', {
        reason: 'failed_checks',
        beforeCommit: pull.headOid,
      });
      emitForPull(hub, viewer, pull, 'dequeued');
    } else {
      land(hub, viewer, pull, { method: rulesFor(hub, pull).find((rule) => rule.queue).methods?.[0] ?? 'merge' });
      emitForPull(hub, viewer, pull, 'dequeued', { reason: 'MERGE' });
    }
  }
}

/** Lands the pull request and, in a native stack, every open one below it. `sha` pins only the one named. */
function mergeWithThoseBelow(hub, viewer, pull, { method, sha, ...message }) {
  if (hasQueue(hub, pull)) {
    if (method) refuse(422, 'Custom merge params are not supported when merging via a merge queue');
    enqueue(hub, viewer, pull, sha);
    return { status: 'enqueued', details: { message: 'Pull request was added to the merge queue.' } };
  }
  const members = pull.stack?.pulls ?? [pull];
  const below = members.slice(0, members.indexOf(pull)).filter(({ state }) => state === 'OPEN');
  checkReady(hub, viewer, pull, sha);
  for (const each of below) checkReady(hub, viewer, each);
  checkMethod(hub, pull, method ?? 'merge');
  for (const each of [...below, pull])
    land(hub, viewer, each, { method: method ?? 'merge', ...(each === pull && message) });
  return mergedAnswer(pull);
}

const mergedAnswer = (pull) => ({
  status: 'merged',
  details: { message: 'Pull request was merged.', sha: pull.mergeCommit },
});

/** Returns the HTTP status and body. Accepting is not merging: the rules run later, and only a poll shows how. */
export function requestMerge(hub, viewer, pull, { method, sha, ...message }) {
  if (hub.enterprise) refuse(404, 'Not Found');
  need(hub, viewer, 'contents');
  if (pull.state === 'MERGED') return [200, mergedAnswer(pull)];
  if (hub.queue.some((entry) => entry.pullRequest === pull)) return [200, { status: 'enqueued', details: {} }];
  if (pull.draft || pull.state === 'CLOSED') {
    return [400, { status: 'failed', details: { message: `Pull request is ${pull.draft ? 'a draft' : 'closed'}.` } }];
  }
  const underWay = [...hub.asyncMerges.values()].find((each) => each.pull === pull && each.answer.status === 'pending');
  if (underWay) return [409, underWay.answer];

  const details = { message: 'Merge request enqueued.', uuid: randomUUID(), expected_head_sha: sha ?? pull.headOid };
  const request = { pull, answer: { status: 'pending', details: { ...details, merge_method: method ?? 'default' } } };
  hub.asyncMerges.set(details.uuid, request);
  hub.later.push(() => {
    try {
      request.answer = mergeWithThoseBelow(hub, viewer, pull, { method, sha: details.expected_head_sha, ...message });
    } catch (error) {
      if (!(error instanceof GitHubError)) throw error;
      request.answer = { status: 'failed', details: { message: error.message } };
    }
  });
  return [202, request.answer];
}
