// Work that is on no branch any more is kept on a ref in the person's repository.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { commitOf, git, gitLine } from '../base/git/git.ts';
import { readRef } from '../base/git/refs.ts';
import { fetchFromClone, updateRefs } from './git-folder.ts';
import { type CloneRecord, cloneAt } from './records.ts';

/** Answers with the ref. */
export async function keepCommit(checkout: Checkout, commit: string): Promise<string> {
  const ref = `refs/yah/kept/${commit.slice(0, 12)}`;
  await updateRefs(checkout, [[ref, commit]]);
  return ref;
}

/**
 * The commits in a build clone that the person's repository lacks: the tips of its branches, tags and stashes, and each
 * commit that a session switched away from. Those that the driver has taken, or that the branch `except` holds, are left out.
 */
export async function findOwnCommits(checkout: Checkout, record: CloneRecord, except?: string): Promise<string[]> {
  const clone = cloneAt(record);
  const inFile = (name: string, pattern: RegExp, from = 0) =>
    readIfPresent(join(clone.gitDir, name))?.slice(from).match(pattern) ?? [];
  const tips = new Set([
    ...(await gitLine(clone.root, ['for-each-ref', '--format=%(objectname)'])).split('\n'),
    ...inFile('HEAD', /^\w{40,}/),
    ...inFile('logs/HEAD', /^\w+(?= .*\tcheckout: moving)/gm, record.reflogLength),
    ...inFile('logs/refs/stash', /(?<=^\w+ )\w+/gm),
  ]);
  const lookUp = (root: string, names: string[]) =>
    gitLine(root, ['cat-file', '--batch-check'], { input: names.join('\n'), env: { GIT_NO_LAZY_FETCH: '1' } });
  const ids = [...tips].filter((id) => /[^0]/.test(id));
  const lacking = (await lookUp(checkout.root, ids)).match(/^\w+(?= missing)/gm);
  if (!lacking) return [];
  // A tag stands for its commit, and a tag that the person has since deleted for nothing.
  const peeled = await lookUp(
    clone.root,
    lacking.map((id) => `${id}^{commit}`),
  );
  const taken = [record.commit, except && readRef(clone, `refs/heads/${except}`)].flatMap((id) => id || []);
  const isOwn = (commit: string) => !taken.includes(commit);
  const commits = peeled.match(/^\w+(?= commit)/gm)?.filter(isOwn) ?? [];
  if (commits.length === 0) return [];
  return (await gitLine(clone.root, ['merge-base', '--independent', ...commits, ...taken])).split('\n').filter(isOwn);
}

/** Keeps what a session committed or stashed outside its phase's branch. Answers with a sentence for each commit. */
export async function keepStrayCommits(checkout: Checkout, record: CloneRecord): Promise<string[]> {
  const notes: string[] = [];
  for (const commit of await findOwnCommits(checkout, record, record.branch)) {
    await fetchFromClone(checkout, cloneAt(record), commit);
    notes.push(
      `A session committed or stashed work outside ${record.branch}. That is kept on ${await keepCommit(checkout, commit)}.`,
    );
  }
  return notes;
}

/** A commit of all that the clone's working tree holds, on top of its HEAD. No hook runs, and no branch moves. */
export async function commitSnapshot(clone: Checkout, message: string): Promise<string> {
  const index = join(clone.gitDir, 'snapshot-index');
  const run = (...args: string[]) => git(clone.root, args, { env: { GIT_INDEX_FILE: index } });
  const head = await commitOf(clone.root, 'HEAD');
  rmSync(index, { force: true });
  if (head) await run('read-tree', head);
  // A nested repository with no commit is an error, and is left where it is.
  await run('add', '--all', '--ignore-errors').catch(() => {});
  const tree = await run('write-tree');
  if (head && tree === (await run('rev-parse', `${head}^{tree}`))) return head;
  return run('commit-tree', '--no-gpg-sign', ...(head ? ['-p', head] : []), '-m', message, tree);
}

/** Before a clone is reset. Answers with a sentence that says where its work went. */
export async function keepEverything(checkout: Checkout, record: CloneRecord): Promise<string> {
  const clone = cloneAt(record);
  const commit = await commitSnapshot(clone, `Keep what was uncommitted in ${record.name}`);
  await fetchFromClone(checkout, clone, commit);
  await git(clone.root, ['read-tree', commit]);
  return `What ${record.path} held of ${record.branch} could not stay there. It is kept on ${await keepCommit(checkout, commit)}.`;
}
