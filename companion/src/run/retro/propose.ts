// Turns what keeps coming back into pending brain notes, each only once, even if a person drops it.

import { clip } from '../../../../action/src/map/escape.ts';
import { readConfig } from '../../base/config/config.ts';
import { writeCache } from '../../base/files/cache.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import { type Checkout, repoData } from '../../base/git/checkout.ts';
import { counted, oneLine, someOf } from '../../base/text/wording.ts';
import { brainOf, hasFolder, PENDING_FILE } from '../../brain/folder.ts';
import { SUMMARY_LIMIT } from '../../brain/note.ts';
import type { PendingNote } from '../../brain/pending.ts';
import { addPendingNote } from '../../brain/write.ts';
import { liveClaim } from '../claim.ts';
import { describeRecurrence } from './render.ts';
import type { Recurrence } from './retro.ts';

export interface Proposal {
  /** The titles of the notes that were written. */
  proposed: string[];
  advice?: string;
}

export async function propose(checkout: Checkout, recurring: Recurrence[], { dryRun = false }): Promise<Proposal> {
  const path = repoData(checkout, 'proposed.json');
  const known = (readJsonIfSound(path) ?? []) as string[];
  const fresh = recurring.filter(({ id }) => !known.includes(id));
  if (fresh.length === 0) return { proposed: [] };
  const brain = brainOf(checkout, readConfig());
  const notes = counted(fresh.length, 'note');
  const later = (when: string) => ({ proposed: [], advice: `${notes} will be proposed ${when}.` });
  if (dryRun) return later('without --dry-run');
  if (!hasFolder(brain)) return later('once there is a brain: run `yah brain init`');
  // A run stops at a change that it did not make.
  if ((await liveClaim(checkout))?.root === checkout.root) return later('when no run is working in this checkout');
  for (const recurrence of fresh) {
    await addPendingNote(brain, noteOf(recurrence));
    known.push(recurrence.id);
    writeCache(path, known);
  }
  return {
    proposed: fresh.map((each) => noteOf(each).title),
    advice: `Proposed ${notes} in ${brain.dir}/${PENDING_FILE}. Accept or drop with \`yah brain pending\`, then commit.`,
  };
}

function noteOf(recurrence: Recurrence): PendingNote {
  const { source, subject, subjects, detail, branches } = recurrence;
  const titles = {
    judge: `Recurring finding: ${clip(detail, 80)}`,
    gate: `The ${subject} gate keeps refusing`,
    check: `The check ${subject} keeps failing`,
    ci: `The CI check ${subject} keeps failing`,
  };
  return {
    title: titles[source],
    summary: clip(describeRecurrence(recurrence), SUMMARY_LIMIT),
    detail: `Last seen: ${oneLine(detail)}`,
    tags: ['retro'],
    paths: source === 'judge' ? subjects.filter(Boolean) : [],
    source: `yah retro, from ${someOf(branches, 5)}`,
  };
}
