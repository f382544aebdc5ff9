// Read again, edit, and replace the file in one step.

import { join } from 'node:path';
import { encodeLike } from '../base/files/text.ts';
import { writeAtomically } from '../base/files/write.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { localDate } from '../base/text/time.ts';
import { pinned } from './journal.ts';
import { saveLive } from './live.ts';
import { unreadableRefusal } from './locate.ts';
import { applyEdit } from './markdown/edit.ts';
import { beyondLimits } from './markdown/limits.ts';
import { type Edit, type Edits, editsFor, isWhollyUnreadable, type State } from './state.ts';
import { type Opened, openStateFile, stateOf } from './state-file.ts';
import { exclude } from './unseen.ts';

/** Call it under the plan's lock. */
export function editStateFile(checkout: Checkout, edits: Edits): State {
  const opened = openStateFile(checkout);
  const before = stateOf(opened);
  if (opened.text === undefined || (opened.journal && isWhollyUnreadable(before))) throw unreadableRefusal(before);

  const made: Edit[] = [];
  let text = opened.text;
  for (const edit of editsFor(edits, before)) {
    const edited = applyEdit(text, edit, opened.reader);
    if (edited !== text) made.push(pinned(edit, before, localDate(Date.now())));
    text = edited;
  }
  const state = text === opened.text ? before : stateOf({ ...opened, text });
  if (beyondLimits(text)) throw unreadableRefusal(state);
  if (text !== opened.text) save(opened, text, made);
  return state;
}

function save({ owner, name, file, live, journal }: Opened, text: string, edits: Edit[]): void {
  // Encoded even for a run's copy, so that an edit the file could not take is refused now and not at the stop.
  const bytes = encodeLike(file?.bytes, text, name);
  if (live && journal) {
    saveLive({ ...live, journal: { ...journal, edits: [...journal.edits, ...edits], text } });
    return;
  }
  if (!file) exclude(owner, name);
  writeAtomically(file?.path ?? join(owner.root, name), bytes);
}
