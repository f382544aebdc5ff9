// All that the gates need of one pull request. It is about 1,200 nodes, of the 500,000 that a query may have.
import * as z from 'zod';
import type { ChangedFile, Comment, PullRequest } from '../rails/pull-request.ts';
import { JUDGE_CONTEXT, statusOf } from '../rails/statuses.ts';
import { branchRulesOf, isProtected, RULED_REF, ruledRefSchema } from './branch-rules.ts';
import { checkSuites, rollup } from './check-lists.ts';
import type { GitHub } from './client.ts';
import type { GraphError } from './errors.ts';
import { ACTOR, actor, commitId, listed, maybe, nodesOf, time } from './fields.ts';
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
import { inCommit, inPull, type List, list, type Page, type Place, readRest } from './pages.ts';

const changes: Record<string, ChangedFile['change']> = {
  ADDED: 'added',
  COPIED: 'added',
  DELETED: 'removed',
  RENAMED: 'renamed',
};
const files = list<ChangedFile>(
  'files',
  'path changeType',
  z
    .object({ path: z.string(), changeType: z.string() })
    .transform(({ path, changeType }) => ({ path, change: changes[changeType] ?? 'changed' })),
);

export const JUDGED_COMMIT = `oid status { contexts ${STATUS} }`;
export const judgedCommitSchema = headCommitSchema.transform(({ oid, status }) => ({
  sha: oid,
  judge: statusOf({ statuses: status?.contexts ?? [] }, JUDGE_CONTEXT),
}));
const commits = list(
  'commits',
  `commit { ${JUDGED_COMMIT} }`,
  z.object({ commit: judgedCommitSchema }).transform(({ commit }) => commit),
);

export const COMMENT = `id body viewerDidAuthor author ${ACTOR}`;
export const commentSchema = z
  .object({ id: z.string(), body: z.string(), viewerDidAuthor: z.boolean(), author: actor })
  .transform(({ viewerDidAuthor, ...comment }): Comment => ({ ...comment, own: viewerDidAuthor }));
const comments = list('comments', COMMENT, commentSchema);

const reviews = list(
  'latestOpinionatedReviews',
  `state submittedAt author ${ACTOR} commit { oid }`,
  z.object({ state: z.string(), submittedAt: maybe(time), author: actor, commit: maybe(commitId) }),
  'writersOnly: true',
);

export function wholePullFragments(client: GitHub): string {
  const nativeStack = 'stack { entries(first: 100) { nodes { position pullRequest { number state } } } }';
  return `${OUTLINE_FRAGMENT} fragment Whole on PullRequest {
    ...Outline mergeable mergeStateStatus reviewDecision changedFiles mergeCommit { parents(first: 2) { nodes { oid } } }
    isMergeQueueEnabled mergeQueueEntry { enqueuer ${ACTOR} }
    headRef ${RULED_REF} baseRef ${RULED_REF}
    ${files.select()} ${commits.select()} ${comments.select()} ${reviews.select()}
    last: commits(last: 1) { totalCount nodes { commit {
      oid ${HEAD_COMMIT} ${checkSuites.select()} statusCheckRollup { ${rollup.select()} }
    } } }
    ${client.enterprise ? '' : nativeStack}
  }`;
}

/** A private repository on the free plan has no rules to show. Any that are hidden, GitHub still enforces. */
export function isRulesetRefusal({ type, path }: GraphError): boolean {
  return type === 'FORBIDDEN' && ['rules', 'refUpdateRule'].includes(String(path?.at(-1)));
}

const stackEntrySchema = z.object({
  position: z.number(),
  pullRequest: maybe(z.object({ number: z.number(), state: z.string() })),
});

const checkedCommitSchema = headCommitSchema.extend({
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
  isMergeQueueEnabled: z.boolean(),
  mergeQueueEntry: maybe(z.object({ enqueuer: actor })),
  headRef: maybe(ruledRefSchema),
  baseRef: maybe(ruledRefSchema),
  files: files.schema,
  commits: commits.schema,
  comments: comments.schema,
  latestOpinionatedReviews: reviews.schema,
  last: z.object({ totalCount: z.number(), nodes: listed(z.object({ commit: checkedCommitSchema })) }),
  stack: maybe(z.object({ entries: nodesOf(stackEntrySchema) })),
});
export type RawPull = z.infer<typeof rawPullSchema>;

/**
 * Reads the later pages of each list. An `earlier` read of the same diff lends its files, which keeps the read
 * before a merge short.
 */
export async function completePull(client: GitHub, raw: RawPull, earlier?: PullRequest): Promise<PullRequest> {
  const unread = new Set<string>();
  async function whole<T>(name: string, place: Place, items: List<T>, first: Page<T> | undefined): Promise<T[]> {
    if (!first) return [];
    const { nodes, pageInfo, hasGaps } = await readRest(client, place, items, first);
    if (pageInfo.hasNextPage || hasGaps) unread.add(name);
    return nodes;
  }

  const here = inPull(raw.number);
  const atHead = inCommit(raw.headRefOid);
  const head = raw.last.nodes.find(({ commit }) => commit.oid === raw.headRefOid)?.commit;
  const outline = outlineOf(raw, head);
  const isSameDiff =
    earlier?.head.sha === outline.head.sha &&
    earlier.base.tip === outline.base.tip &&
    earlier.files.length === raw.changedFiles;
  const changed = isSameDiff ? earlier.files : await whole('files', here, files, raw.files);
  const standing = await whole('reviews', here, reviews, raw.latestOpinionatedReviews);
  const reports = await whole('checks', [...atHead, 'statusCheckRollup'], rollup, head?.statusCheckRollup?.contexts);
  const rolledUp = reports.filter((report) => 'context' in report);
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
    comments: await whole('comments', here, comments, raw.comments),
    checkSuites: await whole('checks', atHead, checkSuites, head?.checkSuites),
    checkRuns: reports.filter((report) => 'suiteId' in report),
    statuses: [...outline.statuses, ...rolledUp.filter(({ context }) => !statusOf(outline, context.toLowerCase()))],
    files: changed,
    fileCount: raw.changedFiles,
    mergeable: raw.mergeable === 'MERGEABLE' ? 'yes' : raw.mergeable === 'CONFLICTING' ? 'conflicting' : 'unknown',
    mergeState: raw.mergeStateStatus,
    reviews: standing
      .filter(({ state }) => state === 'APPROVED' || state === 'CHANGES_REQUESTED')
      .map(({ state, author, commit, submittedAt = 0 }) => ({
        author,
        state: state === 'APPROVED' ? 'approved' : 'changes-requested',
        sha: commit,
        at: submittedAt,
      })),
    reviewRequired: raw.reviewDecision !== undefined && raw.reviewDecision !== 'APPROVED',
    baseRules: branchRulesOf(raw.baseRef, raw.isMergeQueueEnabled),
    headProtected: isProtected(raw.headRef),
    queued: raw.mergeQueueEntry && { by: raw.mergeQueueEntry.enqueuer },
    nativeStack: raw.stack && {
      openBelow: below.flatMap(({ pullRequest }) => (pullRequest?.state === 'OPEN' ? [pullRequest.number] : [])),
    },
    unread: [...unread],
  };
}
