import type { Actor } from './pull-request.ts';

/** Whether a login has write access. A login that is absent has not been looked up. */
export type Access = ReadonlyMap<string, boolean>;

export function isActionsBot(actor: Actor | undefined): boolean {
  return actor?.bot === true && actor.login === 'github-actions';
}

export function isSameActor(one: Actor | undefined, other: Actor): boolean {
  return one?.bot === other.bot && one.login.toLowerCase() === other.login.toLowerCase();
}

/** Undefined when GitHub has not said. */
export function isWriter(actor: Actor | undefined, access: Access): boolean | undefined {
  return actor && !actor.bot ? access.get(actor.login) : false;
}

/** An App's key in an `Access`. No person can have this login. */
export const botLogin = (name: string) => `${name.toLowerCase().replace(/\[bot\]$/, '')}[bot]`;
export const isBotLogin = (login: string) => login.endsWith('[bot]');

/** The Action runs as the Actions bot, or as the App that the policy names or whose token is in use. */
export function isWriterOrActions(actor: Actor | undefined, access: Access): boolean | undefined {
  if (actor?.bot) return isActionsBot(actor) || access.get(botLogin(actor.login)) === true;
  return isWriter(actor, access);
}

export function accessOfApps(viewer: Actor, app: string | undefined): Access {
  return new Map([viewer.bot ? viewer.login : [], app ?? []].flat().map((name) => [botLogin(name), true]));
}

/** The logins whose access decides whether these actors count. */
export function peopleAmong(actors: (Actor | undefined)[]): string[] {
  return [...new Set(actors.flatMap((actor) => (actor && !actor.bot ? [actor.login] : [])))];
}

/** The same for statuses, which may also come from yah's App. */
export function creatorsAmong(actors: (Actor | undefined)[]): string[] {
  const apps = actors.flatMap((actor) => (actor?.bot && !isActionsBot(actor) ? [botLogin(actor.login)] : []));
  return [...peopleAmong(actors), ...new Set(apps)];
}

export function nameOf(actor: Actor | undefined): string {
  if (!actor) return 'a deleted account';
  return actor.bot ? `\`${actor.login}[bot]\`` : `\`${actor.login}\``;
}
