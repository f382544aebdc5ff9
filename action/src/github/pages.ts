import * as z from 'zod';
import { type GitHub, literal } from './client.ts';
import { collectRefusals, unreadFor } from './errors.ts';

/** GitHub lists at most 3,000 files of a pull request, and nothing else gets that long. */
const MAX_PAGES = 30;

export interface Page<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
  /** GitHub gave null in place of an entry. */
  hasGaps: boolean;
}

/** A GraphQL connection: how to ask for a page of it, and how to read one. */
export interface PagedList<T> {
  select(after?: string, size?: number): string;
  schema: z.ZodType<Page<T>>;
}

export function list<T>(field: string, fields: string, node: z.ZodType<T>, filter = ''): PagedList<T> {
  const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullish() });
  return {
    select: (after, size = 100) =>
      `${field}(first: ${size} ${filter} ${after ? `after: ${literal(after)}` : ''}) {
        pageInfo { hasNextPage endCursor } nodes { ${fields} } }`,
    // The schema lets an empty list be null. One that failed comes with an error, which ends the read.
    schema: z
      .object({ nodes: z.array(node.nullable()).nullish(), pageInfo })
      .nullish()
      .transform((page) => ({
        nodes: page?.nodes?.filter((entry) => entry !== null) ?? [],
        pageInfo: page?.pageInfo ?? { hasNextPage: false },
        hasGaps: page?.nodes?.includes(null) === true,
      })),
  };
}

/** Where a list sits in the repository: each step is a field, or a type to narrow to. */
export type ListPath = string[];

export const inPull = (number: number): ListPath => [`pullRequest(number: ${number})`];
export const inCommit = (sha: string): ListPath => [`object(oid: ${literal(sha)})`, '... on Commit'];

/** Reads the pages after `first`. The result's `pageInfo` tells whether any is still unread. */
export async function readRest<T>(
  client: GitHub,
  place: ListPath,
  items: PagedList<T>,
  first: Page<T>,
): Promise<Page<T>> {
  if (!first.pageInfo.hasNextPage) return first;
  const isField = (step: string) => !step.startsWith('...');
  const schema = ['repository', ...place.filter(isField).map(() => 'inner'), 'inner'].reduceRight<z.ZodType<Page<T>>>(
    (inner, key) => z.preprocess((outer) => (outer instanceof Object ? Reflect.get(outer, key) : undefined), inner),
    items.schema,
  );
  let page = first;
  for (let count = 1; page.pageInfo.hasNextPage && page.pageInfo.endCursor && count < MAX_PAGES; count++) {
    const fields = place.reduceRight(
      (inner, step) => `${isField(step) ? 'inner: ' : ''}${step} { ${inner} }`,
      `inner: ${items.select(page.pageInfo.endCursor)}`,
    );
    const refusals = collectRefusals();
    const next = await client.query(fields, schema, { expected: refusals.accept });
    page = { nodes: [...page.nodes, ...next.nodes], pageInfo: next.pageInfo, hasGaps: page.hasGaps || next.hasGaps };
    // A page that was promised and is empty means that the list, or what held it, went away meanwhile.
    if (next.nodes.length === 0 || refusals.of('inner').some(unreadFor)) page.hasGaps = true;
  }
  return page;
}
