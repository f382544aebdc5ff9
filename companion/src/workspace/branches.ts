// The phase branches as a run has them. The person's branch of the same name is read once, when the run starts, so
// nothing that they commit meanwhile is built on or pushed. It follows the run's while it is not checked out.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Checkout, currentBranch } from '../base/git/checkout.ts';
import { gitLine, tryGit } from '../base/git/git.ts';
import { readRef } from '../base/git/refs.ts';
import { listWorktrees } from '../base/git/worktrees.ts';
import { fetchFromClone, NO_HOOKS, updateRefs } from './git-folder.ts';
import { keepCommit } from './kept-commits.ts';
import { type CloneRecord, cloneAt, isInUse, isWhole, readRecords, saveRecord } from './records.ts';

/** RUNS has the run's tip of each branch, and KNOWN the person's tip when a run last saw it. Both go once the two agree. */
const RUNS = 'refs/yah/heads/';
const KNOWN = 'refs/yah/known/';
const THEIRS = 'refs/heads/';
const ORIGINS = 'refs/remotes/origin/';

export const runsRefOf = (branch: string) => RUNS + branch;

export type RunBranches = Awaited<ReturnType<typeof readRunBranches>>;

/** A run that goes on after waiting passes the refs that it had `before`, and then takes only new commits that were pushed. */
export async function readRunBranches(checkout: Checkout, before?: ReadonlyMap<string, string | undefined>) {
  const folders = [THEIRS, RUNS, KNOWN, ...(before ? [ORIGINS] : [])];
  const listed = await gitLine(checkout.root, ['for-each-ref', '--format=%(refname) %(objectname)', ...folders]);
  const refs = new Map(listed.split('\n').map((line) => line.split(' ') as [string, string | undefined]));
  for (const [ref, commit] of refs) {
    if (before && ref.startsWith(THEIRS) && commit !== refs.get(ORIGINS + ref.slice(THEIRS.length)))
      refs.set(ref, before.get(ref));
  }
  const tipsOf = (branch: string) => {
    const [theirs, runs, known] = [THEIRS, RUNS, KNOWN].map((folder) => refs.get(folder + branch));
    if (runs === undefined || runs === known) return { tip: theirs };
    return { tip: runs, toMerge: theirs === known ? undefined : theirs };
  };
  const contains = async (head: string, other: string) =>
    (await gitLine(checkout.root, ['merge-base', head, other], { accept: [1] })) === other;
  const write = async (changes: Record<string, string | undefined>) => {
    const entries = Object.entries(changes);
    await updateRefs(checkout, entries);
    for (const [ref, commit] of entries) refs.set(ref, commit);
  };

  /** Moves the person's branch to the run's tip, unless they have it checked out or have moved it themselves. */
  async function updateTheirs(branch: string): Promise<boolean> {
    const { tip, toMerge } = tipsOf(branch);
    const theirs = readRef(checkout, THEIRS + branch);
    if (tip && theirs !== tip) {
      if (toMerge || theirs !== refs.get(THEIRS + branch) || (await isCheckedOut(checkout, branch))) return false;
      const moved = await tryGit(checkout.root, [...NO_HOOKS, 'branch', '--force', '--no-track', branch, tip]);
      if (moved.exitCode !== 0) return false;
    }
    refs.set(THEIRS + branch, tip);
    await write({ [RUNS + branch]: undefined, [KNOWN + branch]: undefined });
    return true;
  }

  return {
    refs: refs as ReadonlyMap<string, string | undefined>,
    tip: (branch: string) => tipsOf(branch).tip,
    /** The person's tip, where both they and an earlier run have moved the branch. */
    toMerge: (branch: string) => tipsOf(branch).toMerge,

    /** `from` is the commit that the work started on. */
    async save(branch: string, commit: string, from: string | undefined): Promise<void> {
      const { tip, toMerge } = tipsOf(branch);
      const theirs = refs.get(THEIRS + branch);
      const isTakenIn = !theirs || (!toMerge && tip === from) || (await contains(commit, theirs));
      await write({ [RUNS + branch]: commit, [KNOWN + branch]: isTakenIn ? theirs : undefined });
      await updateTheirs(branch);
    },

    /** At the end of a run. Answers with the branches that are behind the run's, each with the ref that has its work. */
    async handBack(): Promise<{ branch: string; ref: string }[]> {
      const behind = [];
      for (const [ref, commit] of [...refs]) {
        const branch = ref.slice(RUNS.length);
        if (commit && ref.startsWith(RUNS) && !(await updateTheirs(branch))) behind.push({ branch, ref });
      }
      return behind;
    },
  };
}

async function isCheckedOut(checkout: Checkout, branch: string): Promise<boolean> {
  // While git holds the index, the person may be switching to it.
  const isBusy = ({ gitDir }: Checkout) => existsSync(join(gitDir, 'index.lock'));
  return (await listWorktrees(checkout)).some((each) => currentBranch(each) === branch || isBusy(each));
}

/** Takes what was committed on a build clone's branch. Answers with the ref that keeps any commits that this drops. */
export async function takeCommits(checkout: Checkout, branches: RunBranches, record: CloneRecord) {
  const { branch, commit: from } = record;
  const commit = branch && readRef(cloneAt(record), THEIRS + branch);
  if (!commit || commit === from) return undefined;
  await fetchFromClone(checkout, cloneAt(record), commit);
  const drops = from && (await gitLine(checkout.root, ['rev-list', '-1', from, '--not', commit]));
  const keptOn = drops ? await keepCommit(checkout, from) : undefined;
  await branches.save(branch, commit, from);
  record.commit = commit;
  saveRecord(checkout, record);
  return keptOn;
}

/** Takes what sessions committed before their run was killed. */
export async function takeLeftCommits(checkout: Checkout): Promise<void> {
  const branches = await readRunBranches(checkout);
  for (const record of readRecords(checkout))
    if (isWhole(record) && !isInUse(record)) await takeCommits(checkout, branches, record);
}
