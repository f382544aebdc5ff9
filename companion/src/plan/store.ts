// The way in to the plan for everything else, whether it is in the state file or in beads.
import { existsSync } from 'node:fs';
import { type Checkout, currentBranch } from '../base/git/checkout.ts';
import { objectId } from '../base/git/git.ts';
import { BEADS_FOLDER, findBeads } from './beads/folder.ts';
import { oldLivePlanPath, planPathsOf } from './paths.ts';
import { readSliceState } from './slice-state.ts';
import type { Edits, State } from './state.ts';
import { readStateFile } from './state-file.ts';

export async function readState(checkout: Checkout): Promise<State> {
  const given = readSliceState(checkout);
  if (given) return given;
  await upgrade(checkout);
  const beads = findBeads(checkout);
  const file = readStateFile(checkout);
  if (!beads) return file;
  const [{ listBeads }, { joinStates }] = await Promise.all([import('./beads/database.ts'), import('./beads/join.ts')]);
  return joinStates(file, await listBeads(checkout, beads), currentBranch(checkout));
}

/** Makes all the edits, or none if one is refused, and answers with the new state. */
export async function editState(checkout: Checkout, edits: Edits): Promise<State> {
  // Loaded here, so that readers do not pay for the lock and the writers.
  if (process.env.YAH_RUN) return (await import('./slice-message.ts')).leaveEdits(checkout, edits);
  await upgrade(checkout);
  return (await import('./edit-state.ts')).editUnderLock(checkout, edits);
}

async function upgrade(checkout: Checkout): Promise<void> {
  if (existsSync(oldLivePlanPath(checkout))) await (await import('./upgrade.ts')).endOldLivePlan(checkout);
}

/** STATE.md, the plan file and bd's folder, as git spells them. A folder ends in a slash. */
export async function planPaths(checkout: Checkout): Promise<string[]> {
  return [...planPathsOf(checkout, await readState(checkout)), ...(findBeads(checkout) ? [BEADS_FOLDER] : [])];
}

/** What a NEXT written now is stamped with. */
export const headStamp = async ({ root }: Checkout) => (await objectId(root, 'HEAD'))?.slice(0, 12);
