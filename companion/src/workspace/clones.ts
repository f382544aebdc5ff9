// A run's workspace: build clones, where sessions write, and proof clones, where the driver checks one commit.
// Both are kept between phases and runs, so that setup is paid for again only when a lockfile changes.

import { readFileSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { writeCache } from '../base/files/cache.ts';
import { readIfPresent } from '../base/files/read.ts';
import { type Checkout, currentBranch, isMerging } from '../base/git/checkout.ts';
import { listUntracked, readWorkingState } from '../base/git/files.ts';
import { git, gitRecords, tryGit } from '../base/git/git.ts';
import { findFilesToGive, giveFiles, writeExcludes } from './copied-files.ts';
import { asInstalled, installDependencies, removeBuildOutput } from './dependencies.ts';
import { editableFolders, environmentIn } from './environment.ts';
import {
  copyGitSettings,
  copyTags,
  createGitFolder,
  deleteRefs,
  downloadContent,
  NO_HOOKS,
  updateRefs,
  writeRefs,
} from './git-folder.ts';
import { keepEverything, keepStrayCommits } from './kept-commits.ts';
import { type CloneRecord, cloneAt, hasLostGitFolder, isWhole, release, reserve, saveRecord } from './records.ts';
import { noteCheckOutput, removeStrays } from './strays.ts';
import { hasSubmodules, removeDroppedSubmodules, updateSubmodules } from './submodules.ts';

export interface CloneRequest {
  commit: string;
  /** The branches that the commit stands on besides the trunk, with their tips. */
  bases?: Record<string, string>;
  /** The commits that are about to be merged in there. */
  toMerge?: string[];
  /** The policy's `commands.setup`. */
  setup?: string;
  /** Where clones go, in place of the usual folder. */
  folder?: string;
  /** Whether a slice left a message there that the driver has not read. That clone stays with its phase. */
  hasMessage?(clone: Checkout): boolean;
  /** More for git to ignore there, as patterns. */
  ignored?: string[];
  /** What setup, and all else that runs there, gets besides this process's environment. */
  env?(clone: Checkout): NodeJS.ProcessEnv;
  signal?: AbortSignal;
  timeoutMs?: number;
  say?(text: string): void;
}

export interface Clone extends Checkout {
  /** For every command that runs there. */
  env: NodeJS.ProcessEnv;
  /** Why its dependencies or a submodule are not there. */
  problem?: string;
}

export interface ProofClone extends Clone {
  /** Removes what checks have written, ignored files included. */
  removeStrays(): Promise<void>;
  /** Runs setup again if it builds the project. For a caller that has checked out other files. */
  rebuild(): Promise<void>;
}

export interface BuildClone extends Clone {
  record: CloneRecord;
  /** Updates submodules and dependencies, which a merge may have changed. */
  refresh(): Promise<void>;
  /** Keeps the files that `work` creates out of commits. */
  ignoringNewFiles<T>(work: () => Promise<T>): Promise<T>;
  release(): void;
}

const SETUP_TIMEOUT_MS = 30 * 60_000;
const CHECKOUT = [...NO_HOOKS, '-c', 'checkout.workers=0', 'checkout', '--quiet', '--no-recurse-submodules'];

const isIn = (folder: string | undefined, { path }: CloneRecord) => !folder || relative(folder, dirname(path)) === '';

/** Runs `work` in a clone that holds the commit, the person's `.env` files, what setup made, and nothing else. */
export async function withProofClone<T>(
  checkout: Checkout,
  request: CloneRequest,
  work: (clone: ProofClone) => Promise<T>,
): Promise<T> {
  const { folder } = request;
  const choose = async (free: CloneRecord[]) => free.find((each) => isIn(folder, each));
  const record = await reserve(checkout, { kind: 'proof', folder, choose });
  const clone = cloneAt(record);
  try {
    const { install, ...prepared } = await prepare(checkout, record, request, async () => {
      await git(clone.root, [...CHECKOUT, '--force', '--detach', request.commit]);
      removeBuildOutput(record);
      await removeStrays(record);
    });
    const rebuild = async () => {
      // A failure leaves nothing built, which the checks then report.
      if (removeBuildOutput(record)) await install();
    };
    const result = await work({ ...clone, ...prepared, rebuild, removeStrays: () => removeStrays(record) });
    await noteCheckOutput(record);
    return result;
  } finally {
    release(checkout, record);
  }
}

/** A clone with the branch checked out at the commit. What a session left uncommitted on that branch is still there. */
export async function openBuildClone(checkout: Checkout, branch: string, request: CloneRequest): Promise<BuildClone> {
  const isTaken = async (each: CloneRecord) => request.hasMessage?.(cloneAt(each)) || isUnfinished(each);
  const choose = async (free: CloneRecord[]) => {
    const own = free.find((each) => each.branch === branch && isWhole(each));
    if (own && (isIn(request.folder, own) || (await isTaken(own)))) return own;
    for (const each of free) if (isIn(request.folder, each) && !(await isTaken(each))) return each;
    return undefined;
  };
  const record = await reserve(checkout, { kind: 'build', folder: request.folder, choose });
  const clone: BuildClone = {
    ...cloneAt(record),
    env: {},
    record,
    async refresh() {
      const commit = record.commit ?? request.commit;
      // Git leaves a submodule where it was, and the next commit would then undo the merge's move of it.
      const checkOut = () => updateSubmodules(checkout.root, clone.root, false);
      Object.assign(clone, await prepare(checkout, record, { ...request, commit }, checkOut));
    },
    async ignoringNewFiles(work) {
      const list = () => gitRecords(clone.root, ['ls-files', '-z', '--others', '--exclude-standard']);
      const before = new Set(await list());
      const result = await work();
      record.byProducts.push(...(await list()).filter((path) => !before.has(path)));
      saveRecord(checkout, record);
      writeExcludes(checkout, record, request.ignored ?? []);
      return result;
    },
    release: () => release(checkout, record),
  };
  try {
    const checkOut = () => switchBuildClone(checkout, record, branch, request);
    return Object.assign(clone, await prepare(checkout, record, request, checkOut));
  } catch (error) {
    clone.release();
    throw error;
  }
}

async function isUnfinished(record: CloneRecord): Promise<boolean> {
  if (!isWhole(record)) return hasLostGitFolder(record);
  const { head, changes } = await readWorkingState(cloneAt(record));
  return changes.length > 0 || head !== record.commit || isMerging(cloneAt(record));
}

async function switchBuildClone(checkout: Checkout, record: CloneRecord, branch: string, request: CloneRequest) {
  const clone = cloneAt(record);
  const isOnBranch = currentBranch(clone) === branch;
  if (isOnBranch && record.commit === request.commit) return;
  const args = [...CHECKOUT, '--no-track', '-B', branch, request.commit];
  const wasLeft = record.branch === branch && !isOnBranch;
  if (record.branch && record.branch !== branch) await clearForAnotherBranch(record);
  // Git carries uncommitted files along, and refuses where they would be overwritten.
  if (wasLeft || isMerging(clone) || (await tryGit(clone.root, args)).exitCode !== 0) {
    if (record.commit) request.say?.(await keepEverything(checkout, record));
    for (const name of ['rebase-merge', 'rebase-apply'])
      rmSync(join(clone.gitDir, name), { recursive: true, force: true });
    await git(clone.root, [...args, '--force']);
  }
  record.branch = branch;
}

/** The earlier phase's work is in the person's repository. Its branch could block a new name, and its stash be popped. */
async function clearForAnotherBranch(record: CloneRecord) {
  const clone = cloneAt(record);
  await updateRefs(clone, [['HEAD', record.commit]]);
  await deleteRefs(clone, [...record.refs, `refs/heads/${record.branch}`, 'refs/stash']);
  record.refs = [];
}

async function prepare(
  checkout: Checkout,
  record: CloneRecord,
  request: CloneRequest,
  checkOut: () => Promise<unknown>,
) {
  const { commit, bases = {}, toMerge = [], say = () => {}, timeoutMs = SETUP_TIMEOUT_MS } = request;
  const clone = cloneAt(record);
  const configPath = join(clone.gitDir, 'config');
  if (!isWhole(record)) {
    Object.assign(record, { commit: undefined, branch: undefined, refs: [], installedFrom: undefined, gitConfig: '' });
    await createGitFolder(checkout, clone);
  }
  // A session may have turned signing or hooks off, which must not last into every later run.
  if (record.gitConfig) writeCache(configPath, record.gitConfig);
  // A session's git may have been killed, and nothing else works here.
  for (const name of ['index.lock', 'HEAD.lock']) rmSync(join(clone.gitDir, name), { force: true });
  const renewTags = async () => {
    // Before the tags, the trunk and HEAD are set again.
    if (record.kind === 'build' && record.commit)
      for (const note of await keepStrayCommits(checkout, record)) say(note);
    await copyTags(checkout, clone);
  };
  const [settings, theirs] = await Promise.all([
    copyGitSettings(checkout, clone),
    listUntracked(checkout),
    renewTags(),
  ]);
  if (record.commit !== commit || toMerge.length > 0)
    await downloadContent(checkout, commit, [...Object.values(bases), ...toMerge], settings);
  await checkOut();
  if (record.kind === 'build') await removeDroppedSubmodules(record);
  const hasMoved = record.commit !== commit;
  record.commit = commit;
  record.reflogLength = readIfPresent(join(clone.gitDir, 'logs', 'HEAD'))?.length;
  saveRecord(checkout, record);

  const [listed, paths, missing] = await Promise.all([
    gitRecords(clone.root, ['ls-files', '-z']),
    findFilesToGive(checkout, clone, theirs, settings.get('core.hookspath')),
    hasSubmodules(clone.root) && (hasMoved || record.kind === 'proof' || !(await isUnfinished(record)))
      ? updateSubmodules(checkout.root, clone.root, record.kind === 'proof')
      : [],
    writeRefs(checkout, record, commit, bases),
  ]);
  const tracked = new Set(listed);
  // `.worktreeinclude` may name installed packages. Those are copied whole, with their paths pointed at the clone.
  const packages = request.setup ? [] : theirs.filter((path) => asInstalled(checkout, path));
  const files = paths.filter((path) => !packages.some((folder) => path.startsWith(folder)));
  for (const path of giveFiles(checkout, record, files, tracked))
    say(`A file was changed in ${clone.root} and is yours again there. The changed copy is ${path}.`);
  writeExcludes(checkout, record, request.ignored ?? []);
  const editable = await editableFolders(checkout, listed);
  const added = request.env?.(clone) ?? {};
  const env = () => environmentIn(clone, checkout, added, editable);
  const virtualEnv = added.VIRTUAL_ENV ?? process.env.VIRTUAL_ENV;
  const isSparse = settings.get('core.sparsecheckout') === 'true';
  const installation = { ...request, env, virtualEnv, isSparse, timeoutMs, tracked, theirs, say };
  const install = async () => {
    const failure = await installDependencies(checkout, record, installation);
    writeExcludes(checkout, record, request.ignored ?? []);
    return failure;
  };
  const failure = await install();
  record.gitConfig = readFileSync(configPath, 'utf8');
  saveRecord(checkout, record);
  const lacking = missing.map(
    (each) =>
      `The submodule ${each.path} is at ${each.commit.slice(0, 7)}, a commit that its repository does not have.`,
  );
  return { env: env(), install, problem: [...lacking, failure].filter(Boolean).join('\n') || undefined };
}
