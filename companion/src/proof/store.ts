// What is known of each commit, kept in the person's git folder, which a session's clone does not share.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { proofSchema } from '../../../action/src/map/proof.ts';
import { writeCache } from '../base/files/cache.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import type { Proof } from './claim.ts';

const KEPT_COMMITS = 300;
const PICTURE = /\.(png|jpe?g|gif|webp)$/i;
const MOST_PICTURES = 20;

/** One stored value. What cannot be read counts as never stored. */
export interface Slot<T> {
  read(): T | undefined;
  write(value: T): void;
}

export const digest = (key: unknown) => createHash('sha256').update(JSON.stringify(key)).digest('hex').slice(0, 20);

export const folderOfCommit = (checkout: Checkout, commit: string) => repoData(checkout, 'proofs', 'commits', commit);

function slotAt<T>(path: string, schema: z.ZodType<T>): Slot<T> {
  return {
    read: () => schema.safeParse(readJsonIfSound(path)).data,
    write: (value) => writeCache(path, value as object),
  };
}

/** `key` is all that the value depends on, besides the commit. */
export function commitSlot<T>(checkout: Checkout, commit: string, key: unknown, schema: z.ZodType<T>): Slot<T> {
  return slotAt(join(folderOfCommit(checkout, commit), `${digest(key)}.json`), schema);
}

export function branchSlot<T>(checkout: Checkout, branch: string, name: string, schema: z.ZodType<T>): Slot<T> {
  return slotAt(repoData(checkout, 'proofs', 'branches', `${digest(branch)}-${name}.json`), schema);
}

const OUTCOMES = ['failed', 'needs-look', 'cannot-run'] as const;
export const storedProof = z.object({
  head: z.string(),
  mergeBase: z.string(),
  outcome: z.enum([...OUTCOMES, 'proven', 'unverified']),
  objections: z.array(
    z.object({
      reason: z.string(),
      outcome: z.enum(OUTCOMES),
      advice: z.string().optional(),
      evidence: z.string().optional(),
    }),
  ),
  facts: proofSchema.omit({ commit: true, outcome: true }),
  tier: z.string().optional(),
  pictures: z.array(z.string()),
});

/** The commit's latest proof, without any check's output. */
export const proofSlot = (checkout: Checkout, commit: string): Slot<Proof> =>
  commitSlot<Proof>(checkout, commit, 'proof', storedProof);

/** What the builder of a branch has been told of. */
export const toldSlot = (checkout: Checkout, branch: string) =>
  branchSlot(checkout, branch, 'told', z.array(z.string()));

export function forgetOldCommits(checkout: Checkout): void {
  const folder = repoData(checkout, 'proofs', 'commits');
  const names = existsSync(folder) ? readdirSync(folder) : [];
  if (names.length <= KEPT_COMMITS) return;
  const newestFirst = names
    .map((name) => ({ name, at: statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.at - a.at);
  for (const { name } of newestFirst.slice(KEPT_COMMITS)) rmSync(join(folder, name), { recursive: true, force: true });
}

/** Where the commit's checks leave their pictures. */
export const evidenceFolder = (checkout: Checkout, commit: string) =>
  join(folderOfCommit(checkout, commit), 'evidence');

export function picturesOf(checkout: Checkout, commit: string): string[] {
  const folder = evidenceFolder(checkout, commit);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  // Not a link, which could hand the judge any file of the machine.
  const found = readdirSync(folder, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && PICTURE.test(entry.name),
  );
  return found
    .map((entry) => join(entry.parentPath, entry.name))
    .sort()
    .slice(0, MOST_PICTURES);
}
