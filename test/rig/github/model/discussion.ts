// What people write on issues and pull requests: the text, comments, labels and reviews.
import { actionsLogin, isWriter, may, need } from './access.ts';
import { newestBy } from './checks.ts';
import { refuse } from './errors.ts';
import { addToTimeline, emit, emitForPull } from './events.ts';
import { commentPayload, issuePayload } from './payloads.ts';

const tooLong = 'Body is too long (maximum is 65536 characters)';
const scopeOf = (item) => (item.head ? 'pull-requests' : 'issues');

export function checkText({ title, body }) {
  if (title?.trim() === '') refuse(422, "Title can't be blank");
  if ([...(title ?? '')].length > 256) refuse(422, 'Title is too long (maximum is 256 characters)');
  if (body?.length > 65_536 && [...body].length > 65_536) refuse(422, tooLong);
}

/** Any person may speak, and change what they wrote. A token needs the scope. */
export function needVoice(hub, viewer, item, author = viewer.login) {
  if (viewer.permissions || author !== viewer.login) need(hub, viewer, scopeOf(item));
}

export function createItem(hub, viewer, type: string, { title, body, ...fields }) {
  checkText({ title, body });
  const lists = { labels: [], comments: [], timeline: [] };
  const number = hub.items.length + 1;
  const own = { number, title, body: body ?? '', author: viewer.login, editor: null, lastEditedAt: null };
  const item = hub.create(type, { ...own, state: 'OPEN', closedAt: null, ...lists, ...fields });
  hub.items.push(item);
  return item;
}

export function openIssue(hub, viewer, { title, body }) {
  needVoice(hub, viewer, {});
  const issue = createItem(hub, viewer, 'Issue', { title, body });
  emit(hub, viewer, 'issues', { action: 'opened', issue: issuePayload(hub, issue) });
  return issue;
}

function checkComment(body) {
  if (!body?.trim()) refuse(422, "Body can't be blank");
  if (Buffer.byteLength(body) > 262_144) refuse(422, tooLong);
}

function announceComment(hub, viewer, comment, action) {
  const payload = { action, issue: issuePayload(hub, comment.item), comment: commentPayload(hub, comment) };
  comment.item.updatedAt = hub.time();
  emit(hub, viewer, 'issue_comment', payload);
}

export function addComment(hub, viewer, item, body: string) {
  needVoice(hub, viewer, item);
  checkComment(body);
  const comment = hub.create('IssueComment', { author: viewer.login, body, editor: null, lastEditedAt: null });
  // Hidden, so that a failed assertion on a comment does not print the whole pull request.
  Object.defineProperty(comment, 'item', { value: item });
  item.comments.push(comment);
  item.timeline.push(comment);
  announceComment(hub, viewer, comment, 'created');
  return comment;
}

export function editComment(hub, viewer, comment, body: string) {
  needVoice(hub, viewer, comment.item, comment.author);
  checkComment(body);
  Object.assign(comment, { body, editor: viewer.login, lastEditedAt: hub.time(), updatedAt: hub.time() });
  announceComment(hub, viewer, comment, 'edited');
  return comment;
}

export function deleteComment(hub, viewer, comment) {
  needVoice(hub, viewer, comment.item, comment.author);
  for (const list of [comment.item.comments, comment.item.timeline]) list.splice(list.indexOf(comment), 1);
  hub.nodes.delete(comment.id);
  announceComment(hub, viewer, comment, 'deleted');
}

export function defineLabel(hub, name: string, { color = 'ededed', description = null } = {}) {
  if (!hub.labels.has(name)) hub.labels.set(name, hub.create('Label', { name, color, description }));
  return hub.labels.get(name);
}

/** Someone with the triage role can label, though they cannot push. */
export function setLabel(hub, viewer, item, name: string, wanted: boolean) {
  if (hub.collaborators[viewer.login] !== 'TRIAGE') need(hub, viewer, scopeOf(item));
  if (item.labels.includes(name) === wanted) return;
  item.labels = wanted ? [...item.labels, name] : item.labels.filter((other) => other !== name);
  const label = defineLabel(hub, name);
  addToTimeline(hub, viewer, item, wanted ? 'LabeledEvent' : 'UnlabeledEvent', { label });
  if (item.head) emitForPull(hub, viewer, item, wanted ? 'labeled' : 'unlabeled', { label: { name } });
}

export function addReview(hub, viewer, pull, state: string, { body = '', comments = [], commit = pull.headOid } = {}) {
  needVoice(hub, viewer, pull);
  if (state !== 'COMMENTED' && viewer.login === pull.author) {
    refuse(422, `Can not ${state === 'APPROVED' ? 'approve' : 'request changes on'} your own pull request`);
  }
  if (state === 'APPROVED' && viewer.login === actionsLogin) {
    refuse(422, 'GitHub Actions is not permitted to approve pull requests.');
  }
  const shared = { author: viewer.login, commit, pullRequest: pull, editor: null, lastEditedAt: null };
  const review = hub.create('PullRequestReview', { ...shared, state, body, submittedAt: hub.time() });
  review.comments = comments.map(({ path, line = null, startLine = null, side = 'RIGHT', thread, body: text }) => {
    const comment = hub.create('PullRequestReviewComment', {
      ...shared,
      path,
      line,
      body: text,
      pullRequestReview: review,
    });
    const place = { path, line, startLine, diffSide: side, commit, pullRequest: pull };
    if (thread) thread.comments.push(comment);
    else pull.threads.push(hub.create('PullRequestReviewThread', { ...place, isResolved: false, comments: [comment] }));
    return comment;
  });
  pull.reviews.push(review);
  pull.timeline.push(review);
  emitForPull(hub, viewer, pull, 'submitted', { review: { state: state.toLowerCase(), body } }, 'pull_request_review');
  return review;
}

/** GitHub files a reply under a review of its own, which has no body. The thread stays resolved if it was. */
export function replyInThread(hub, viewer, thread, body: string) {
  checkComment(body);
  const comments = [{ path: thread.path, line: thread.line, thread, body }];
  return addReview(hub, viewer, thread.pullRequest, 'COMMENTED', { comments }).comments[0];
}

export function requestReviews(hub, viewer, pull, logins: string[]) {
  need(hub, viewer, 'pull-requests');
  if (logins.includes(pull.author)) refuse(422, 'Review cannot be requested from pull request author.');
  if (logins.some((login) => !(login in hub.collaborators)))
    refuse(422, 'Reviews may only be requested from collaborators.');
  pull.requestedReviewers = [...new Set([...(pull.requestedReviewers ?? []), ...logins])];
}

export function dismissReview(hub, viewer, review) {
  if (!may(hub, viewer, 'pull-requests')) refuse(403, 'Must have push access to dismiss a review');
  review.state = 'DISMISSED';
  emitForPull(hub, viewer, review.pullRequest, 'dismissed', { review: { state: 'dismissed' } }, 'pull_request_review');
}

/** Each reviewer's last word, comments aside. */
export function standingReviews(hub, pull, writersOnly = true) {
  const opinions = pull.reviews.filter(
    ({ state, author }) => state !== 'COMMENTED' && (!writersOnly || isWriter(hub, author)),
  );
  return newestBy(opinions, (review) => review.author).filter((review) => review.state !== 'DISMISSED');
}
