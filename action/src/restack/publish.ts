// Puts a restack on GitHub. The commit is made through the API, because GitHub signs what a bot makes there.
import * as z from 'zod';
import { type GitHub, mutateOne } from '../github/client.ts';
import { GitHubError, isFailure } from '../github/errors.ts';
import type { Content } from '../rails/content.ts';
import { restackMessage } from '../rails/restack-message.ts';
import type { InspectedPull } from '../rails/snapshot.ts';
import { commitTree } from './merge.ts';
import { type Git, lineOf, type Objects, recordsOf } from './objects.ts';

type RestackResult = NonNullable<Content['result']>;

const GIT_DATA = 'POST /repos/{owner}/{repo}/git';
const createdSchema = z.object({ sha: z.string() });

/** Adds one commit to the pull request's branch, if that is still where it was read. */
export async function publishRestack(
  client: GitHub,
  objects: Objects,
  repositoryId: string,
  pull: InspectedPull,
  result: RestackResult,
): Promise<void> {
  const { head } = pull;
  const hasTrunk = pull.content?.hasTrunk === true;
  const parents = hasTrunk ? [head.sha] : [head.sha, result.trunk];
  const message = restackMessage(pull, hasTrunk);
  const name = `refs/heads/${head.name}`;
  let commit: string;
  try {
    await uploadTree(client, objects.git, head.sha, result);
    commit = (await client.rest(`${GIT_DATA}/commits`, { message, tree: result.tree, parents }, createdSchema)).sha;
  } catch (error) {
    // The API refuses very large trees and files. A push takes them, though without a signature.
    if (!isFailure(error, 'not-found', 'rejected')) throw error;
    const unsigned = await commitTree(objects.git, result.tree, parents, message);
    await objects.remote(['push', '--quiet', 'origin', `${unsigned}:${name}`]).catch((refusal: Error) => {
      throw new GitHubError('rejected', `${error.message} A push failed too: ${refusal.message}`);
    });
    return;
  }
  const refUpdates = [{ name, beforeOid: head.sha, afterOid: commit, force: false }];
  await mutateOne(client, { name: 'updateRefs', input: { repositoryId, refUpdates } }, 'never');
}

/** Sends the files in which the result differs from the trunk. Only those that both sides changed are new to GitHub. */
async function uploadTree(client: GitHub, git: Git, head: string, { tree, trunk }: RestackResult): Promise<void> {
  const [entries, notInHead] = [await changesFrom(git, trunk, tree), await changesFrom(git, head, tree)];
  if (entries.length === 0 || notInHead.length === 0) return;
  for (const { path, type, sha } of entries) {
    if (!sha || type !== 'blob' || !notInHead.some((entry) => entry.path === path)) continue;
    const content = (await git(['cat-file', 'blob', sha])).toString('base64');
    await client.rest(`${GIT_DATA}/blobs`, { content, encoding: 'base64' }, createdSchema);
  }
  const request = { base_tree: await lineOf(git, ['rev-parse', `${trunk}^{tree}`]), tree: entries };
  const created = await client.rest(`${GIT_DATA}/trees`, request, createdSchema);
  if (created.sha !== tree) throw new GitHubError('rejected', 'GitHub made another tree than the one that was sent.');
}

/** As the API takes them: an entry without an id is deleted. */
async function changesFrom(git: Git, from: string, to: string) {
  const records = await recordsOf(git, ['diff-tree', '-r', '--no-renames', '-z', from, to]);
  return records.flatMap((record, index) => {
    if (index % 2 === 1) return [];
    const [oldMode, newMode, , sha, status] = record.slice(1).split(' ');
    const mode = status === 'D' ? oldMode : newMode;
    return {
      path: records[index + 1],
      mode,
      type: mode === '160000' ? 'commit' : 'blob',
      sha: status === 'D' ? null : sha,
    };
  });
}
