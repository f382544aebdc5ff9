import { type Checkout, currentBranch } from '../base/git/checkout.ts';
import { listBeads } from './beads/database.ts';
import { findBeads } from './beads/folder.ts';
import { joinStates } from './beads/join.ts';
import type { State } from './state.ts';
import { readStateFile } from './state-file.ts';

export async function readState(checkout: Checkout): Promise<State> {
  const beads = findBeads(checkout);
  const [listing, file] = await Promise.all([beads && listBeads(checkout, beads), readStateFile(checkout)]);
  return listing ? joinStates(file, listing, currentBranch(checkout)) : file;
}
