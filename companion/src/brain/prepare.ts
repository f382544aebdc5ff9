// A session's first prompt comes seconds after its start. Meanwhile, the prompt hook can read the notes and ask git.
import { readConfig } from '../base/config/config.ts';
import { requireCheckout } from '../base/git/checkout.ts';
import { committedSince, readChanges } from './changes.ts';
import { brainOf } from './folder.ts';
import { readSearchable } from './read.ts';
import { focusOf } from './recall.ts';

const NOTES_AT_ONCE = 100;
/** In a long history each note costs a diff. Those that are left are looked at if a prompt recalls them. */
const BUDGET_MS = 3_000;

/** Fills the caches that recall reads, for any prompt. */
export function prepareRecall(root: string): void {
  const deadline = Date.now() + BUDGET_MS;
  const checkout = requireCheckout(root);
  const brain = brainOf(checkout, readConfig());
  const watching = readSearchable(brain).filter(({ status, paths }) => status === 'active' && paths.length > 0);
  if (watching.length === 0) return;
  const changes = readChanges(brain, focusOf(checkout).base);
  for (let from = 0; from < watching.length && Date.now() < deadline; from += NOTES_AT_ONCE) {
    committedSince(brain, watching.slice(from, from + NOTES_AT_ONCE), changes);
  }
}
