// In a large repository most of `git status` is the search for untracked files. git can remember which folders have
// not changed, but only by writing to the index. So reports give it an index of their own, and leave the user's alone.
import { existsSync, linkSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { statIfPresent } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { parseStatus, readWorkingState, STATUS_ARGUMENTS, type WorkingState } from '../base/git/files.ts';
import { gitRecords } from '../base/git/git.ts';
import { cachePath } from './cache.ts';

/** The size of git's index for about a thousand files. */
const LARGE_INDEX_BYTES = 100_000;
const SETTINGS = ['core.untrackedCache=true', 'status.showUntrackedFiles=all', 'core.splitIndex=false'];

export const isLarge = ({ gitDir }: Checkout) => (statIfPresent(join(gitDir, 'index'))?.size ?? 0) >= LARGE_INDEX_BYTES;

/** The same answer as `readWorkingState`. It rests on a cache, so it is for reports and not for a proof. */
export async function readWorkingStateQuickly(checkout: Checkout): Promise<WorkingState> {
  try {
    const index = ownIndex(checkout);
    if (index) {
      const args = [...SETTINGS.flatMap((setting) => ['-c', setting]), ...STATUS_ARGUMENTS];
      const records = await gitRecords(checkout.root, args, {
        env: { GIT_INDEX_FILE: index, GIT_OPTIONAL_LOCKS: '1' },
      });
      // Another process may have cleared it away, and git takes a missing index for an empty one.
      if (existsSync(index)) return parseStatus(records);
    }
  } catch {
    // The cache is damaged, or cannot be written.
  }
  return readWorkingState(checkout);
}

function ownIndex(checkout: Checkout): string | undefined {
  if (!isLarge(checkout)) return undefined;
  const source = join(checkout.gitDir, 'index');
  const { size, mtimeMs, ino } = statSync(source);
  const folder = cachePath(checkout, 'index');
  const index = join(folder, `${ino}-${size}-${mtimeMs}`);
  if (existsSync(index)) return index;
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(folder)) rmSync(join(folder, name), { force: true });
  // Unlike a copy, a link keeps the time by which git tells which entries to doubt. git never edits an index in place.
  linkSync(source, index);
  return index;
}
