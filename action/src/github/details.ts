// The second read of a run, and each later one: whole pull requests, with all that the gates ask about them.
import * as z from 'zod';
import type { PullOutline } from '../rails/pull-request.ts';
import type { PullQuestions, Questions } from '../rails/questions.ts';
import type { Repository } from '../rails/rules.ts';
import type { Ancestry, InspectedPull } from '../rails/snapshot.ts';
import type { Access } from '../rails/trust.ts';
import { accessFields, accessIn, aliasedReplySchema, isAccessRefusal } from './access.ts';
import { checkSuites } from './check-lists.ts';
import { type GitHub, literal, parseReply } from './client.ts';
import type { GraphError } from './errors.ts';
import { commitId, maybe, nodesOf, OUTLINE_FRAGMENT, outlineSchema, time } from './outline.ts';
import { isMissingPull } from './pulls.ts';
import { REPOSITORY, repositorySchema } from './survey.ts';
import {
  completePull,
  isRulesetRefusal,
  JUDGED_COMMIT,
  judgedCommitSchema,
  rawPullSchema,
  wholePullFragments,
} from './whole-pull.ts';

export interface Answers {
  repository: Repository;
  pulls: InspectedPull[];
  found: PullOutline[];
  access: Access;
  /** The client's moment when the main request came back. Later pages move it on. */
  readAt: number;
}

type Fields = Record<string, unknown>;

const isMissingCommit = ({ type, path }: GraphError) => type === 'NOT_FOUND' && path?.at(-1) === 'compare';

export async function readDetails(
  client: GitHub,
  { pulls, logins, searches }: Questions,
  earlier: ReadonlyMap<number, InspectedPull>,
): Promise<Answers> {
  const fields = [REPOSITORY, accessFields(logins), ...pulls.map(pullFields), ...searches.map(searchField)];
  // GraphQL rejects a fragment that nothing uses.
  const fragments = pulls.length > 0 ? wholePullFragments(client) : searches.length > 0 ? OUTLINE_FRAGMENT : '';
  const reply = await client.query(fields.join('\n'), aliasedReplySchema, {
    fragments,
    expected: (error) => [isMissingPull, isMissingCommit, isRulesetRefusal, isAccessRefusal].some((is) => is(error)),
  });
  const readAt = client.moment();
  const { repository } = reply;

  const inspected: InspectedPull[] = [];
  for (const questions of pulls) {
    const fields = parseReply(z.looseObject({}), repository[`pull${questions.number}`]);
    const before = earlier.get(questions.number);
    const pull = await completePull(client, parseReply(rawPullSchema, fields), before);
    const isSameDiff = before?.head.sha === pull.head.sha && before.base.tip === pull.base.tip;
    inspected.push({
      ...pull,
      ...comparisonsIn(fields, pull.head.sha === questions.head ? questions : { ...questions, ancestry: [] }),
      aftermath: questions.aftermath === undefined ? undefined : aftermathIn(repository, fields, questions),
      oldNames: isSameDiff ? before.oldNames : undefined,
      mergeBase: isSameDiff ? before.mergeBase : undefined,
    });
  }
  return {
    readAt,
    repository: parseReply(repositorySchema, reply),
    pulls: inspected,
    found: searches.flatMap((key, index) =>
      typeof key === 'number'
        ? (parseReply(maybe(outlineSchema), repository[`pullFound${index}`]) ?? [])
        : parseReply(nodesOf(outlineSchema), repository[`pullFound${index}`]),
    ),
    access: await accessIn(client, repository, logins),
  };
}

function searchField(key: string | number, index: number): string {
  return typeof key === 'number'
    ? `pullFound${index}: pullRequest(number: ${key}) { ...Outline }`
    : `pullFound${index}: pullRequests(headRefName: ${literal(key)}, last: 10) { nodes { ...Outline } }`;
}

function pullFields({ number, head, ancestry, discarded, aftermath }: PullQuestions): string {
  const compare = (ref: string, sha: string, fields: string) =>
    `${ref} { compare(headRef: ${literal(sha)}) { aheadBy behindBy baseTarget { oid } ${fields} } }`;
  const own = [
    ...(ancestry.length > 0 ? [`ahead: ${compare('baseRef', head, '')}`] : []),
    ...ancestry.map((sha, at) => `head${at}: ${compare('headRef', sha, '')} base${at}: ${compare('baseRef', sha, '')}`),
    ...discarded.map(
      (sha, at) => `was${at}: ${compare('baseRef', sha, `commits(last: 100) { nodes { ${JUDGED_COMMIT} } }`)}`,
    ),
  ];
  if (aftermath === undefined) return `pull${number}: pullRequest(number: ${number}) { ...Whole ${own.join(' ')} }`;

  const using = (side: string, state: string) =>
    `pullRequests(${side}: ${literal(aftermath)}, states: ${state}, last: 100) { nodes { number isCrossRepository closedAt } }`;
  return `pull${number}: pullRequest(number: ${number}) {
      ...Whole trunk: baseRef { target { ... on Commit { ${checkSuites.select()} } } }
    }
    onto${number}: ${using('baseRefName', 'OPEN')}
    from${number}: ${using('headRefName', 'OPEN')}
    closed${number}: ${using('baseRefName', 'CLOSED')}`;
}

const comparisonSchema = maybe(
  z.object({
    compare: maybe(
      z.object({
        aheadBy: z.number(),
        behindBy: z.number(),
        baseTarget: commitId,
        commits: nodesOf(judgedCommitSchema).default([]),
      }),
    ),
  }),
).transform((ref) => ref?.compare);

function comparisonsIn(fields: Fields, questions: PullQuestions) {
  const comparison = (alias: string) => parseReply(comparisonSchema, fields[alias]);
  const ancestry = new Map<string, Ancestry>();
  for (const [at, sha] of questions.ancestry.entries()) {
    const [head, base] = [comparison(`head${at}`), comparison(`base${at}`)];
    // The branch can be ahead of the pull request for a moment, and then the answer is about another commit.
    if (head && head.baseTarget !== questions.head) continue;
    ancestry.set(sha, { inHead: head?.aheadBy === 0, inBase: base?.aheadBy === 0, behindHead: head?.behindBy ?? 0 });
  }
  const discarded = new Map<string, boolean>();
  for (const [at, sha] of questions.discarded.entries()) {
    const was = comparison(`was${at}`);
    const hadVerdict = was?.commits.some(({ judge }) => judge) === true;
    if (was && (hadVerdict || was.commits.length >= was.aheadBy)) discarded.set(sha, hadVerdict);
  }
  return { ancestry, discarded, aheadOfBase: comparison('ahead')?.aheadBy };
}

const usersSchema = nodesOf(z.object({ number: z.number(), isCrossRepository: z.boolean(), closedAt: maybe(time) }));
const trunkSchema = maybe(z.object({ target: z.object({ checkSuites: checkSuites.schema }) }));

function aftermathIn(repository: Fields, fields: Fields, { number }: PullQuestions): InspectedPull['aftermath'] {
  const users = (alias: string) => parseReply(usersSchema, repository[`${alias}${number}`]);
  const mergedAt = parseReply(maybe(time), fields.closedAt) ?? 0;
  const open = [...users('onto'), ...users('from').filter(({ isCrossRepository }) => !isCrossRepository)];
  const suites = parseReply(trunkSchema, fields.trunk)?.target.checkSuites.nodes ?? [];
  return {
    openOnBranch: open.map((pull) => pull.number),
    closedOnBranch: users('closed').flatMap((pull) => ((pull.closedAt ?? 0) >= mergedAt ? [pull.number] : [])),
    dispatched: suites.flatMap(({ workflow }) => (workflow?.event === 'workflow_dispatch' ? [workflow.file] : [])),
  };
}

/** GraphQL says that a file was renamed, and not from what. */
export async function readOldNames(client: GitHub, pull: InspectedPull): Promise<string[]> {
  const schema = z.array(z.object({ previous_filename: z.string().optional() }));
  const names: string[] = [];
  for (let page = 1; page <= Math.ceil(pull.files.length / 100); page++) {
    const parameters = { number: pull.number, page, per_page: 100 };
    const files = await client.rest('GET /repos/{owner}/{repo}/pulls/{number}/files', parameters, schema);
    names.push(...files.flatMap((file) => file.previous_filename ?? []));
  }
  return names;
}

export async function readMergeBase(client: GitHub, { base, head }: InspectedPull): Promise<string> {
  const range = `${base.tip ?? base.sha}...${head.sha}`;
  const schema = z.object({ merge_base_commit: z.object({ sha: z.string() }) });
  const reply = await client.rest('GET /repos/{owner}/{repo}/compare/{range}', { range, per_page: 1 }, schema);
  return reply.merge_base_commit.sha;
}
