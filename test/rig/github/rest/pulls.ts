import { countLines } from '../git/trees.ts';
import { need } from '../model/access.ts';
import { addComment, deleteComment, editComment, requestReviews, setLabel } from '../model/discussion.ts';
import { refuse } from '../model/errors.ts';
import { conflicts, isComputed, mergeState } from '../model/mergeability.ts';
import { mergePull, requestMerge } from '../model/merging.ts';
import { commentPayload, issuePayload, pullPayload } from '../model/payloads.ts';
import { changesOf, closePull, createStack, editPull, extendStack, openPull, reopenPull } from '../model/pulls.ts';

export function filePayload(hub, change) {
  const { path, status, from, after, before } = change;
  const renamed = status === 'renamed' && { previous_filename: from };
  return { filename: path, status, sha: after ?? before, ...renamed, ...countLines(hub.git, change) };
}

function readable({ hub, viewer, number }) {
  need(hub, viewer, 'pull-requests', 'read');
  return hub.pull(number);
}

const howToMerge = (body) => ({
  method: body.merge_method,
  sha: body.sha,
  headline: body.commit_title,
  body: body.commit_message,
});
const commentById = (hub, id) => hub.node(`IssueComment_${id}`);

export const pullRoutes = {
  'GET ~/pulls'({ hub, viewer, query: { state = 'open', head, base } }) {
    need(hub, viewer, 'pull-requests', 'read');
    const wanted = (pull) =>
      ['all', pull.state].includes(state) &&
      pull.base.ref === (base ?? pull.base.ref) &&
      (!head || head === `${pull.head.repo.owner.login}:${pull.head.ref}`);
    return [
      200,
      hub
        .pulls()
        .map((pull) => pullPayload(hub, pull))
        .filter(wanted)
        .reverse(),
    ];
  },
  'POST ~/pulls'({ hub, viewer, body: { head, base, title, body, draft } }) {
    return [201, pullPayload(hub, openPull(hub, viewer, { head: head.replace(/^.*:/, ''), base, title, body, draft }))];
  },
  'POST ~/pulls/:number/requested_reviewers'({ hub, viewer, number, body }) {
    requestReviews(hub, viewer, hub.pull(number), body.reviewers);
    return [201, pullPayload(hub, hub.pull(number))];
  },
  'GET ~/pulls/:number'(asked) {
    const { hub, request } = asked;
    const pull = readable(asked);
    const known = isComputed(hub, pull, request);
    const mergeable_state = known ? mergeState(hub, pull).toLowerCase() : 'unknown';
    return [200, { ...pullPayload(hub, pull), mergeable: known ? !conflicts(hub, pull) : null, mergeable_state }];
  },
  'PATCH ~/pulls/:number'({ hub, viewer, number, body }) {
    const pull = editPull(hub, viewer, hub.pull(number), body);
    if (body.state) (body.state === 'open' ? reopenPull : closePull)(hub, viewer, pull);
    return [200, pullPayload(hub, pull)];
  },
  'GET ~/pulls/:number/files'(asked) {
    const changes = changesOf(asked.hub, readable(asked)).slice(0, 3000);
    return [200, changes.map((change) => filePayload(asked.hub, change))];
  },
  'PUT ~/pulls/:number/merge'({ hub, viewer, number, body }) {
    const { mergeCommit } = mergePull(hub, viewer, hub.pull(number), howToMerge(body));
    return [200, { merged: true, sha: mergeCommit, message: 'Pull Request successfully merged' }];
  },
  'PUT ~/pulls/:number/merge-async': ({ hub, viewer, number, body }) =>
    requestMerge(hub, viewer, hub.pull(number), howToMerge(body)),
  'GET ~/pulls/:number/merge-async/:uuid': ({ hub, uuid }) => [
    200,
    hub.asyncMerges.get(uuid)?.answer ?? refuse(404, 'Not Found'),
  ],
  'POST ~/stacks': ({ hub, viewer, body }) => [
    201,
    { number: createStack(hub, viewer, body.pull_requests.map(hub.pull)).number },
  ],
  'POST ~/stacks/:number/add'({ hub, viewer, number, body }) {
    const stack = hub.stacks[number - 1] ?? refuse(404, 'Not Found');
    return [200, { number: extendStack(hub, viewer, stack, body.pull_requests.map(hub.pull)).number }];
  },

  'GET ~/issues/:number': ({ hub, number }) => [200, issuePayload(hub, hub.item(number))],
  'GET ~/issues/:number/comments': ({ hub, number }) => [
    200,
    hub.item(number).comments.map((each) => commentPayload(hub, each)),
  ],
  'POST ~/issues/:number/comments': ({ hub, viewer, number, body }) => [
    201,
    commentPayload(hub, addComment(hub, viewer, hub.item(number), body.body)),
  ],
  'PATCH ~/issues/comments/:id': ({ hub, viewer, id, body }) => [
    200,
    commentPayload(hub, editComment(hub, viewer, commentById(hub, id), body.body)),
  ],
  'DELETE ~/issues/comments/:id'({ hub, viewer, id }) {
    deleteComment(hub, viewer, commentById(hub, id));
    return [204];
  },
  'POST ~/issues/:number/labels'({ hub, viewer, number, body }) {
    for (const name of body.labels) setLabel(hub, viewer, hub.item(number), name, true);
    return [200, issuePayload(hub, hub.item(number)).labels];
  },
};
