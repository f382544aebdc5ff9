// How a trunk takes merges: its methods, queue and rules.
import * as z from 'zod';
import { RULED_REF, ruledRefSchema } from './branch-rules.ts';
import { type GitHub, literal } from './client.ts';
import { maybe } from './fields.ts';

const trunkSchema = z.object({
  repository: z.object({
    merge: z.boolean(),
    squash: z.boolean(),
    rebase: z.boolean(),
    mergeQueue: maybe(z.object({})),
    ref: maybe(ruledRefSchema),
  }),
});
export type TrunkSettings = z.infer<typeof trunkSchema>['repository'];

export async function readTrunkSettings(client: GitHub, trunk: string): Promise<TrunkSettings> {
  const fields = `merge: mergeCommitAllowed squash: squashMergeAllowed rebase: rebaseMergeAllowed
    mergeQueue(branch: ${literal(trunk)}) { id } ref(qualifiedName: ${literal(`refs/heads/${trunk}`)}) ${RULED_REF}`;
  return (await client.query(fields, trunkSchema)).repository;
}
