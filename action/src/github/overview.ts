// The first read of a run: the repository, and an outline of every open pull request and of the last to end.
import * as z from 'zod';
import { BUILD_WORKFLOW_FILE, JUDGE_WORKFLOW_FILE, workflowPath } from '../rails/names.ts';
import { MERGE_METHODS, type PullOutline } from '../rails/pull-request.ts';
import type { RepositoryFacts } from '../rails/rules.ts';
import { POLICY_FILE } from './access.ts';
import { type GitHub, literal, parseReply } from './client.ts';
import { isFailure, isRefusedField } from './errors.ts';
import { actorSchema, maybe, nodesOf } from './fields.ts';
import { OUTLINE_FRAGMENT, outlineSchema } from './outline.ts';
import { list } from './pages.ts';

const LAST_ENDED = 30;

export const REPOSITORY = `id defaultBranchRef { name } mergeCommitAllowed squashMergeAllowed rebaseMergeAllowed
  ${POLICY_FILE}
  judgeWorkflow: object(expression: ${literal(`HEAD:${workflowPath(JUDGE_WORKFLOW_FILE)}`)}) { oid }
  buildWorkflow: object(expression: ${literal(`HEAD:${workflowPath(BUILD_WORKFLOW_FILE)}`)}) { oid }`;

export const repositorySchema = z
  .object({
    viewer: actorSchema,
    repository: z.object({
      id: z.string(),
      defaultBranchRef: maybe(z.object({ name: z.string() })),
      mergeCommitAllowed: z.boolean(),
      squashMergeAllowed: z.boolean(),
      rebaseMergeAllowed: z.boolean(),
      policy: maybe(z.object({ text: maybe(z.string()), isTruncated: z.boolean().optional() })),
      judgeWorkflow: maybe(z.object({})),
      buildWorkflow: maybe(z.object({})),
    }),
  })
  .transform(({ viewer, repository: raw }): RepositoryFacts => {
    const allowed = { merge: raw.mergeCommitAllowed, squash: raw.squashMergeAllowed, rebase: raw.rebaseMergeAllowed };
    return {
      id: raw.id,
      viewer,
      defaultBranch: raw.defaultBranchRef?.name ?? 'main',
      methods: MERGE_METHODS.filter((method) => allowed[method]),
      policyFile: raw.policy && { text: raw.policy.isTruncated ? undefined : raw.policy.text },
      hasJudgeWorkflow: raw.judgeWorkflow !== undefined,
      hasBuildWorkflow: raw.buildWorkflow !== undefined,
    };
  });

const open = list('pullRequests', '...Outline', outlineSchema, 'states: OPEN');
const pageSchema = z.object({
  repository: z.object({ pullRequests: open.schema, ended: nodesOf(outlineSchema) }),
});

export async function readOverview(client: GitHub): Promise<{ repository: RepositoryFacts; outlines: PullOutline[] }> {
  try {
    return await readPages(client, 100);
  } catch (error) {
    // GitHub gives a query ten seconds, and the way to need less is to ask for less.
    if (isFailure(error, 'unavailable')) return readPages(client, 20);
    throw error;
  }
}

async function readPages(client: GitHub, size: number) {
  const options = { fragments: OUTLINE_FRAGMENT, expected: isRefusedField };
  const newest = 'orderBy: { field: UPDATED_AT, direction: DESC }';
  // GitHub charges for what a page could hold, so the first, which most repositories fit in, is half the size.
  // Asking for `mergeable` is what makes GitHub start on it, so the next read is more likely to find it done.
  const first = await client.query(
    `${REPOSITORY} ${open.select(undefined, size / 2)}
    ended: pullRequests(states: [MERGED, CLOSED], first: ${Math.min(size, LAST_ENDED)}, ${newest}) { nodes { ...Outline } }
    warm: pullRequests(states: OPEN, first: 25, ${newest}) { nodes { mergeable } }`,
    z.unknown(),
    options,
  );
  let page = parseReply(pageSchema, first).repository;
  const outlines = [...page.ended, ...page.pullRequests.nodes];
  while (page.pullRequests.pageInfo.hasNextPage) {
    const fields = open.select(page.pullRequests.pageInfo.endCursor ?? undefined, size);
    page = (await client.query(fields, pageSchema, options)).repository;
    outlines.push(...page.pullRequests.nodes);
  }
  return { repository: parseReply(repositorySchema, first), outlines };
}
