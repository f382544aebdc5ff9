// A pull request's life, merging aside.
import { commitsBetween, contains, mergeBases } from '../git/commits.ts';
import { readRef, swapRef } from '../git/refs.ts';
import { changedFiles } from '../git/trees.ts';
import { need } from './access.ts';
import { checkText, createItem, needVoice } from './discussion.ts';
import { refuse } from './errors.ts';
import { addToTimeline, emitForPull } from './events.ts';
import { rulesFor } from './rules.ts';

/** `baseOid` lags as GitHub's does: it moves with the head or a retarget, not with the base branch. */
export const baseTip = (hub, pull) => (pull.state === 'OPEN' ? hub.branches.get(pull.base) : pull.baseOid);
const mergeBaseOf = (hub, pull) => mergeBases(hub.git, baseTip(hub, pull), pull.headOid)[0];
export const commitsOf = (hub, pull) => commitsBetween(hub.git, baseTip(hub, pull), pull.headOid);
export const changesOf = (hub, pull) => changedFiles(hub.git, mergeBaseOf(hub, pull), pull.headOid);

function checkBranches(hub, { head, headOid, base, fork }, itself?) {
  if (!hub.branches.has(base)) refuse(422, `Proposed base branch '${base}' was not found`);
  if (!headOid) refuse(422, "Head sha can't be blank, Head ref must be a branch");
  if (contains(hub.git, hub.branches.get(base), headOid)) refuse(422, `No commits between ${base} and ${head}`);
  const isTwin = (pull) => pull !== itself && pull.head === head && pull.base === base && !pull.fork && !fork;
  if (hub.openPulls().some(isTwin)) refuse(422, `A pull request already exists for ${hub.name.split('/')[0]}:${head}.`);
}

function pointAt(hub, pull, headOid) {
  const ref = `refs/pull/${pull.number}/head`;
  swapRef(hub.git, ref, readRef(hub.git, ref), headOid);
  Object.assign(pull, { headOid, baseOid: hub.branches.get(pull.base) });
}

/** A fork's pull request gives `headOid`, since its branch is not in this repository. */
export function openPull(hub, viewer, { head, base, title, body, draft = false, fork = false, headOid }) {
  const branches = { head, headOid: headOid ?? hub.branches.get(head), base, fork };
  needVoice(hub, viewer, branches, fork ? viewer.login : 'a writer');
  checkBranches(hub, branches);
  const unmerged = { mergedBy: null, mergedAt: null, mergeCommit: null };
  const fields = { ...branches, title, body, draft, ...unmerged, reviews: [], threads: [], stack: null };
  const pull = createItem(hub, viewer, 'PullRequest', fields);
  pointAt(hub, pull, pull.headOid);
  emitForPull(hub, viewer, pull, 'opened');
  return pull;
}

function dismissStaleApprovals(hub, pull) {
  if (!rulesFor(hub, pull).some((rule) => rule.dismissStale)) return;
  for (const review of pull.reviews) if (review.state === 'APPROVED') review.state = 'DISMISSED';
}

export function leaveQueue(hub, pull) {
  hub.queue = hub.queue.filter((entry) => entry.pullRequest !== pull);
}

export function moveHead(hub, viewer, pull, after: string) {
  const before = pull.headOid;
  if (!contains(hub.git, after, before)) {
    addToTimeline(hub, viewer, pull, 'HeadRefForcePushedEvent', { beforeCommit: before, afterCommit: after });
  }
  pointAt(hub, pull, after);
  dismissStaleApprovals(hub, pull);
  leaveQueue(hub, pull);
  emitForPull(hub, viewer, pull, 'synchronize', { before, after });
}

/** Only the change of base: the caller has checked it, and announces it. */
export function retarget(hub, viewer, pull, base: string, type = 'BaseRefChangedEvent') {
  const from = pull.base;
  Object.assign(pull, { base, baseOid: hub.branches.get(base) });
  addToTimeline(hub, viewer, pull, type, { previousRefName: from, currentRefName: base, oldBase: from, newBase: base });
  dismissStaleApprovals(hub, pull);
  return { base: { ref: { from } } };
}

export function editPull(hub, viewer, pull, { title, body, base }) {
  needVoice(hub, viewer, pull, pull.author);
  checkText({ title, body });
  const changes = {};
  if (base && base !== pull.base) {
    if (pull.state !== 'OPEN') refuse(422, 'Cannot change the base branch of a closed pull request.');
    if (pull.stack) refuse(422, 'Cannot change the base branch because the pull request is part of a stack.');
    checkBranches(hub, { ...pull, base }, pull);
    Object.assign(changes, retarget(hub, viewer, pull, base));
  }
  for (const [key, text] of Object.entries({ title, body })) {
    if (typeof text !== 'string' || text === pull[key]) continue;
    changes[key] = { from: pull[key] };
    pull[key] = text;
  }
  if (changes.body) Object.assign(pull, { editor: viewer.login, lastEditedAt: hub.time() });
  if (Object.keys(changes).length > 0) emitForPull(hub, viewer, pull, 'edited', { changes });
  return pull;
}

export function setDraft(hub, viewer, pull, draft: boolean) {
  needVoice(hub, viewer, pull, pull.author);
  if (pull.draft === draft) return pull;
  pull.draft = draft;
  addToTimeline(hub, viewer, pull, draft ? 'ConvertToDraftEvent' : 'ReadyForReviewEvent');
  emitForPull(hub, viewer, pull, draft ? 'converted_to_draft' : 'ready_for_review');
  return pull;
}

/** Closes without asking who may: GitHub also does this by itself. */
export function markClosed(hub, viewer, pull, merge = {}) {
  Object.assign(pull, { state: 'CLOSED', closedAt: hub.time(), ...merge });
  leaveQueue(hub, pull);
  addToTimeline(hub, viewer, pull, 'ClosedEvent');
  emitForPull(hub, viewer, pull, 'closed');
}

export function markMerged(hub, viewer, pull, mergeCommit: string, baseOid: string) {
  addToTimeline(hub, viewer, pull, 'MergedEvent', { commit: mergeCommit, mergeRefName: pull.base });
  markClosed(hub, viewer, pull, {
    state: 'MERGED',
    mergedBy: viewer.login,
    mergedAt: hub.time(),
    mergeCommit,
    baseOid,
  });
}

export function closePull(hub, viewer, pull) {
  needVoice(hub, viewer, pull, pull.author);
  if (pull.state === 'MERGED') refuse(422, 'Could not close the pull request.');
  if (pull.state === 'OPEN') markClosed(hub, viewer, pull);
  return pull;
}

export function reopenPull(hub, viewer, pull) {
  needVoice(hub, viewer, pull, pull.author);
  if (pull.state === 'OPEN') return pull;
  const headOid = pull.fork ? pull.headOid : hub.branches.get(pull.head);
  const intact = hub.branches.has(pull.base) && headOid && contains(hub.git, headOid, pull.headOid);
  if (pull.state === 'MERGED' || !intact) refuse(422, 'Could not open the pull request.');
  checkBranches(hub, { ...pull, headOid }, pull);
  Object.assign(pull, { state: 'OPEN', closedAt: null });
  pointAt(hub, pull, headOid);
  addToTimeline(hub, viewer, pull, 'ReopenedEvent');
  emitForPull(hub, viewer, pull, 'reopened');
  return pull;
}

/** Makes a native stack of a chain of pull requests, bottom first. */
export function createStack(hub, viewer, pulls) {
  need(hub, viewer, 'pull-requests');
  if (hub.enterprise || hub.nativeStacks === false) refuse(404, 'Not Found');
  const chained = pulls.every(
    (pull, at) => !pull.stack && !pull.fork && (at === 0 || pull.base === pulls[at - 1].head),
  );
  if (!chained || pulls.length < 2 || pulls.length > 100) refuse(422, 'A stack is a chain of 2 to 100 pull requests.');
  const stack = hub.create('PullRequestStack', { number: hub.stacks.length + 1, base: pulls[0].base, pulls });
  hub.stacks.push(stack);
  for (const pull of pulls) pull.stack = stack;
  return stack;
}

export function extendStack(hub, viewer, stack, pulls) {
  need(hub, viewer, 'pull-requests');
  for (const pull of pulls) {
    if (pull.stack || pull.base !== stack.pulls.at(-1).head) refuse(422, 'It is not based on the top of the stack.');
    stack.pulls.push(pull);
    pull.stack = stack;
  }
  return stack;
}
