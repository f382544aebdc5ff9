// The second read of a run, and each later one: whole pull requests, with all that the gates ask about them.
import * as z from 'zod';
import type { CommitResults, MergedResults, PullOutline } from '../rails/pull-request.ts';
import type { PullQuestions, Questions } from '../rails/questions.ts';
import type { RepositoryFacts } from '../rails/rules.ts';
import type { InspectedPull, Snapshot } from '../rails/snapshot.ts';
import type { Access } from '../rails/trust.ts';
import type { WorkflowFile } from '../rails/workflows.ts';
import { accessFields, accessIn, aliasedReplySchema, isAccessRefusal } from './access.ts';
import { checkSuites } from './check-lists.ts';
import { type GitHub, literal, parseReply } from './client.ts';
import { collectRefusals, unreadFor } from './errors.ts';
import { maybe, nodesOf, time } from './fields.ts';
import { historyFields, historyIn, isFailedComparison } from './history.ts';
import { lastMergedFields, lastMergedIn } from './last-merged.ts';
import { OUTLINE_FRAGMENT, outlineSchema } from './outline.ts';
import { REPOSITORY, repositorySchema } from './overview.ts';
import { foundIn, isMissingPull, searchField } from './pulls.ts';
import { workflowFields, workflowsIn } from './trunk-workflows.ts';
import {
  checkedCommitSchema,
  completePull,
  completeResults,
  RESULTS,
  rawPullSchema,
  WHOLE_PULL_FRAGMENTS,
} from './whole-pull.ts';

export interface Details {
  repository: RepositoryFacts;
  pulls: InspectedPull[];
  found: PullOutline[];
  access: Access;
  workflows: [string, WorkflowFile[]][];
  lastMerged: MergedResults[];
  /** The client's `activityCount` when the main request came back. Later pages move it on. */
  readAt: number;
}

const replyFieldsSchema = z.looseObject({});
type ReplyFields = z.infer<typeof replyFieldsSchema>;
const earlierHeadSchema = maybe(checkedCommitSchema);

export async function readDetails(
  client: GitHub,
  { pulls, logins, searches, trunks }: Questions,
  earlier: Pick<Snapshot, 'pulls' | 'outlines'>,
): Promise<Details> {
  const fields = [
    REPOSITORY,
    accessFields(logins),
    workflowFields(trunks),
    lastMergedFields(trunks),
    ...pulls.map(pullFields),
    ...searches.map((key, index) => searchField(`pullFound${index}`, key, '...Outline', 10)),
  ];
  // GraphQL rejects a fragment that nothing uses.
  const fragments = pulls.length > 0 ? WHOLE_PULL_FRAGMENTS : searches.length > 0 ? OUTLINE_FRAGMENT : '';
  const refusals = collectRefusals();
  const reply = await client.query(fields.join('\n'), aliasedReplySchema, {
    fragments,
    expected: (error) => [isMissingPull, isFailedComparison, isAccessRefusal, refusals.accept].some((is) => is(error)),
  });
  const readAt = client.activityCount();
  const { repository } = reply;

  const inspected: InspectedPull[] = [];
  for (const questions of pulls) {
    const fields = parseReply(replyFieldsSchema, repository[`pull${questions.number}`]);
    const before = earlier.pulls.get(questions.number);
    const pull = await completePull(
      client,
      parseReply(rawPullSchema, fields),
      refusals.of(`pull${questions.number}`),
      before ?? earlier.outlines.get(questions.number),
    );
    const unread = new Set(pull.unread);
    const results: CommitResults[] = [];
    for (const index of questions.earlier.keys()) {
      const alias = earlierAlias(questions, index);
      const commit = parseReply(earlierHeadSchema, repository[alias]);
      if (refusals.of(alias).some(unreadFor)) unread.add('checks');
      if (commit && pull.head.sha === questions.head) results.push(await completeResults(client, commit, unread));
    }
    const isSameDiff = before?.head.sha === pull.head.sha && before.base.tip === pull.base.tip;
    inspected.push({
      ...pull,
      unread: [...unread],
      earlier: results,
      ...(await historyIn(client, fields, pull, questions)),
      afterMerge: questions.afterMerge === undefined ? undefined : afterMergeIn(repository, fields, pull),
      oldNames: isSameDiff ? before.oldNames : undefined,
      mergeBase: isSameDiff ? before.mergeBase : undefined,
      content: before?.content,
    });
  }
  return {
    readAt,
    repository: parseReply(repositorySchema, reply),
    pulls: inspected,
    found: searches.flatMap((key, index) => foundIn(repository[`pullFound${index}`], key, outlineSchema)),
    workflows: workflowsIn(repository, trunks),
    lastMerged: lastMergedIn(repository, trunks),
    access: await accessIn(client, repository, logins),
  };
}

const earlierAlias = ({ number }: PullQuestions, index: number) => `pull${number}was${index}`;

function pullFields(questions: PullQuestions): string {
  const { number, afterMerge } = questions;
  if (afterMerge === undefined) {
    const earlier = questions.earlier.map(
      (sha, index) =>
        `${earlierAlias(questions, index)}: object(oid: ${literal(sha)}) { ... on Commit { ${RESULTS} } }`,
    );
    return `pull${number}: pullRequest(number: ${number}) { ...Whole ${historyFields(questions)} } ${earlier.join(' ')}`;
  }

  const using = (side: string, state: string, page = 'last: 100') =>
    `pullRequests(${side}: ${literal(afterMerge)}, states: ${state}, ${page}) { nodes { number isCrossRepository closedAt } }`;
  return `pull${number}: pullRequest(number: ${number}) {
      ...Whole trunk: baseRef { target { ... on Commit { ${checkSuites.select()} } } }
    }
    onto${number}: ${using('baseRefName', 'OPEN')}
    from${number}: ${using('headRefName', 'OPEN')}
    closed${number}: ${using('baseRefName', 'CLOSED')}
    first${number}: ${using('baseRefName', '[OPEN, MERGED, CLOSED]', 'first: 1')}`;
}

const usersSchema = nodesOf(z.object({ number: z.number(), isCrossRepository: z.boolean(), closedAt: maybe(time) }));
const trunkSchema = maybe(z.object({ target: maybe(z.object({ checkSuites: checkSuites.schema })) }));

function afterMergeIn(
  repository: ReplyFields,
  fields: ReplyFields,
  { number, closedAt: mergedAt = 0 }: PullOutline,
): InspectedPull['afterMerge'] {
  const users = (alias: string) => parseReply(usersSchema, repository[`${alias}${number}`]);
  const open = [...users('onto'), ...users('from').filter(({ isCrossRepository }) => !isCrossRepository)];
  const suites = parseReply(trunkSchema, fields.trunk)?.target?.checkSuites.nodes ?? [];
  return {
    openOnBranch: open.map((pull) => pull.number),
    closedOnBranch: users('closed').flatMap((pull) => ((pull.closedAt ?? 0) >= mergedAt ? [pull.number] : [])),
    firstOnBranch: users('first')[0]?.number,
    dispatched: suites.flatMap(({ workflow }) => (workflow?.event === 'workflow_dispatch' ? [workflow.file] : [])),
  };
}

/** GraphQL says that a file was renamed, and not from what. */
export async function readOldNames(client: GitHub, pull: InspectedPull): Promise<string[]> {
  const schema = z.array(z.object({ previous_filename: maybe(z.string()) }));
  const names: string[] = [];
  for (let page = 1; page <= Math.ceil(pull.files.length / 100); page++) {
    const parameters = { number: pull.number, page, per_page: 100 };
    const files = await client.rest('GET /repos/{owner}/{repo}/pulls/{number}/files', parameters, schema);
    names.push(...files.flatMap((file) => file.previous_filename ?? []));
  }
  return names;
}
