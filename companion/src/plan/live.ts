// No run commits the plan. While one is live, git overlooks the plan files, and edits to a tracked state file collect
// in git's common folder. At the stop they go into the working copy.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from '../base/files/lock.ts';
import { readIfPresent } from '../base/files/read.ts';
import { encodeLike } from '../base/files/text.ts';
import { writeAtomically } from '../base/files/write.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import { gitLine, objectId } from '../base/git/git.ts';
import { isAlive } from '../base/processes.ts';
import { filesAside, moverPidPath, putBack, revert } from './aside.ts';
import { BEADS_FOLDER, findBeads } from './beads/folder.ts';
import { type Live, readLive } from './home.ts';
import { livePath, lockPath } from './places.ts';
import { keepPlanFile, planPathsOf } from './plan-file-copy.ts';
import { readState } from './read-state.ts';
import { describeDoubt, isWhollyUnreadable } from './state.ts';
import { openStateFile, stateOf } from './state-file.ts';
import { dropRunExcludes, exclude, gitOn, inIndex, overlook, trackedExports, unstage } from './unseen.ts';

export const saveLive = (live: Live) => writeAtomically(livePath(live.owner), JSON.stringify(live));

/** Takes over from a run that was killed. Does nothing beside a run that still lives. */
export async function beginLivePlan(checkout: Checkout): Promise<void> {
  await withLock(lockPath(checkout), async () => {
    const earlier = readLive(checkout);
    // A checkout has one run at a time, so there an earlier one is gone, whoever has its process id now.
    if (earlier && earlier.runsIn.root !== checkout.root && isAlive(earlier.pid)) return;
    if (earlier) await handBack(earlier);
    await putBack(checkout);
    const opened = openStateFile(checkout);
    if (opened.live) return saveLive({ ...opened.live, pid: process.pid });
    const { owner, name, text } = opened;
    const beads = findBeads(checkout);
    if (!(opened.file || beads) || text === undefined) return;

    const state = beads ? await readState(checkout) : stateOf(opened);
    const planFiles = planPathsOf(checkout, state).filter((path) => opened.file || path !== name);
    const hidden = [...planFiles, ...(await trackedExports(checkout))];
    const [{ tracked }, head] = await Promise.all([inIndex(owner, [name]), objectId(owner.root, 'HEAD')]);
    const journal = tracked.length > 0 ? { base: text, edits: [], text } : undefined;
    const live = { pid: process.pid, owner, runsIn: checkout, name, hidden, head, journal };
    keepPlanFile(checkout, state.plan?.file);
    saveLive(live);
    for (const path of [...planFiles, ...(beads ? [BEADS_FOLDER] : [])]) exclude(checkout, path, { forTheRun: true });
    for (const each of checkoutsOf(live)) {
      await unstage(each, hidden);
      await overlook(each, hidden, true);
    }
  });
}

/** Answers with what a person should know, which is usually nothing. */
export function endLivePlan(checkout: Checkout): Promise<string[]> {
  return withLock(lockPath(checkout), async () => {
    const live = readLive(checkout);
    return live?.pid === process.pid ? handBack(live) : recover(checkout);
  });
}

/** For `yah plan recover`. */
export const recoverPlan = (checkout: Checkout) => withLock(lockPath(checkout), () => recover(checkout));

/** Finishes what a killed process left half done. Call it under the plan's lock. */
export async function recover(checkout: Checkout): Promise<string[]> {
  const live = readLive(checkout);
  if (live) return isAlive(live.pid) ? [] : handBack(live);
  if (filesAside(checkout).length > 0 && !isAlive(Number(readIfPresent(moverPidPath(checkout)))))
    await putBack(checkout);
  return [];
}

async function handBack(live: Live): Promise<string[]> {
  for (const each of checkoutsOf(live)) {
    await putBack(each);
    await overlook(each, live.hidden, false);
    await dropUneditedCopies(each, live);
  }
  dropRunExcludes(live.owner);
  const notes = checkoutsOf(live).flatMap((each) =>
    filesAside(each).map((path) => `Your ${path} waits for the merge to be settled. Then run yah plan recover.`),
  );
  if (live.journal && existsSync(live.owner.root)) {
    const opened = openStateFile(live.owner);
    const state = stateOf(opened);
    const [doubt] = state.doubts;
    if (isWhollyUnreadable(state) && doubt && live.journal.edits.length > 0) {
      return [`${describeDoubt(state, doubt)} Then run yah plan recover, to get the run's edits.`];
    }
    const { file, journal, name } = opened;
    if (journal && journal.text !== journal.base) {
      writeAtomically(file?.path ?? join(live.owner.root, name), encodeLike(file?.bytes, journal.text, name));
    }
    if (journal?.displaced) {
      const path = repoData(live.owner, `displaced-${name}`);
      writeAtomically(path, journal.displaced);
      notes.push(`You and the run changed the same part of ${name}. Yours stands; the run's version is in ${path}.`);
    }
  }
  rmSync(livePath(live.owner));
  return notes;
}

/** The run carried the plan files from branch to branch. Those that nobody edited become this branch's own again. */
async function dropUneditedCopies(checkout: Checkout, { head, hidden, name, owner }: Live): Promise<void> {
  if (!head) return;
  for (const path of hidden.filter((each) => existsSync(join(checkout.root, each)))) {
    const [atStart, now] = await Promise.all([
      objectId(checkout.root, `${head}:${path}`),
      gitOn(checkout, ['hash-object'], [path]),
    ]);
    if (atStart !== now) continue;
    // An older branch's state file would be an older plan.
    if (path === name && checkout.root === owner.root && !(await hasNewerCopy(checkout, path, head))) continue;
    await revert(checkout, [path]);
  }
}

async function hasNewerCopy(checkout: Checkout, path: string, start: string): Promise<boolean> {
  const sharedHistory = await gitLine(checkout.root, ['merge-base', start, 'HEAD'], { accept: [1] });
  return sharedHistory === start && (await inIndex(checkout, [path])).tracked.length > 0;
}

function checkoutsOf({ owner, runsIn }: Live): Checkout[] {
  return (owner.root === runsIn.root ? [owner] : [owner, runsIn]).filter(({ root }) => existsSync(root));
}
