// The way in to the plan for everything else. `State` and `Edit` know nothing of Markdown, so a second store
// would be chosen here, in `readState` and `editState`.
import type { Checkout } from '../git/checkout.ts';
import { planPathsOf } from './plan-file-copy.ts';
import type { Edits, State } from './state.ts';
import { readStateFile } from './state-file.ts';

export const readState: (checkout: Checkout) => Promise<State> = readStateFile;

/** Makes all the edits or none, and answers with the new state. */
export async function editState(checkout: Checkout, edits: Edits): Promise<State> {
  // Loaded here, so that readers do not pay for the lock and the writers.
  const { editStateFile } = await import('./edit-state-file.ts');
  return editStateFile(checkout, edits);
}

/** STATE.md and the plan file, as git spells them. */
export async function planPaths(checkout: Checkout): Promise<string[]> {
  return planPathsOf(checkout, await readState(checkout));
}
