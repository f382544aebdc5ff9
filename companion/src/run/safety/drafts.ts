import { lstatSync, mkdirSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Checkout, repoData } from '../../base/git/checkout.ts';
import { readWorkingState } from '../../base/git/files.ts';
import { planPaths } from '../../plan/store.ts';

/** How an atomic write names its draft, beside the file that it is about to replace. */
const DRAFT_ENDING = /\.(\d{5,10}|yah-tmp)$/;
const LONGEST_WRITE_MS = 60_000;

/**
 * A run that is killed while it saves a plan file leaves the draft, which would pass for a person's new file.
 * It is moved to git's folder and not deleted, in case it is a person's after all.
 */
export async function clearDrafts(checkout: Checkout, killedAt: number): Promise<void> {
  const [{ changes }, planFiles] = await Promise.all([readWorkingState(checkout), planPaths(checkout)]);
  for (const { path, status } of changes) {
    if (status !== 'added' || !DRAFT_ENDING.test(path) || !planFiles.includes(path.replace(DRAFT_ENDING, ''))) continue;
    const draft = join(checkout.root, path);
    if (Math.abs(lstatSync(draft).ctimeMs - killedAt) > LONGEST_WRITE_MS) continue;
    mkdirSync(repoData(checkout, 'drafts'), { recursive: true });
    renameSync(draft, repoData(checkout, 'drafts', basename(path)));
  }
}
