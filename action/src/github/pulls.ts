import * as z from 'zod';
import type { CommitStatus, MergeMethod, PullRequest } from '../rails/pull-request.ts';
import { speakersIn } from '../rails/requests.ts';
import { isYahContext, JUDGE_CONTEXT, PHASE_CONTEXT, statusOf } from '../rails/statuses.ts';
import { type Access, creatorsAmong, isWriterOrActions } from '../rails/trust.ts';
import { aliasedReplySchema, readAccess } from './access.ts';
import { ALLOWED_METHODS, methodsAllowed } from './branch-rules.ts';
import { type GitHub, literal, parseReply } from './client.ts';
import { collectRefusals, type GraphError, isFailure } from './errors.ts';
import { maybe, nodesOf } from './fields.ts';
import { completePull, rawPullSchema, WHOLE_PULL_FRAGMENTS } from './whole-pull.ts';

/** A branch name can have had several pull requests, and forks can use it too. */
const PULLS_OF_A_BRANCH = 5;
const ASKED_AT_ONCE = 50;
const FEWEST_AT_ONCE = 8;

export interface TrackedPull extends PullRequest {
  /** yah's statuses on the head, if they come from someone who counts. */
  phase?: CommitStatus;
  judge?: CommitStatus;
  /** Of those who posted these statuses, and of those whose comments may be requests or replies. */
  access: Access;
  /** The ways of merging it that the repository and the rules of its base allow, a merge commit first. */
  methods: MergeMethod[];
  /** The issues that merging it closes. */
  issues: { number: number; title: string; url: string }[];
}

const issueSchema = z.object({ number: z.number(), title: z.string(), url: z.string() });
const trackedSchema = rawPullSchema.extend({ closingIssuesReferences: nodesOf(issueSchema) });
const TRACKED = '...Whole closingIssuesReferences(first: 20) { nodes { number title url } }';

/** Asks for the pull request with this number, or for the `last` few from this branch. `foundIn` reads the answer. */
export function searchField(alias: string, key: string | number, fields: string, last: number): string {
  return typeof key === 'number'
    ? `${alias}: pullRequest(number: ${key}) { ${fields} }`
    : `${alias}: pullRequests(headRefName: ${literal(key)}, last: ${last}) { nodes { ${fields} } }`;
}

export function foundIn<T>(answer: unknown, key: string | number, pull: z.ZodType<T>): T[] {
  return parseReply(nodesOf(pull), typeof key === 'number' ? { nodes: [answer ?? null] } : answer);
}

export function isMissingPull({ type, path }: GraphError): boolean {
  return type === 'NOT_FOUND' && path?.length === 2 && String(path[1]).startsWith('pull');
}

/**
 * The pull requests with these head branches or numbers, in any state, newest first. A fork's is found only by number.
 */
export async function readPulls(
  client: GitHub,
  { branches = [], numbers = [] }: { branches?: string[]; numbers?: number[] },
): Promise<TrackedPull[]> {
  const asked = [...new Set([...branches, ...numbers])];
  const pulls: TrackedPull[] = [];
  for (let start = 0; start < asked.length; start += ASKED_AT_ONCE) {
    pulls.push(...(await readInHalves(client, asked.slice(start, start + ASKED_AT_ONCE))));
  }
  return [...new Map(pulls.map((pull) => [pull.number, pull])).values()].sort((a, b) => b.number - a.number);
}

/** Those whose head is this commit. */
export async function readPullsAt(client: GitHub, commit: string): Promise<TrackedPull[]> {
  const pulls = nodesOf(z.object({ number: z.number(), headRefOid: z.string() }));
  const { repository } = await client.query(
    `object(oid: ${literal(commit)}) { ... on Commit { pulls: associatedPullRequests(first: 100) { nodes { number headRefOid } } } }`,
    z.object({ repository: z.object({ object: maybe(z.object({ pulls })) }) }),
  );
  const numbers = repository.object?.pulls.flatMap(({ number, headRefOid }) => (headRefOid === commit ? number : []));
  return (await readPulls(client, { numbers })).filter(({ head }) => head.sha === commit);
}

/** The open ones that are stacked on a branch, less those from forks. */
export async function readOpenPullsOnto(client: GitHub, base: string) {
  const child = z.object({ number: z.number(), title: z.string(), branch: z.string(), fork: z.boolean() });
  const filter = `baseRefName: ${literal(base)}, states: OPEN, first: 100`;
  const { repository } = await client.query(
    `pullRequests(${filter}) { nodes { number title branch: headRefName fork: isCrossRepository } }`,
    z.object({ repository: z.object({ pullRequests: nodesOf(child) }) }),
  );
  return repository.pullRequests.filter(({ fork }) => !fork);
}

/** A branch's open pull request, or else its newest. */
export function pullOfBranch<Pull extends PullRequest>(pulls: Pull[], branch: string): Pull | undefined {
  const candidates = pulls.filter((pull) => !pull.fork && pull.head.name === branch);
  return candidates.find((pull) => pull.state === 'open') ?? candidates[0];
}

/** GitHub gives a query ten seconds, and the way to need less is to ask for less. */
async function readInHalves(client: GitHub, asked: (string | number)[]): Promise<TrackedPull[]> {
  try {
    return await readSome(client, asked);
  } catch (error) {
    if (!isFailure(error, 'unavailable') || asked.length <= FEWEST_AT_ONCE) throw error;
    const half = Math.ceil(asked.length / 2);
    return [...(await readInHalves(client, asked.slice(0, half))), ...(await readInHalves(client, asked.slice(half)))];
  }
}

async function readSome(client: GitHub, asked: (string | number)[]): Promise<TrackedPull[]> {
  const fields = asked.map((key, index) => searchField(`pull${index}`, key, TRACKED, PULLS_OF_A_BRANCH));
  const refusals = collectRefusals();
  const reply = await client.query(`viewerPermission ${ALLOWED_METHODS} ${fields.join(' ')}`, aliasedReplySchema, {
    fragments: WHOLE_PULL_FRAGMENTS,
    expected: (error) => isMissingPull(error) || refusals.accept(error),
  });
  const pulls: Omit<TrackedPull, 'access' | 'methods'>[] = [];
  for (const [index, key] of asked.entries()) {
    for (const raw of foundIn(reply.repository[`pull${index}`], key, trackedSchema)) {
      if (raw.isCrossRepository && typeof key === 'string') continue;
      const issues = raw.closingIssuesReferences;
      pulls.push({ ...(await completePull(client, raw, refusals.of(`pull${index}`))), issues });
    }
  }
  const statuses = pulls.flatMap((pull) => pull.statuses).filter(({ context }) => isYahContext(context));
  const speakers = pulls.filter(({ state }) => state !== 'merged').flatMap(speakersIn);
  const access = await readAccess(
    client,
    creatorsAmong([...statuses.map(({ creator }) => creator), ...speakers]),
    reply,
  );
  const trusted = (status?: CommitStatus) => (isWriterOrActions(status?.creator, access) ? status : undefined);
  return pulls.map((pull) => ({
    ...pull,
    access,
    methods: methodsAllowed(reply.repository, pull.baseRules),
    phase: trusted(statusOf(pull, PHASE_CONTEXT)),
    judge: trusted(statusOf(pull, JUDGE_CONTEXT)),
  }));
}
