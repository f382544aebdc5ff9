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

export function isWriterOrActions(actor: Actor | undefined, access: Access): boolean | undefined {
  return isActionsBot(actor) || isWriter(actor, access);
}

/** The logins whose access decides whether these actors count. */
export function peopleAmong(actors: (Actor | undefined)[]): string[] {
  return [...new Set(actors.flatMap((actor) => (actor && !actor.bot ? [actor.login] : [])))];
}

export function nameOf(actor: Actor | undefined): string {
  if (!actor) return 'a deleted account';
  return actor.bot ? `\`${actor.login}[bot]\`` : `\`${actor.login}\``;
}
