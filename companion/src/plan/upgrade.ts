// Version 0.1 hid the plan's files from git during a run, and held back its edits to a tracked state file. This finishes
// the job for such a run that was killed.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { quietly } from '../base/errors.ts';
import { withLock } from '../base/files/lock.ts';
import { readIfPresent, readJsonIfSound } from '../base/files/read.ts';
import { writeAtomically } from '../base/files/write.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { tryGit } from '../base/git/git.ts';
import { isAlive } from '../base/processes.ts';
import { putBack } from './aside.ts';
import { editStateFile, saveStateFile } from './edit-state.ts';
import { excludePath, lockPath, oldLivePlanPath } from './paths.ts';
import { type Edit, isWhollyUnreadable } from './state.ts';
import { openStateFile, stateOf } from './state-file.ts';

interface LivePlan {
  pid: number;
  owner: Checkout;
  runsIn: Checkout;
  hidden: string[];
  /** The working copy as the run last saw it, its edits since, and their result. */
  journal?: { base: string; edits: Edit[]; text: string };
}

export function endOldLivePlan(checkout: Checkout): Promise<void> {
  return withLock(lockPath(checkout), async () => {
    const live = readJsonIfSound(oldLivePlanPath(checkout)) as LivePlan | undefined;
    if (!live || isAlive(live.pid)) return;
    for (const each of [live.owner, live.runsIn].filter(({ root }) => existsSync(join(root, '.git')))) {
      for (const path of live.hidden) await tryGit(each.root, ['update-index', '--no-skip-worktree', '--', path]);
      await putBack(each);
    }
    const excludes = readIfPresent(excludePath(checkout));
    if (excludes)
      writeAtomically(excludePath(checkout), excludes.replace(/^# Until the yah run stops:\r?\n.*\r?\n/gm, ''));

    const opened = openStateFile(checkout);
    if (live.journal && isWhollyUnreadable(stateOf(opened))) return;
    if (live.journal && (!opened.file || opened.text === live.journal.base)) saveStateFile(opened, live.journal.text);
    // A person has changed the file since, so an edit may name a phase that is gone.
    else for (const edit of live.journal?.edits ?? []) quietly(() => editStateFile(checkout, edit));
    rmSync(oldLivePlanPath(checkout));
  });
}
