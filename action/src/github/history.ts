// What git would answer about a pull request's commits, asked of GitHub.
import * as z from 'zod';
import type { PullRequest } from '../rails/pull-request.ts';
import type { PullQuestions } from '../rails/questions.ts';
import type { Ancestry, InspectedPull } from '../rails/snapshot.ts';
import { type GitHub, literal, parseReply } from './client.ts';
import { answerTo, type GraphError } from './errors.ts';
import { commitId, maybe, nodesOf } from './fields.ts';
import { JUDGED_COMMIT, judgedCommitSchema } from './whole-pull.ts';

const COMPARE = 'GET /repos/{owner}/{repo}/compare/{range}';
/** GitHub ends a comparison's list of files here, and does not say so. */
const MOST_COMPARED_FILES = 300;

const ifUnknownCommit = answerTo({ 'not-found': undefined, rejected: undefined });
export const isFailedComparison = ({ path }: GraphError) => path?.includes('compare') === true;

/** Fields of the pull request, for a query that then goes to `historyIn`. */
export function historyFields({ head, ancestry, discarded }: PullQuestions): string {
  const compare = (ref: string, sha: string, fields = '') =>
    `${ref} { compare(headRef: ${literal(sha)}) { aheadBy behindBy baseTarget { oid } ${fields} } }`;
  return [
    ...(ancestry.length > 0 ? [`ahead: ${compare('baseRef', head)}`] : []),
    ...ancestry.map((sha, at) => `head${at}: ${compare('headRef', sha)} base${at}: ${compare('baseRef', sha)}`),
    ...discarded.map(
      (sha, at) => `was${at}: ${compare('baseRef', sha, `commits(last: 100) { nodes { ${JUDGED_COMMIT} } }`)}`,
    ),
  ].join(' ');
}

const comparisonSchema = maybe(
  z.object({
    compare: maybe(
      z.object({
        aheadBy: z.number(),
        behindBy: z.number(),
        baseTarget: commitId,
        commits: nodesOf(judgedCommitSchema),
      }),
    ),
  }),
).transform((ref) => ref?.compare);

export async function historyIn(
  client: GitHub,
  fields: Record<string, unknown>,
  { head, base }: PullRequest,
  questions: PullQuestions,
): Promise<Pick<InspectedPull, 'ancestry' | 'discarded' | 'aheadOfBase'>> {
  // A branch can be ahead of its pull request for a moment, and then the answer is about another commit.
  const comparison = (alias: string, from: string) => {
    const answer = parseReply(comparisonSchema, fields[alias]);
    return answer?.baseTarget === from ? answer : undefined;
  };
  const distance = async (alias: string, from: string, to: string) =>
    comparison(alias, from) ?? (await readDistance(client, from, to));
  const trunk = base.tip ?? base.name;

  const asked = head.sha === questions.head ? questions.ancestry : [];
  const ancestry = new Map<string, Ancestry | undefined>();
  for (const [at, sha] of asked.entries()) {
    const fromHead = await distance(`head${at}`, head.sha, sha);
    const fromBase = fromHead && (await distance(`base${at}`, trunk, sha));
    ancestry.set(
      sha,
      fromHead &&
        fromBase && { inHead: fromHead.aheadBy === 0, inBase: fromBase.aheadBy === 0, behindHead: fromHead.behindBy },
    );
  }
  const discarded = new Map<string, boolean>();
  for (const [at, sha] of questions.discarded.entries()) {
    const was = comparison(`was${at}`, trunk);
    const hadVerdict = was?.commits.some(({ judge }) => judge) === true;
    if (was && (hadVerdict || was.commits.length >= was.aheadBy)) discarded.set(sha, hadVerdict);
  }
  return {
    ancestry,
    discarded,
    aheadOfBase: asked.length > 0 ? (await distance('ahead', trunk, head.sha))?.aheadBy : undefined,
  };
}

/** Only this call is documented to take commit ids. Undefined if GitHub does not know both. */
async function readDistance(client: GitHub, from: string, to: string) {
  const schema = z.object({ ahead_by: z.number(), behind_by: z.number() });
  const reply = await client.rest(COMPARE, { range: `${from}...${to}`, per_page: 1 }, schema).catch(ifUnknownCommit);
  return reply && { aheadBy: reply.ahead_by, behindBy: reply.behind_by };
}

export async function readMergeBase(
  client: GitHub,
  { base, head }: Pick<InspectedPull, 'base' | 'head'>,
): Promise<string> {
  const range = `${base.tip ?? base.sha}...${head.sha}`;
  const schema = z.object({ merge_base_commit: z.object({ sha: z.string() }) });
  return (await client.rest(COMPARE, { range, per_page: 1 }, schema)).merge_base_commit.sha;
}

/** The paths that `to` has changed since it parted from `from`. Undefined if GitHub does not list them all. */
export async function readChangedPaths(client: GitHub, from: string, to: string): Promise<Set<string> | undefined> {
  const file = z.object({ filename: z.string(), previous_filename: maybe(z.string()) });
  const schema = z.object({ files: maybe(z.array(file)) });
  const files = (await client.rest(COMPARE, { range: `${from}...${to}` }, schema).catch(ifUnknownCommit))?.files;
  if (!files || files.length >= MOST_COMPARED_FILES) return undefined;
  return new Set(files.flatMap(({ filename, previous_filename = filename }) => [filename, previous_filename]));
}
