// Who is asking, and what their token may do. Installation tokens are treated as in a private repository.
import { refuse } from './errors.ts';

export const actionsLogin = 'github-actions';
const scopes = ['actions', 'checks', 'contents', 'issues', 'pull-requests', 'statuses'];
export const everyScope = (level) => Object.fromEntries(scopes.map((scope) => [scope, level]));

const bots = { [actionsLogin]: 41898282, 'deploy-app': 90000001, dependabot: 49699333 };
const apps = { [actionsLogin]: 15368 };

export const isBot = (hub, login: string) => login in bots || hub.apps.has(login);
/** REST spells a bot's login with a suffix, and GraphQL does not. */
export const restLogin = (hub, login: string) => (isBot(hub, login) ? `${login}[bot]` : login);
const numberFrom = (name) => [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9_999_991, 7);
export const accountId = (login: string) => bots[login] ?? numberFrom(login);
export const appId = (slug: string) => apps[slug] ?? numberFrom(slug);

/** ADMIN, MAINTAIN, WRITE, TRIAGE or READ. */
export const roleOf = (hub, login: string) => hub.collaborators[login] ?? 'READ';
export const isWriter = (hub, login: string) => ['ADMIN', 'MAINTAIN', 'WRITE'].includes(roleOf(hub, login));

/** With `permissions` it is an installation's token. Without, it can do whatever its user can. */
export function issueToken(hub, { login = actionsLogin, permissions, run }) {
  const token = `made-up-${login}-token-${hub.nextId()}`;
  hub.tokens.set(token, { login, permissions, run });
  return token;
}

export function may(hub, viewer, scope: string, level = 'write') {
  if (viewer.permissions) return [level, 'write'].includes(viewer.permissions[scope]);
  return level === 'read' || (isWriter(hub, viewer.login) && scope !== 'checks');
}

export function need(hub, viewer, scope: string, level = 'write') {
  if (may(hub, viewer, scope, level)) return;
  refuse(403, viewer.permissions ? 'Resource not accessible by integration' : 'Must have push access to repository');
}
