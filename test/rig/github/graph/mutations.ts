import { createBranch, noCommit, updateBranches } from '../model/branches.ts';
import {
  addComment,
  addReview,
  deleteComment,
  editComment,
  needVoice,
  openIssue,
  replyInThread,
  setLabel,
} from '../model/discussion.ts';
import { refuse } from '../model/errors.ts';
import { addToTimeline } from '../model/events.ts';
import { enqueue, mergePull } from '../model/merging.ts';
import { closePull, editPull, leaveQueue, openPull, reopenPull, setDraft } from '../model/pulls.ts';
import { refOf } from './git.ts';

function branchNamed(name: string) {
  if (!name.startsWith('refs/heads/')) refuse(422, `"${name}" is not a fully qualified branch name.`);
  return name.slice('refs/heads/'.length);
}

const labelling =
  (wanted) =>
  (hub, viewer, { labelableId, labelIds }) => {
    for (const id of labelIds) setLabel(hub, viewer, hub.node(labelableId), hub.node(id).name, wanted);
    return { labelable: hub.node(labelableId) };
  };

/** A mutation that takes `pullRequestId` and returns the pull request. */
const onPull = (change) => (hub, viewer, input) => ({
  pullRequest: change(hub, viewer, hub.node(input.pullRequestId), input),
});

const reviewStates = { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' };

const mutations = {
  createPullRequest(hub, viewer, { repositoryId, headRefName, baseRefName, title, body, draft }) {
    hub.node(repositoryId);
    const head = headRefName.replace(/^.*:/, '');
    return { pullRequest: openPull(hub, viewer, { head, base: baseRefName, title, body, draft }) };
  },
  updatePullRequest: onPull((hub, viewer, pull, { title, body, baseRefName, state }) => {
    editPull(hub, viewer, pull, { title, body, base: baseRefName });
    return state ? (state === 'OPEN' ? reopenPull : closePull)(hub, viewer, pull) : pull;
  }),
  closePullRequest: onPull(closePull),
  reopenPullRequest: onPull(reopenPull),
  markPullRequestReadyForReview: onPull((hub, viewer, pull) => setDraft(hub, viewer, pull, false)),
  convertPullRequestToDraft: onPull((hub, viewer, pull) => setDraft(hub, viewer, pull, true)),
  mergePullRequest: onPull((hub, viewer, pull, { mergeMethod, expectedHeadOid, commitHeadline, commitBody }) =>
    mergePull(hub, viewer, pull, {
      method: mergeMethod?.toLowerCase(),
      sha: expectedHeadOid,
      headline: commitHeadline,
      body: commitBody,
    }),
  ),
  enqueuePullRequest: (hub, viewer, { pullRequestId, expectedHeadOid }) => ({
    mergeQueueEntry: enqueue(hub, viewer, hub.node(pullRequestId), expectedHeadOid),
  }),
  dequeuePullRequest(hub, viewer, { id }) {
    const pull = hub.node(id);
    const mergeQueueEntry = hub.queue.find((entry) => entry.pullRequest === pull) ?? refuse(422, 'It is not queued.');
    leaveQueue(hub, pull);
    addToTimeline(hub, viewer, pull, 'RemovedFromMergeQueueEvent', { reason: 'manual', beforeCommit: pull.headOid });
    return { mergeQueueEntry };
  },

  addComment(hub, viewer, { subjectId, body }) {
    const subject = hub.node(subjectId);
    return { subject, commentEdge: { node: addComment(hub, viewer, subject, body) } };
  },
  updateIssueComment: (hub, viewer, { id, body }) => ({ issueComment: editComment(hub, viewer, hub.node(id), body) }),
  deleteIssueComment: (hub, viewer, { id }) => deleteComment(hub, viewer, hub.node(id)),
  addLabelsToLabelable: labelling(true),
  removeLabelsFromLabelable: labelling(false),
  addPullRequestReview: (hub, viewer, { pullRequestId, event, body, threads }) => ({
    pullRequestReview: addReview(hub, viewer, hub.node(pullRequestId), reviewStates[event], {
      body,
      comments: threads,
    }),
  }),
  addPullRequestReviewThreadReply: (hub, viewer, { pullRequestReviewThreadId, body }) => ({
    comment: replyInThread(hub, viewer, hub.node(pullRequestReviewThreadId), body),
  }),
  resolveReviewThread(hub, viewer, { threadId }) {
    const thread = hub.node(threadId);
    needVoice(hub, viewer, thread.pullRequest, thread.pullRequest.author);
    return { thread: Object.assign(thread, { isResolved: true }) };
  },
  createIssue: (hub, viewer, input) => ({ issue: openIssue(hub, viewer, input) }),

  createRef(hub, viewer, { name, oid }) {
    createBranch(hub, viewer, branchNamed(name), oid);
    return { ref: refOf(hub, branchNamed(name)) };
  },
  deleteRef: (hub, viewer, { refId }) => updateBranches(hub, viewer, [{ branch: refId.slice('Ref_'.length) }]),
  updateRefs(hub, viewer, { repositoryId, refUpdates }) {
    hub.node(repositoryId);
    const updates = refUpdates.map(({ name, beforeOid, afterOid, force }) => ({
      branch: branchNamed(name),
      before: beforeOid,
      after: afterOid === noCommit ? undefined : afterOid,
      force,
    }));
    updateBranches(hub, viewer, updates);
  },
};

export const mutationResolvers = {
  Mutation: Object.fromEntries(
    Object.entries(mutations).map(([name, mutate]) => [
      name,
      (_root, { input }, { hub, viewer }) => ({
        clientMutationId: input.clientMutationId ?? null,
        ...mutate(hub, viewer, input),
      }),
    ]),
  ),
};
