// Makes edits under the plan's lock: it reads the plan again, then changes the state file or the beads.

import { join } from 'node:path';
import { writeCache } from '../base/files/cache.ts';
import { withLock } from '../base/files/lock.ts';
import { readIfPresent } from '../base/files/read.ts';
import { encodeLike } from '../base/files/text.ts';
import { writeAtomically } from '../base/files/write.ts';
import { type Checkout, currentBranch, repoData } from '../base/git/checkout.ts';
import { listBeads, saveBeads } from './beads/database.ts';
import { editBeads } from './beads/edit.ts';
import { type BeadsHome, findBeads } from './beads/folder.ts';
import { fileWins, joinStates } from './beads/join.ts';
import { unreadableRefusal } from './locate.ts';
import { applyEdit } from './markdown/edit.ts';
import { droppedEntries } from './markdown/edit-next.ts';
import { beyondLimits } from './markdown/limits.ts';
import { excludePath, lockPath, mainCheckout } from './paths.ts';
import { type Edit, type Edits, editsFor, type State } from './state.ts';
import { findStateFile, type OpenedStateFile, openStateFile, readStateFile, stateOf } from './state-file.ts';
import { savePlanSummary } from './summary.ts';

export function editUnderLock(checkout: Checkout, edits: Edits): Promise<State> {
  return withLock(lockPath(checkout), async () => {
    const beads = findBeads(checkout);
    const state = beads ? await editWithBeads(checkout, beads, edits) : editStateFile(checkout, edits);
    const isShared = findStateFile(checkout).owner.root === checkout.mainRoot;
    for (const each of new Set([checkout, ...(isShared ? [mainCheckout(checkout)] : [])])) savePlanSummary(each, state);
    return state;
  });
}

/** Call it under the plan's lock. */
export function editStateFile(checkout: Checkout, edits: Edits): State {
  const opened = openStateFile(checkout);
  const text = editedText(opened, edits);
  if (text !== opened.text) saveStateFile(opened, text);
  return stateOf({ ...opened, text });
}

export function editedText(opened: OpenedStateFile, edits: Edits): string {
  if (opened.text === undefined) throw unreadableRefusal(stateOf(opened));
  const wanted = editsFor(edits, stateOf(opened));
  const text = wanted.reduce((edited, edit) => applyEdit(edited, edit, opened.reader), opened.text);
  if (beyondLimits(text)) throw unreadableRefusal(stateOf({ ...opened, text }));
  return text;
}

export function saveStateFile({ owner, name, file, text: before = '' }: OpenedStateFile, text: string): void {
  // A new dated entry pushes out the oldest, which may hold a person's notes and be in no commit.
  const [dropped, history] = [droppedEntries(before, text), repoData(owner, 'kept', 'old-entries.md')];
  if (dropped) writeCache(history, (readIfPresent(history) ?? '') + dropped);
  const excludes = readIfPresent(excludePath(owner)) ?? '';
  // A state file that yah creates stays untracked.
  if (!file && !excludes.split(/\r?\n/).includes(`/${name}`))
    writeAtomically(excludePath(owner), `${excludes.replace(/[^\n]$/, '$&\n')}/${name}\n`);
  writeAtomically(file?.path ?? join(owner.root, name), encodeLike(file?.bytes, text, name));
}

async function editWithBeads(checkout: Checkout, home: BeadsHome, edits: Edits): Promise<State> {
  const [file, branch] = [readStateFile(checkout), currentBranch(checkout)];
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
