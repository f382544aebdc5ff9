import { countLines } from '../git/trees.ts';
import { isWriter, may, roleOf } from '../model/access.ts';
import { newestBy } from '../model/checks.ts';
import { standingReviews } from '../model/discussion.ts';
import { NotModelled } from '../model/errors.ts';
import { conflicts, isComputed, mergeState, reviewDecision } from '../model/mergeability.ts';
import { forkOwner, itemUrl } from '../model/payloads.ts';
import { changesOf, commitsOf } from '../model/pulls.ts';
import { hasQueue } from '../model/rules.ts';
import { rollupOf } from './checks.ts';
import { refOf } from './git.ts';

function ordered(list, orderBy) {
  if (!orderBy) return list;
  const key = { CREATED_AT: 'createdAt', UPDATED_AT: 'updatedAt' }[orderBy.field];
  if (!key) throw new NotModelled(`ordering by ${orderBy.field}`);
  const rising = list.toSorted((one, other) => one[key].localeCompare(other[key]));
  return orderBy.direction === 'DESC' ? rising.reverse() : rising;
}

export function filterItems(items, { states, labels, headRefName, baseRefName, orderBy, filterBy }) {
  if (filterBy) throw new NotModelled('filterBy on issues');
  const wanted = (item) =>
    (states?.includes(item.state) ?? true) &&
    (labels?.some((name) => item.labels.includes(name)) ?? true) &&
    item.head === (headRefName ?? item.head) &&
    item.base === (baseRefName ?? item.base);
  return ordered(items.filter(wanted), orderBy);
}

const written = {
  // A collaborator who can only read is a COLLABORATOR too, so this does not prove write access.
  authorAssociation({ author }, _, { hub }) {
    if (roleOf(hub, author) === 'ADMIN') return 'MEMBER';
    return author in hub.collaborators ? 'COLLABORATOR' : 'NONE';
  },
  viewerDidAuthor: ({ author }, _, { viewer }) => author === viewer.login,
  viewerCanUpdate: ({ author }, _, { hub, viewer }) =>
    may(hub, viewer, 'pull-requests') || (!viewer.permissions && author === viewer.login),
  fullDatabaseId: ({ databaseId }) => String(databaseId),
  bodyText: ({ body }) => body,
  publishedAt: ({ createdAt }) => createdAt,
  includesCreatedEdit: ({ lastEditedAt }) => lastEditedAt !== null,
  repository: (_record, _, { hub }) => hub.repository,
  reactionGroups: () => [],
};

const remark = {
  ...written,
  isMinimized: ({ isHidden }) => isHidden === true,
  minimizedReason: () => null,
  url: (record, _, { hub }) => `${itemUrl(hub, record.item ?? record.pullRequest)}#issuecomment-${record.databaseId}`,
};

const timelineType = ({ __typename }) => __typename.replace(/(?<=.)[A-Z]/g, '_$&').toUpperCase();

const item = {
  ...written,
  url: (record, _, { hub }) => itemUrl(hub, record),
  closed: ({ state }) => state !== 'OPEN',
  locked: () => false,
  assignees: () => [],
  milestone: () => null,
  comments: ({ comments }, { orderBy }) => ordered(comments, orderBy),
  timelineItems({ timeline }, { itemTypes, since }) {
    const items = timeline.filter(
      (each) => (itemTypes?.includes(timelineType(each)) ?? true) && each.createdAt >= (since ?? ''),
    );
    // `totalCount` ignores the filter on GitHub too.
    return { items, totalCount: timeline.length, filteredCount: items.length };
  },
};

const lineTotal =
  (key) =>
  (pull, _, { hub }) =>
    changesOf(hub, pull).reduce((sum, change) => sum + countLines(hub.git, change)[key], 0);
const queueEntry = (pull, _, { hub }) => hub.queue.find(({ pullRequest }) => pullRequest === pull) ?? null;
const stackEntry = (pull) => ({
  id: `PullRequestStackEntry_${pull.number}`,
  position: pull.stack.pulls.indexOf(pull) + 1,
  pullRequest: pull,
  stack: pull.stack,
});

/** Closing keywords link an issue only while the pull request targets the default branch. */
function closedBy({ body, base }, _, { hub }) {
  const numbers = [...body.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi)].map((match) =>
    Number(match[1]),
  );
  return base === hub.defaultBranch ? hub.items.filter((issue) => !issue.head && numbers.includes(issue.number)) : [];
}

const changeTypes = { added: 'ADDED', removed: 'DELETED', modified: 'MODIFIED', renamed: 'RENAMED' };

export const pullResolvers = {
  Issue: { ...item, stateReason: ({ state }) => (state === 'OPEN' ? null : 'COMPLETED') },
  PullRequest: {
    ...item,
    isDraft: ({ draft }) => draft,
    merged: ({ state }) => state === 'MERGED',
    isCrossRepository: ({ fork }) => fork,
    maintainerCanModify: () => false,
    baseRefName: ({ base }) => base,
    baseRefOid: ({ baseOid }) => baseOid,
    baseRef: ({ base }, _, { hub }) => refOf(hub, base),
    baseRepository: written.repository,
    headRefName: ({ head }) => head,
    headRefOid: ({ headOid }) => headOid,
    headRef: ({ head, fork }, _, { hub }) => (fork ? null : refOf(hub, head)),
    headRepository: (pull, _, { hub }) =>
      pull.fork ? { id: `Repository_${forkOwner(pull)}`, forkOwner: forkOwner(pull) } : hub.repository,
    headRepositoryOwner: (pull, _, { hub }) => (pull.fork ? forkOwner(pull) : hub.name.split('/')[0]),

    commits(pull, _, { hub }) {
      const all = commitsOf(hub, pull);
      return {
        items: all.slice(-250).map((commit) => ({ id: `PullRequestCommit_${commit}`, commit })),
        totalCount: all.length,
      };
    },
    files: (pull, _, { hub }) => changesOf(hub, pull).slice(0, 3000),
    changedFiles: (pull, _, { hub }) => changesOf(hub, pull).length,
    additions: lineTotal('additions'),
    deletions: lineTotal('deletions'),

    mergeable(pull, _, { hub, request }) {
      if (!isComputed(hub, pull, request)) return 'UNKNOWN';
      return conflicts(hub, pull) ? 'CONFLICTING' : 'MERGEABLE';
    },
    mergeStateStatus: (pull, _, { hub, request }) =>
      isComputed(hub, pull, request) ? mergeState(hub, pull) : 'UNKNOWN',
    statusCheckRollup: ({ headOid }, _, context) => rollupOf(context, headOid),
    closingIssuesReferences: closedBy,
    autoMergeRequest: () => null,
    isMergeQueueEnabled: (pull, _, { hub }) => hasQueue(hub, pull),
    isInMergeQueue: (...asked) => queueEntry(...asked) !== null,
    mergeQueueEntry: queueEntry,
    mergeQueue: (pull, _, { hub }) => (hasQueue(hub, pull) ? { branch: pull.base } : null),
    stackEntry: (pull) => pull.stack && stackEntry(pull),

    reviews: ({ reviews }, { states, author }) =>
      reviews.filter(
        (review) => (states?.includes(review.state) ?? true) && review.author === (author ?? review.author),
      ),
    latestReviews: ({ reviews }) => newestBy(reviews, (review) => review.author),
    latestOpinionatedReviews: (pull, { writersOnly }, { hub }) => standingReviews(hub, pull, writersOnly),
    reviewDecision: (pull, _, { hub }) => reviewDecision(hub, pull),
    reviewRequests: () => [],
    reviewThreads: ({ threads }) => threads,
  },
  PullRequestChangedFile: {
    changeType: ({ status }) => changeTypes[status],
    additions: (change, _, { hub }) => countLines(hub.git, change).additions,
    deletions: (change, _, { hub }) => countLines(hub.git, change).deletions,
  },
  PullRequestStack: {
    baseRefName: ({ base }) => base,
    size: ({ pulls }) => pulls.length,
    entries: ({ pulls }) => pulls.map(stackEntry),
  },
  IssueComment: remark,
  PullRequestReview: { ...remark, authorCanPushToRepository: ({ author }, _, { hub }) => isWriter(hub, author) },
  PullRequestReviewComment: {
    ...remark,
    originalLine: ({ line }) => line,
    originalCommit: ({ commit }) => commit,
    outdated: ({ commit, pullRequest }) => commit !== pullRequest.headOid,
  },
  PullRequestReviewThread: {
    originalLine: ({ line }) => line,
    originalStartLine: ({ startLine }) => startLine,
    isOutdated: ({ commit, pullRequest }) => commit !== pullRequest.headOid,
  },
};
