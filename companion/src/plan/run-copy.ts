// The plan as a run reads and edits it. A person's edit of the state file counts at once. But they may also stash the
// file, or switch to a branch with an older one or none. That is no edit, and the run then goes on with its own copy.
import { rmSync } from 'node:fs';
import * as z from 'zod';
import { writeCache } from '../base/files/cache.ts';
import { withLock } from '../base/files/lock.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { gitLine } from '../base/git/git.ts';
import { fnv1a } from '../base/text/hash.ts';
import { findBeads } from './beads/folder.ts';
import { editedText, saveStateFile } from './edit-state.ts';
import { lockPath, runCopyPath } from './paths.ts';
import type { Edits, State } from './state.ts';
import { type OpenedStateFile, openStateFile, stateOf } from './state-file.ts';
import { editState, readState } from './store.ts';
import { savePlanSummary } from './summary.ts';

const copySchema = z.object({
  text: z.string(),
  /** The hashes of the versions that the run's own edits replaced. */
  replaced: z.array(z.number()),
  /** When the run started, in milliseconds. */
  since: z.number(),
});
type RunCopy = z.infer<typeof copySchema>;

export interface RunPlan {
  read(): Promise<State>;
  edit(edits: Edits): Promise<unknown>;
  /** Writes the run's copy to the state file, unless that would disturb the person's work. Answers whether the two are now the same. */
  handBack(options?: { overGitsVersion: boolean }): Promise<boolean>;
}

export function followPlan(checkout: Checkout): RunPlan {
  if (findBeads(checkout))
    return { read: () => readState(checkout), edit: (edits) => editState(checkout, edits), handBack: async () => true };
  const since = Date.now();
  let copy = copySchema.safeParse(readJsonIfSound(runCopyPath(checkout))).data;

  /** `isOutOfReach` means that git replaced or removed the file. Writing it then could make `git stash pop` fail. */
  async function look(): Promise<{ opened: OpenedStateFile; current?: RunCopy; isOutOfReach: boolean }> {
    const opened = openStateFile(checkout);
    const { text, file } = opened;
    if (text === undefined) return { opened, isOutOfReach: false };
    const theirs = { opened, current: { text, replaced: [], since }, isOutOfReach: false };
    if (!copy) return theirs;
    if (text === copy.text) return { ...theirs, current: copy };
    const isOutOfReach = !file || (await isOldCommitsVersion(opened, copy.since));
    return isOutOfReach || copy.replaced.includes(fnv1a(text)) ? { opened, current: copy, isOutOfReach } : theirs;
  }

  const save = (edits: Edits, overGitsVersion = false) =>
    withLock(lockPath(checkout), async () => {
      const { opened, current, isOutOfReach } = await look();
      const text = editedText({ ...opened, text: current?.text }, edits);
      const replaced = [...(current?.replaced ?? []), fnv1a(current?.text ?? '')];
      copy = text === current?.text ? current : { text, replaced, since: current?.since ?? since };
      if (isOutOfReach && !overGitsVersion) {
        writeCache(runCopyPath(checkout), copy);
        return false;
      }
      if (text !== opened.text) saveStateFile(opened, text);
      savePlanSummary(checkout, stateOf({ ...opened, text }));
      rmSync(runCopyPath(checkout), { force: true });
      return true;
    });

  return {
    async read() {
      // It also upgrades what an older version left.
      if (!copy) await readState(checkout);
      // Under the lock, or this could forget an edit that a step makes meanwhile.
      return withLock(lockPath(checkout), async () => {
        const { opened, current } = await look();
        copy = current ?? copy;
        return stateOf({ ...opened, text: current?.text });
      });
    },
    edit: (edits) => save(edits),
    handBack: async (options) => !copy || save([], options?.overGitsVersion),
  };
}

async function isOldCommitsVersion({ owner: { root }, name }: OpenedStateFile, since: number): Promise<boolean> {
  const [changed, committedAt] = await Promise.all([
    gitLine(root, ['status', '--porcelain', '--ignored', '--untracked-files=all', '--', name]),
    gitLine(root, ['log', '-1', '--no-show-signature', '--format=%ct', '--', name], { accept: [128] }),
  ]);
  return changed === '' && Number(committedAt) * 1000 <= since;
}
