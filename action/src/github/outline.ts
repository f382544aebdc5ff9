// The part of a pull request that is read for every one of them: its fields, and how each is parsed.

import * as z from 'zod';
import { readRecord } from '../map/record.ts';
import type { CommitStatus, PullEvent, PullOutline } from '../rails/pull-request.ts';
import { earlierHeadsIn } from '../rails/restack-message.ts';
import { ACTOR, actor, commitId, maybe, nodesOf, time } from './fields.ts';
import { list } from './pages.ts';

export const STATUS = `{ context state description targetUrl createdAt creator ${ACTOR} }`;
const statusStates: Record<string, CommitStatus['state']> = { SUCCESS: 'success', FAILURE: 'failure', ERROR: 'error' };
export const statusSchema = z
  .object({
    context: z.string(),
    state: z.string(),
    description: maybe(z.string()),
    targetUrl: maybe(z.string()),
    creator: actor,
    createdAt: time,
  })
  .transform(
    ({ context, state, description = '', targetUrl, creator, createdAt }): CommitStatus => ({
      context,
      state: statusStates[state] ?? 'pending',
      description,
      url: targetUrl,
      creator,
      createdAt,
    }),
  );

/** Each type of event in the timeline: its kind, and the fields that tell what happened. */
const EVENTS: Record<string, [PullEvent['kind'], fields?: string]> = {
  LabeledEvent: ['labeled', 'label { name }'],
  BaseRefChangedEvent: ['retargeted', 'previousRefName'],
  AutomaticBaseChangeSucceededEvent: ['retargeted', 'oldBase'],
  BaseRefDeletedEvent: ['base-deleted'],
  ReadyForReviewEvent: ['readied'],
  ReopenedEvent: ['reopened'],
  HeadRefForcePushedEvent: ['force-pushed', 'beforeCommit { oid }'],
  HeadRefRestoredEvent: ['branch-restored'],
  RemovedFromMergeQueueEvent: ['dequeued', 'reason'],
};

const eventSchema = z
  .object({
    __typename: z.string(),
    createdAt: time,
    actor,
    label: maybe(z.object({ name: z.string() })),
    previousRefName: maybe(z.string()),
    oldBase: maybe(z.string()),
    beforeCommit: maybe(commitId),
    reason: maybe(z.string()),
  })
  .transform(({ __typename, createdAt: at, actor, ...event }): PullEvent | undefined => {
    const kind = EVENTS[__typename]?.[0];
    if (kind === 'labeled') return { kind, at, actor, label: event.label?.name.toLowerCase() ?? '' };
    if (kind === 'retargeted') return { kind, at, actor, from: event.previousRefName ?? event.oldBase ?? '' };
    if (kind === 'force-pushed') return { kind, at, actor, before: event.beforeCommit };
    if (kind === 'dequeued') return { kind, at, actor, reason: event.reason ?? 'no reason given' };
    return kind && { kind, at, actor };
  });

const itemTypes = Object.keys(EVENTS).map((name) => name.replace(/\B[A-Z]/g, '_$&').toUpperCase());
export const events = list(
  'timelineItems',
  `__typename ${Object.entries(EVENTS)
    .map(([type, [, fields = '']]) => `... on ${type} { createdAt actor ${ACTOR} ${fields} }`)
    .join(' ')}`,
  z.union([
    eventSchema,
    z.object({ __typename: z.string().refine((type) => !(type in EVENTS)) }).transform(() => undefined),
  ]),
  `itemTypes: [${itemTypes.join(', ')}]`,
);

export const labels = list(
  'labels',
  'name',
  z.object({ name: z.string() }).transform(({ name }) => name),
);

export const HEAD_COMMIT = `message status { contexts ${STATUS} }`;

/** Each list in here costs a run about a point of its hourly 1,000. */
export const OUTLINE_FRAGMENT = `fragment Outline on PullRequest {
  id number url title body state isDraft isCrossRepository createdAt closedAt mergedAt
  author ${ACTOR} mergedBy ${ACTOR} mergeCommit { oid }
  headRefName headRefOid headRef { target { oid ... on Commit { ${HEAD_COMMIT} } } }
  baseRefName baseRefOid baseRef { target { oid } }
  firstCommits: commits(first: 30) { nodes { commit { oid } } }
  ${labels.select()} ${events.select()}
}`;

export const headCommitSchema = z.object({
  oid: z.string(),
  status: maybe(z.object({ contexts: z.array(statusSchema) })),
  message: maybe(z.string()),
  tree: maybe(commitId),
});
export const refShape = { target: maybe(headCommitSchema) };

export const rawOutlineSchema = z.object({
  id: z.string(),
  number: z.number(),
  url: z.string(),
  title: z.string(),
  body: z.string(),
  state: z.enum(['OPEN', 'MERGED', 'CLOSED']),
  isDraft: z.boolean(),
  isCrossRepository: z.boolean(),
  createdAt: time,
  closedAt: maybe(time),
  mergedAt: maybe(time),
  author: actor,
  mergedBy: actor,
  mergeCommit: maybe(z.object({ oid: z.string(), parents: nodesOf(commitId) })),
  headRefName: z.string(),
  headRefOid: z.string(),
  headRef: maybe(z.object(refShape)),
  baseRefName: z.string(),
  baseRefOid: z.string(),
  baseRef: maybe(z.object(refShape)),
  firstCommits: nodesOf(z.object({ commit: commitId })),
  labels: labels.schema,
  timelineItems: events.schema,
});

/** An `earlier` read of the same description lends its record, which is slow to parse for a long plan. */
export function outlineOf(
  raw: z.infer<typeof rawOutlineSchema>,
  commit = raw.headRef?.target,
  earlier?: PullOutline,
): PullOutline {
  // Just after a push, the branch and the pull request can name different commits.
  const head = commit?.oid === raw.headRefOid ? commit : undefined;
  const statuses = head?.status?.contexts ?? [];
  const heardOf = statuses.flatMap(({ createdAt }) => createdAt ?? []);
  const { oid, parents } = raw.mergeCommit ?? {};
  const keptHead = parents?.[0] === undefined ? undefined : [oid, ...parents].includes(raw.headRefOid);
  const { record, problem } =
    earlier?.body === raw.body ? { record: earlier.record, problem: earlier.recordProblem } : readRecord(raw.body);
  return {
    id: raw.id,
    number: raw.number,
    url: raw.url,
    title: raw.title,
    body: raw.body,
    record,
    recordProblem: problem,
    state: ({ OPEN: 'open', MERGED: 'merged', CLOSED: 'closed' } as const)[raw.state],
    draft: raw.isDraft,
    fork: raw.isCrossRepository,
    author: raw.author,
    head: { name: raw.headRefName, sha: raw.headRefOid, tip: raw.headRef?.target?.oid },
    base: { name: raw.baseRefName, sha: raw.baseRefOid, tip: raw.baseRef?.target?.oid },
    firstCommits: raw.firstCommits.map(({ commit }) => commit),
    restackedFrom: raw.isCrossRepository ? [] : earlierHeadsIn(head?.message ?? ''),
    createdAt: raw.createdAt,
    closedAt: raw.closedAt ?? raw.mergedAt,
    merge: raw.state === 'MERGED' ? { sha: oid, by: raw.mergedBy, keptHead } : undefined,
    labels: raw.labels.nodes,
    events: raw.timelineItems.nodes.filter((event) => event !== undefined),
    statuses,
    pushedAt: heardOf.length > 0 ? Math.min(...heardOf) : undefined,
  };
}

export const outlineSchema = rawOutlineSchema.transform((raw) => outlineOf(raw));
