// What the rails do inside git's pre-push and commit hooks. Each answers with the lines to print and whether to go on.
import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findCheckout } from '../../base/git/checkout.ts';
import { askGit, recordsIn } from '../../base/git/git.ts';
import { findLeak } from '../../base/secrets/leaks.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { stampOf, unstageForbidden } from './never-commit.ts';
import { changedInAPause, PAUSES_FILE } from './pauses.ts';
import { loadRules, recordRefusal } from './rails-folder.ts';

export interface HookAnswer {
  proceed: boolean;
  messages: string[];
}

interface Push {
  cwd: string;
  /** Its name, or the URL again where it has none. */
  remote: string;
  url: string;
  /** The hook's stdin: `<local ref> <local commit> <remote ref> <remote commit>` a line. */
  updates: string;
  dryRun: boolean;
  /** The commit that the slice's phase stands on. The driver looks for secrets in its own pushes beforehand. */
  base?: string;
}

const NO_COMMIT = /^0+$/;

export async function checkPush(
  folder: string,
  { cwd, remote, url, updates, dryRun, base }: Push,
): Promise<HookAnswer> {
  const { protectedBranches, ownFolders } = loadRules(folder);
  const destination = folderOf(url, cwd);
  if (destination && !ownFolders.includes(destination)) return { proceed: true, messages: [] };

  const messages: string[] = [];
  const forbid = (reason: string) => {
    messages.push(`${reason}.`);
    if (!dryRun) recordRefusal(folder, reason);
  };
  for (const line of updates.split('\n').filter(Boolean)) {
    // From the end, since the local name may hold spaces, as in `HEAD@{1 hour ago}`.
    const [next = '', ref = '', previous = ''] = line.split(' ').slice(-3);
    const name = ref.replace(/^refs\/(heads|tags)\//, '');
    const leak = base && !NO_COMMIT.test(next) && (await leakIn(cwd, next, base));
    if (leak) messages.push(`The commits of ${name} hold ${leak}. Take it out of each of them.`);
    if (ref === `refs/heads/${name}` && protectedBranches.includes(name)) forbid(`${name} is a protected branch`);
    else if (NO_COMMIT.test(next)) forbid(`The push would delete ${name}`);
    // git does not tell the hook what --mirror deletes, but a mirror also pushes refs such as refs/remotes.
    else if (!/^refs\/(heads|tags|notes)\//.test(ref)) forbid(`${ref} is not a branch or a tag`);
    else if (NO_COMMIT.test(previous)) {
      if (ref !== `refs/heads/${name}`) continue;
      if (askGit(cwd, ['show-ref', '--verify', '--quiet', `refs/remotes/${remote}/${name}`]) === undefined) continue;
      messages.push(`The remote has deleted ${name}, as it does after a merge. Leave your commits to the driver.`);
    }
    // git also asks about these two when the push is not forced and it would reject them itself, so they end no run.
    else if (ref.startsWith('refs/tags/')) messages.push(`The tag ${name} already exists on the remote.`);
    else if (askGit(cwd, ['cat-file', '-e', previous]) === undefined) {
      messages.push(`The remote's ${name} has commits that you do not. Fetch and merge them, then push again.`);
    } else if (askGit(cwd, ['merge-base', '--is-ancestor', previous, next]) === undefined) {
      forbid(`The push would overwrite commits on ${name}`);
    }
  }
  return { proceed: messages.length === 0, messages };
}

async function leakIn(cwd: string, commit: string, base: string): Promise<string | undefined> {
  const checkout = findCheckout(cwd);
  // A submodule does not have the base.
  if (!checkout || askGit(cwd, ['cat-file', '-e', base]) === undefined) return undefined;
  return findLeak(checkout.root, commit, base, await readSecrets(checkout));
}

/** The real path of the repository that a remote's URL names, if it is a folder on this machine. */
export function folderOf(url: string, cwd: string): string | undefined {
  const path = resolve(cwd, url.startsWith('file://') ? fileURLToPath(url) : url);
  const found = [resolve(path, '.git'), path, `${path}.git`].find((candidate) => existsSync(candidate));
  return found && realpathSync.native(found);
}

/** For pre-commit, where git has yet to read the index. */
export function filterCommit(folder: string, cwd: string): HookAnswer {
  const leftOut = leaveOut(folder, cwd);
  if (leftOut.length === 0) return { proceed: true, messages: [] };
  const note = `Left out ${leftOut.join(', ')}: a run never commits these. The edits are still in the working copy.`;
  const isEmpty = askGit(cwd, ['diff', '--cached', '--quiet'], { env: process.env }) !== undefined;
  const isMerge = askGit(cwd, ['rev-parse', '--quiet', '--verify', 'MERGE_HEAD']) !== undefined;
  if (isEmpty && !isMerge) return { proceed: false, messages: [note, 'There is nothing else to commit.'] };
  return { proceed: true, messages: [note] };
}

/** For prepare-commit-msg, which --no-verify does not skip. git has its tree by then, so this can only refuse. */
export function checkCommit(folder: string, cwd: string): HookAnswer {
  const leftOut = leaveOut(folder, cwd);
  if (leftOut.length === 0) return { proceed: true, messages: [] };
  const message = `A run never commits ${leftOut.join(', ')}. Commit again without --no-verify to leave these out.`;
  return { proceed: false, messages: [message] };
}

function leaveOut(folder: string, cwd: string): string[] {
  const { neverCommit, litter } = loadRules(folder);
  const untouched = litter.flatMap(([path, stamp]) => (stampOf(cwd, path).stamp === stamp ? path : []));
  const staged = recordsIn(
    askGit(cwd, ['diff', '--cached', '--name-only', '--no-relative', '-z'], { env: process.env }),
  );
  const byAPerson = changedInAPause(join(folder, PAUSES_FILE), cwd, staged);
  return unstageForbidden(cwd, [...neverCommit, ...untouched, ...byAPerson]);
}
