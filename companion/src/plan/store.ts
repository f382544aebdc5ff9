// The way in to the plan for everything else, whether it is in the state file or in beads.
import type { Checkout } from '../base/git/checkout.ts';
import { BEADS_FOLDER, findBeads } from './beads/folder.ts';
import { planPathsOf } from './plan-file-copy.ts';
import { readState } from './read-state.ts';
import type { Edits, State } from './state.ts';

export { readState };

/** Makes all the edits, or none if one is refused, and answers with the new state. */
export async function editState(checkout: Checkout, edits: Edits): Promise<State> {
  // Loaded here, so that readers do not pay for the lock and the writers.
  const { editUnderLock } = await import('./edit-state.ts');
  return editUnderLock(checkout, edits);
}

/** STATE.md, the plan file and bd's folder, as git spells them. A folder ends in a slash. */
export async function planPaths(checkout: Checkout): Promise<string[]> {
  return [...planPathsOf(checkout, await readState(checkout)), ...(findBeads(checkout) ? [BEADS_FOLDER] : [])];
}
