// Finds out what a pull request's merge would add: from GitHub where that is plain, and otherwise from git.
import type { GitHub } from '../github/client.ts';
import type { GitHubError } from '../github/errors.ts';
import { readChangedPaths } from '../github/history.ts';
import { type Content, earlierHeadsOf, plainContent } from '../rails/content.ts';
import { MERGE_BY_HAND, restack, unknown } from '../rails/gate.ts';
import { methodFor } from '../rails/mergeability.ts';
import { type Relative, relativesOf, sharingWith } from '../rails/relatives.ts';
import type { InspectedPull } from '../rails/snapshot.ts';
import { formerParentOf } from '../rails/stack.ts';
import { contentKeyOf } from '../rails/stack-gate.ts';
import { inspect } from '../restack/inspect.ts';
import { fetchBranch, GitProblem, type Objects } from '../restack/objects.ts';
import { lacksPermission } from './attempts.ts';
import type { SnapshotReader } from './reader.ts';

export async function readContent(
  client: GitHub,
  reader: SnapshotReader,
  objects: Objects | undefined,
  { pull, needsGit }: { pull: InspectedPull; needsGit: boolean },
): Promise<Content> {
  const { snapshot } = reader;
  const [key, relatives] = [contentKeyOf(pull, snapshot), relativesOf(pull, snapshot)];
  if (!needsGit && (await isPlain(client, reader, pull, relatives))) return { ...plainContent(pull), key };
  try {
    if (!objects) throw new GitProblem('There is no repository to fetch its commits from.');
    const found = await inspect(objects, {
      head: pull.head.sha,
      trunk: pull.base.tip ?? (await fetchBranch(objects, pull.base.name)),
      earlierHeads: earlierHeadsOf(pull, snapshot),
      relatives,
      openedAt: pull.createdAt,
      isReplayed: !pull.baseRules.mergeQueue && methodFor(pull, snapshot) === 'rebase',
    });
    return { ...found, key };
  } catch (error) {
    if (!(error instanceof GitProblem)) throw error;
    const objection = unknown(
      `git could not check its content: ${error.message}`,
      `The next run. Or: ${MERGE_BY_HAND}`,
    );
    return { ...plainContent(pull), key, objection, failure: error.message };
  } finally {
    // A fetch takes time, so what was read before it is read again before any write.
    await client.pause(0);
  }
}

/**
 * True if all below it landed by merge commits, and the trunk has not changed their files since. Then git is not
 * needed.
 */
async function isPlain(
  client: GitHub,
  reader: SnapshotReader,
  pull: InspectedPull,
  relatives: Relative[],
): Promise<boolean> {
  const { snapshot } = reader;
  const parent = formerParentOf(pull, snapshot);
  const lastHead = parent && pull.ancestry.get(parent.head.sha);
  if (!lastHead?.inHead || !lastHead.inBase || !pull.base.tip) return false;
  if (relatives.some(({ state, discarded }) => state !== 'merged' || discarded.length > 0)) return false;
  if (earlierHeadsOf(pull, snapshot).length > 0 || sharingWith(pull, snapshot).length > 0) return false;
  if (pull.baseTree && pull.baseTree === snapshot.pulls.get(parent?.number ?? 0)?.headTree) return true;

  const unread = relatives.filter(({ number }) => !snapshot.pulls.has(number));
  if (unread.length > 0) await reader.readJust(unread);
  const changed = await readChangedPaths(client, pull.head.sha, pull.base.tip);
  return relatives.every(({ number }) => {
    const below = snapshot.pulls.get(number);
    return changed && below && !below.unread.includes('files') && !below.files.some(({ path }) => changed.has(path));
  });
}

/** A token that may only read is no reason to give up, and a branch that moved meanwhile is simply read again. */
export const isFinalRefusal = (error: GitHubError) => !error.passesWithTime && !lacksPermission(error);

/** The refusal is stored with the content, so the restack is not tried again until the head or the trunk moves. */
export function withRefusedRestack(pull: InspectedPull, { message }: GitHubError): InspectedPull {
  const objection = restack(`GitHub refused yah's restack: ${message.slice(0, 200)}`);
  return { ...pull, content: pull.content && { ...pull.content, objection } };
}
