// The reads that are made for one pull request, once nothing else holds its merge.
import type { GitHub } from '../github/client.ts';
import { readOldNames } from '../github/details.ts';
import { readFileIds, readMergeBase } from '../github/history.ts';
import type { InspectedPull } from '../rails/snapshot.ts';
import { carriedBy, doubtsAbout, isUndone } from '../rails/squash.ts';
import type { Step } from '../rails/steps.ts';
import type { Reader } from './reader.ts';

export async function readExtra(client: GitHub, reader: Reader, { kind, pull }: Step): Promise<Partial<InspectedPull>> {
  if (kind === 'read-renames') return { oldNames: await readOldNames(client, pull) };
  if (kind === 'read-merge-base') return { mergeBase: await readMergeBase(client, pull) };

  const { snapshot } = reader;
  const unread = carriedBy(pull, snapshot).filter(({ number }) => !snapshot.pulls.has(number));
  if (unread.length > 0) await reader.readJust(unread);
  const doubts = doubtsAbout(pull, snapshot);
  const ids = await readFileIds(client, [...new Set(doubts.flatMap(({ versions }) => Object.values(versions)))]);
  return { undone: doubts.filter((doubt) => isUndone(doubt, ids)).map(({ path }) => path) };
}
