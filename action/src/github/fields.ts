// The shapes that every reply is made of.
import * as z from 'zod';
import type { Actor } from '../rails/pull-request.ts';

/** GraphQL's null is our undefined. */
export const maybe = <T>(schema: z.ZodType<T>) => schema.nullish().transform((value) => value ?? undefined);

export const time = z.string().transform((text) => Date.parse(text));
export const commitId = z.object({ oid: z.string() }).transform(({ oid }) => oid);
export const listed = <T>(item: z.ZodType<T>) =>
  maybe(z.array(item.nullable())).transform((items = []) => items.filter((entry) => entry !== null));

export const nodesOf = <T>(node: z.ZodType<T>) =>
  maybe(z.object({ nodes: listed(node) })).transform((connection) => connection?.nodes ?? []);

export const ACTOR = '{ __typename login }';
export const actorSchema = z
  .object({ __typename: z.string().optional(), login: z.string() })
  .transform(({ __typename, login }): Actor => {
    const bare = login.replace(/\[bot\]$/, '');
    // The viewer has no type of its own, and no person can have the name of the Actions bot.
    return { login: bare, bot: __typename === 'Bot' || bare !== login || bare === 'github-actions' };
  });

export const actor = maybe(actorSchema);
