// A person's word to the next slice. NEXT will not do for that: the slice under way writes over it when it ends.
import { randomUUID } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { writeCache } from '../base/files/cache.ts';
import { ifPresent, readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import { readBranchRecords, successionOf } from '../plan/branch-records.ts';

const noteSchema = z.object({ text: z.string(), plan: z.string().optional(), branch: z.string().optional() });
type SteeringNote = z.infer<typeof noteSchema>;
export type Steering = SteeringNote & { path: string };

const folderOf = (checkout: Checkout) => repoData(checkout, 'steering');

/** One file each, so that a note written while a slice works is not cleared with those that the slice had. */
export function leaveSteering(checkout: Checkout, note: SteeringNote): void {
  writeCache(join(folderOf(checkout), `${Date.now()}-${randomUUID()}.json`), note);
}

/** The notes for a slice on this branch, oldest first. */
export function readSteering(checkout: Checkout, plan: string | undefined, branch: string): Steering[] {
  const names = ifPresent(() => readdirSync(folderOf(checkout))) ?? [];
  return names.toSorted().flatMap((name) => {
    const path = join(folderOf(checkout), name);
    const note = noteSchema.safeParse(readJsonIfSound(path)).data;
    if (!note || note.plan !== plan) return [];
    const isForIt = !note.branch || successionOf(readBranchRecords(checkout), note.branch).includes(branch);
    return isForIt ? { ...note, path } : [];
  });
}

export function clearSteering(notes: Steering[]): void {
  for (const { path } of notes) rmSync(path, { force: true });
}
