// Work that is on no branch any more is kept on a ref in the person's repository.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../base/git/checkout.ts';
import { commitOf, git, gitRecords } from '../base/git/git.ts';
import { fetchFromClone, updateRefs } from './git-folder.ts';
import { type CloneRecord, cloneAt } from './records.ts';

/** Answers with the ref. */
export async function keepCommit(checkout: Checkout, commit: string): Promise<string> {
  const ref = `refs/yah/kept/${commit.slice(0, 12)}`;
  await updateRefs(checkout, [[ref, commit]]);
  return ref;
}

/** Answers with a ref for each entry of the clone's stash. */
export async function keepStashes(checkout: Checkout, clone: Checkout): Promise<string[]> {
  const refs: string[] = [];
  for (const commit of await gitRecords(clone.root, ['stash', 'list', '-z', '--format=%H'])) {
    await fetchFromClone(checkout, clone, commit);
    refs.push(await keepCommit(checkout, commit));
  }
  return refs;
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
