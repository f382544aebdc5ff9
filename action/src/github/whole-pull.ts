// All that the gates need of one pull request. It is about 1,750 nodes, of the 500,000 that a query may have.
import * as z from 'zod';
import type { CommitResults, PullFile, PullOutline, PullRequest } from '../rails/pull-request.ts';
import { JUDGE_CONTEXT, statusOf } from '../rails/statuses.ts';
import { branchRulesOf, isProtectedByName, RULED_REF, ruledRefSchema } from './branch-rules.ts';
import { checkSuites, rollup } from './check-lists.ts';
import { type GitHub, ifKnown } from './client.ts';
import { comments, DISCUSSION, submitted, threads } from './discussion.ts';
import { type GraphError, unreadFor } from './errors.ts';
import { ACTOR, actor, commitId, listed, maybe, nodesOf } from './fields.ts';
import {
  events,
  HEAD_COMMIT,
  headCommitSchema,
  labels,
  OUTLINE_FRAGMENT,
  outlineOf,
  rawOutlineSchema,
  STATUS,
} from './outline.ts';
import { inCommit, inPull, type ListPath, list, type Page, type PagedList, readRest } from './pages.ts';

const changes: Record<string, PullFile['change']> = {
  ADDED: 'added',
  COPIED: 'added',
  DELETED: 'removed',
  RENAMED: 'renamed',
};
const files = list<PullFile>(
  'files',
  'path changeType',
  z
    .object({ path: z.string(), changeType: z.string() })
    .transform(({ path, changeType }) => ({ path, change: changes[changeType] ?? 'changed' })),
);

export const JUDGED_COMMIT = `oid status { contexts ${STATUS} }`;
export const judgedCommitSchema = headCommitSchema.transform(({ oid, status }) => ({
  sha: oid,
  statuses: status?.contexts ?? [],
  judge: statusOf({ statuses: status?.contexts ?? [] }, JUDGE_CONTEXT),
}));
const commits = list(
  'commits',
  `commit { ${JUDGED_COMMIT} }`,
  z.object({ commit: judgedCommitSchema }).transform(({ commit }) => commit),
);

const reviews = list(
  'latestOpinionatedReviews',
  `state author ${ACTOR}`,
  z.object({ state: z.string(), author: actor }),
  'writersOnly: true',
);

/** All that has been reported on a commit. */
export const RESULTS = `oid ${HEAD_COMMIT} ${checkSuites.select()} statusCheckRollup { ${rollup.select()} }`;

export const WHOLE_PULL_FRAGMENTS = `${OUTLINE_FRAGMENT} fragment Whole on PullRequest {
  ...Outline mergeable mergeStateStatus reviewDecision changedFiles mergeCommit { parents(first: 2) { nodes { oid } } }
  ${ifKnown('isMergeQueueEnabled')} ${ifKnown('mergeQueueEntry', `{ enqueuer ${ACTOR} }`)}
  headRef ${RULED_REF} baseRef ${RULED_REF} baseRef { target { ... on Commit { tree { oid } } } }
  ${files.select()} ${commits.select()} ${DISCUSSION} ${reviews.select()}
  oldest: commits(first: 1) { nodes { commit { parents(first: 1) { nodes { oid } } } } }
  last: commits(last: 1) { totalCount nodes { commit { tree { oid } ${RESULTS} } } }
  ${ifKnown('stack', '{ number entries(first: 100) { nodes { position pullRequest { number state } } } }')}
}`;

const stackEntrySchema = z.object({
  position: z.number(),
  pullRequest: maybe(z.object({ number: z.number(), state: z.string() })),
});

export const checkedCommitSchema = headCommitSchema.extend({
  checkSuites: checkSuites.schema,
  statusCheckRollup: maybe(z.object({ contexts: rollup.schema })),
});

export const rawPullSchema = rawOutlineSchema.extend({
  mergeable: z.string(),
  mergeStateStatus: z
    .enum(['CLEAN', 'HAS_HOOKS', 'UNSTABLE', 'BLOCKED', 'BEHIND', 'DIRTY', 'UNKNOWN'])
    .catch('BLOCKED'),
  reviewDecision: maybe(z.string()),
  changedFiles: z.number(),
  isMergeQueueEnabled: z.boolean().default(false),
  mergeQueueEntry: maybe(z.object({ enqueuer: actor })),
  headRef: maybe(ruledRefSchema),
  baseRef: maybe(ruledRefSchema),
  files: files.schema,
  commits: commits.schema,
  comments: comments.schema,
  reviews: submitted.schema,
  reviewThreads: threads.schema,
  latestOpinionatedReviews: reviews.schema,
  oldest: nodesOf(z.object({ commit: z.object({ parents: nodesOf(commitId) }) })),
  last: z.object({ totalCount: z.number(), nodes: listed(z.object({ commit: checkedCommitSchema })) }),
  stack: maybe(z.object({ number: z.number(), entries: nodesOf(stackEntrySchema) })),
});
export type RawPull = z.infer<typeof rawPullSchema>;

/** Reads the later pages of lists, and notes in `unread` each one that GitHub does not give in full. */
function pager(client: GitHub, unread: Set<string>) {
  return async <T>(name: string, place: ListPath, items: PagedList<T>, first: Page<T> | undefined): Promise<T[]> => {
    if (!first) return [];
    const { nodes, pageInfo, hasGaps } = await readRest(client, place, items, first);
    if (pageInfo.hasNextPage || hasGaps) unread.add(name);
    return nodes;
  };
}

export async function completeResults(
  client: GitHub,
  commit: z.infer<typeof checkedCommitSchema>,
  unread: Set<string>,
): Promise<CommitResults> {
  const [whole, place] = [pager(client, unread), inCommit(commit.oid)];
  const reports = await whole('checks', [...place, 'statusCheckRollup'], rollup, commit.statusCheckRollup?.contexts);
  return resultsOf(commit, await whole('checks', place, checkSuites, commit.checkSuites), reports);
}

/** From the first page of each list, unless it is given whole. */
export function resultsOf(
  commit: z.infer<typeof checkedCommitSchema>,
  suites = commit.checkSuites.nodes,
  reports = commit.statusCheckRollup?.contexts.nodes ?? [],
): CommitResults {
  const statuses = commit.status?.contexts ?? [];
  const rolledUp = reports.filter((report) => 'context' in report);
  return {
    sha: commit.oid,
    checkSuites: suites,
    checkRuns: reports.filter((report) => 'suiteId' in report),
    statuses: [...statuses, ...rolledUp.filter(({ context }) => !statusOf({ statuses }, context.toLowerCase()))],
  };
}

/**
 * Reads the later pages of each list. An `earlier` read of the same diff lends its files, which keeps the read
 * before a merge short. `refusals` are the fields of it that the token may not read.
 */
export async function completePull(
  client: GitHub,
  raw: RawPull,
  refusals: GraphError[],
  earlier?: PullOutline | PullRequest,
): Promise<PullRequest> {
  const unread = new Set(refusals.flatMap((refusal) => unreadFor(refusal) ?? []));
  const refused = unread.size > 0;
  const whole = pager(client, unread);
  const here = inPull(raw.number);
  const head = raw.last.nodes.find(({ commit }) => commit.oid === raw.headRefOid)?.commit;
  const outline = outlineOf(raw, head, earlier);
  const isSameDiff =
    earlier?.head.sha === outline.head.sha &&
    earlier.base.tip === outline.base.tip &&
    'files' in earlier &&
    earlier.files.length === raw.changedFiles;
  const changed = isSameDiff ? earlier.files : await whole('files', here, files, raw.files);
  const standing = await whole('reviews', here, reviews, raw.latestOpinionatedReviews);
  const results = head && (await completeResults(client, head, unread));
  const heardOf = [...outline.statuses, ...(results?.checkSuites ?? [])].flatMap(({ createdAt }) => createdAt ?? []);
  const history = await whole('commits', here, commits, raw.commits);
  // GitHub ends this list at 250 commits as if there were no more.
  if (history.length < raw.last.totalCount) unread.add('commits');
  if (!head) unread.add('checks');
  if (changed.length < raw.changedFiles) unread.add('files');
  if (raw.baseRef?.rules.pageInfo.hasNextPage) unread.add('rules');
  const members = raw.stack?.entries ?? [];
  const place = members.find(({ pullRequest }) => pullRequest?.number === raw.number)?.position;
  const below = members.filter(({ position }) => position < (place ?? 0));
  if (raw.stack && (place === undefined || below.some(({ pullRequest }) => !pullRequest))) unread.add('stack');

  return {
    ...outline,
    labels: await whole('labels', here, labels, raw.labels),
    events: (await whole('events', here, events, raw.timelineItems)).filter((event) => event !== undefined),
    commits: history,
    startsFrom: raw.oldest[0]?.commit.parents[0],
    comments: await whole('comments', here, comments, raw.comments),
    submitted: await whole('reviews', here, submitted, raw.reviews),
    threads: await whole('threads', here, threads, raw.reviewThreads),
    firstCommits: history.map(({ sha }) => sha),
    checkSuites: results?.checkSuites ?? [],
    checkRuns: results?.checkRuns ?? [],
    statuses: results?.statuses ?? outline.statuses,
    pushedAt: heardOf.length > 0 ? Math.min(...heardOf) : undefined,
    headTree: head?.tree,
    baseTree: raw.baseRef?.target?.tree,
    files: changed,
    fileCount: raw.changedFiles,
    mergeable: raw.mergeable === 'MERGEABLE' ? 'yes' : raw.mergeable === 'CONFLICTING' ? 'conflicting' : 'unknown',
    mergeState: raw.mergeStateStatus,
    reviews: standing
      .filter(({ state }) => state === 'APPROVED' || state === 'CHANGES_REQUESTED')
      .map(({ state, author }) => ({ author, state: state === 'APPROVED' ? 'approved' : 'changes-requested' })),
    reviewRequired: raw.reviewDecision !== undefined && raw.reviewDecision !== 'APPROVED',
    baseRules: branchRulesOf(raw.baseRef, raw.isMergeQueueEnabled),
    headProtected: isProtectedByName(raw.headRef),
    queued: raw.mergeQueueEntry && { by: raw.mergeQueueEntry.enqueuer },
    nativeStack: raw.stack && {
      number: raw.stack.number,
      isTop: below.length === members.length - 1,
      openBelow: below.flatMap(({ pullRequest }) => (pullRequest?.state === 'OPEN' ? [pullRequest.number] : [])),
    },
    unread: [...unread],
    refused,
  };
}
