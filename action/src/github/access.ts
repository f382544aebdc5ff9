// Who has write access to the repository, and what the token itself may do there.
import * as z from 'zod';
import { POLICY_PATH } from '../rails/names.ts';
import type { Actor } from '../rails/pull-request.ts';
import { type Access, accessOfApps, creatorsAmong, isBotLogin, isWriterOrActions } from '../rails/trust.ts';
import { type GitHub, literal, parseReply } from './client.ts';
import { answerTo, type GraphError } from './errors.ts';
import { actorSchema, listed, maybe } from './fields.ts';

export const canWrite = (permission: string) => ['ADMIN', 'MAINTAIN', 'WRITE'].includes(permission.toUpperCase());

const collaboratorsSchema = maybe(
  z.object({ edges: listed(z.object({ permission: z.string(), node: z.object({ login: z.string() }) })) }),
);

/** Fields of the repository, for a query that then goes to `accessIn`. */
export function accessFields(logins: string[]): string {
  const field = (login: string, index: number) =>
    `access${index}: collaborators(login: ${literal(login)}, first: 1) { edges { permission node { login } } }`;
  return `viewerPermission ${logins.map(field).join(' ')}`;
}

export function isAccessRefusal({ path }: GraphError): boolean {
  return String(path?.[1]).startsWith('access');
}

/** Who has write access. A login that GitHub will not tell about is left out. */
export async function accessIn(client: GitHub, repository: Record<string, unknown>, logins: string[]) {
  const access = new Map<string, boolean>();
  for (const [index, login] of logins.entries()) {
    const found = parseReply(collaboratorsSchema, repository[`access${index}`]);
    const permission =
      found?.edges.find(({ node }) => node.login === login)?.permission ?? (await readPermission(client, login));
    if (permission) access.set(login, canWrite(permission));
  }
  return access;
}

/** Listing collaborators takes push access, which a read-only token lacks. Asking about one person does not. */
async function readPermission(client: GitHub, username: string): Promise<string | undefined> {
  const route = 'GET /repos/{owner}/{repo}/collaborators/{username}/permission';
  const permission = z.object({ permission: z.string() }).transform((reply) => reply.permission);
  return client.rest(route, { username }, permission).catch(answerTo({ 'not-found': 'none', forbidden: undefined }));
}

/** A reply whose aliased fields are parsed one by one. Its query must select `viewerPermission`. */
export const aliasedReplySchema = z.object({
  viewer: z.object({ login: z.string() }),
  repository: z.looseObject({ viewerPermission: maybe(z.string()) }),
});

/** Whose token this is, and what it may do here. */
export const readViewer = (client: GitHub) => client.query('viewerPermission', aliasedReplySchema);

/** Costs a request only for people other than the token's own user, whose access the reply already tells. */
export async function readAccess(client: GitHub, logins: string[], reply: z.infer<typeof aliasedReplySchema>) {
  const own = reply.repository.viewerPermission;
  const apps = logins.some(isBotLogin) ? await readAccessOfApps(client) : [];
  const known = new Map([...apps, ...(own ? [[reply.viewer.login, canWrite(own)] as const] : [])]);
  const others = logins.filter((login) => !known.has(login) && !isBotLogin(login));
  if (others.length === 0) return known;
  const { repository } = await client.query(accessFields(others), aliasedReplySchema, { expected: isAccessRefusal });
  return new Map([...known, ...(await accessIn(client, repository, others))]);
}

/**
 * Tells who among these is the Actions bot, yah's App or a person with write access. Where GitHub will not say, nobody
 * is.
 */
export async function trustAmong(github: GitHub, actors: (Actor | undefined)[]): Promise<(actor?: Actor) => boolean> {
  const people = creatorsAmong(actors);
  const access = people.length
    ? await readAccess(github, people, await readViewer(github))
    : new Map<string, boolean>();
  return (actor) => isWriterOrActions(actor, access) === true;
}

export const POLICY_FILE = `policy: object(expression: ${literal(`HEAD:${POLICY_PATH}`)}) { ... on Blob { text isTruncated } }`;

async function readAccessOfApps(client: GitHub): Promise<Access> {
  const policy = maybe(z.object({ text: maybe(z.string()) }));
  const schema = z.object({ viewer: actorSchema, repository: z.object({ policy }) });
  const { viewer, repository } = await client.query(POLICY_FILE, schema);
  // Loaded on demand, since `yah where` comes this way and seldom needs a YAML parser.
  const { parsePolicy } = await import('../rails/policy.ts');
  try {
    return accessOfApps(viewer, parsePolicy(repository.policy?.text ?? '').app);
  } catch {
    return accessOfApps(viewer, undefined);
  }
}

/**
 * A fine-grained personal access token cannot be allowed to read checks on a private repository. REST is asked because it refuses
 * even a commit that has no check runs, where GraphQL would answer with an empty list.
 */
export async function canReadChecks(client: GitHub): Promise<boolean> {
  // The other two failures mean that the repository has no commit yet.
  return client
    .rest('GET /repos/{owner}/{repo}/commits/HEAD/check-runs', { per_page: 1 }, z.unknown())
    .then(() => true, answerTo({ forbidden: false, 'not-found': true, rejected: true }));
}
