// Lock, read again, and hand each edit to the store that it is for.
import { withLock } from '../base/files/lock.ts';
import { type Checkout, currentBranch } from '../base/git/checkout.ts';
import { listBeads, saveBeads } from './beads/database.ts';
import { editBeads } from './beads/edit.ts';
import { type BeadsHome, findBeads } from './beads/folder.ts';
import { fileWins, joinStates } from './beads/join.ts';
import { editStateFile } from './edit-state-file.ts';
import { findHome } from './home.ts';
import { recover } from './live.ts';
import { unreadableRefusal } from './locate.ts';
import { lockPath, mainCheckout } from './places.ts';
import { type Edit, type Edits, editsFor, type State } from './state.ts';
import { readStateFile } from './state-file.ts';
import { savePlanSummary } from './summary.ts';

export function editUnderLock(checkout: Checkout, edits: Edits): Promise<State> {
  return withLock(lockPath(checkout), async () => {
    // A slice that outlives its driver must not bring the plan back into git's sight.
    if (!process.env.YAH_RUN) await recover(checkout);
    const beads = findBeads(checkout);
    const state = beads ? await editWithBeads(checkout, beads, edits) : editStateFile(checkout, edits);
    const isShared = findHome(checkout).owner.root === checkout.mainRoot;
    for (const each of new Set([checkout, ...(isShared ? [mainCheckout(checkout)] : [])])) savePlanSummary(each, state);
    return state;
  });
}

async function editWithBeads(checkout: Checkout, home: BeadsHome, edits: Edits): Promise<State> {
  const [file, branch] = [await readStateFile(checkout), currentBranch(checkout)];
  const mayWriteBeads = !fileWins(file) && !(Array.isArray(edits) && edits.length === 0);
  const listing = await listBeads(checkout, home, { fresh: mayWriteBeads });
  const before = joinStates(file, listing, branch);
  const wanted = editsFor(edits, before);
  const editFile = (some: Edit[]) => (some.length > 0 ? editStateFile(checkout, some) : file);
  if (listing.kind === 'listed') {
    const { beads, forFile } = editBeads(listing.beads, wanted, { file, branch });
    return joinStates(editFile(forFile), await saveBeads(checkout, home, listing.beads, beads), branch);
  }
  // Someone without bd may keep a plan of their own. A bd that fails must not send the plan elsewhere.
  const needsBeads = (edit: Edit) => (listing.kind === 'failed' ? edit.set !== 'aim' : 'phase' in edit && edit.phase);
  if (listing.kind !== 'turned-off' && !fileWins(file) && wanted.some(needsBeads)) throw unreadableRefusal(before);
  return joinStates(editFile(wanted), listing, branch);
}
