import type { Checkout } from '../../base/git/checkout.ts';
import { isEnvTemplate } from '../../base/secrets/names.ts';
import { isDoc, isSample, isTest } from '../../repo/areas.ts';
import type { ChangeSet } from '../../repo/impact/changes.ts';
import { isLockfile } from '../../repo/map/manifest-names.ts';
import { withWorkingTree } from '../verify/tree.ts';

export interface FileDiff {
  path: string;
  /** Where a renamed file was. */
  from?: string;
  added: number;
  removed: number;
  /** Its hunks, as far as the bounds allow. */
  diff?: string;
  /** How many lines of the hunks were cut. */
  cut?: number;
  /** Why none of it is shown. */
  leftOut?: 'binary' | 'generated' | 'may hold secrets' | 'over the limit';
}

export interface DiffLimits {
  maxLines: number;
  maxFileLines: number;
}

const MAX_LINE_CHARACTERS = 300;
/** Fewer lines than this tell a reader nothing about a file. */
const MIN_SHARE = 20;
const GENERATED = /\.(min\.(js|css)|map|snap|pb\.go)$|_pb2\.py$/;
const SECRET = /(^|\/)(\.env(\.[^/]*)?|id_(rsa|ed25519|ecdsa)|\.netrc)$|\.(pem|key|p12|pfx)$/;

/** One diff for each file, from the base to the working tree, the riskiest first. */
export function readDiff(
  checkout: Checkout,
  { base, state }: ChangeSet,
  isRisky: (path: string) => boolean,
  bounds: DiffLimits,
): Promise<{ tree: string; files: FileDiff[] }> {
  return withWorkingTree(checkout, state, async (tree, git) => {
    const from = base?.commit ?? state.head ?? (await git(['mktree']));
    // Plumbing, so that no setting or attribute of the user's changes what is shown.
    const diff = (...args: string[]) => git(['diff-tree', '-r', '-M', from, tree, ...args]);
    const rank = ({ path }: FileDiff) => (isRisky(path) ? 0 : isDoc(path) || isSample(path) ? 3 : isTest(path) ? 2 : 1);
    const files = readCounts(await diff('--numstat', '-z')).sort(
      (a, b) => rank(a) - rank(b) || b.added + b.removed - a.added - a.removed,
    );

    const readable = files.filter(({ leftOut, added, removed }) => !leftOut && added + removed > 0);
    const room = Math.max(1, Math.floor(bounds.maxLines / MIN_SHARE));
    for (const file of readable.slice(room)) file.leftOut = 'over the limit';
    const shown = readable.slice(0, room);
    const patches: string[][] = [];
    for (const { path, from = path } of shown)
      patches.push(hunksOf(await diff('--patch', '--', `:(literal)${from}`, `:(literal)${path}`)));

    const share = fairShare(
      patches.map(({ length }) => length),
      bounds,
    );
    shown.forEach((file, position) => {
      const lines = patches[position] ?? [];
      file.diff = lines.slice(0, share).map(clipped).join('\n');
      if (lines.length > share) file.cut = lines.length - share;
    });
    return { tree, files };
  });
}

function readCounts(numstat: string): FileDiff[] {
  return [...numstat.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g)].map(
    ([, added, removed, from, path = '']) => ({
      path,
      from,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
      leftOut: added === '-' ? 'binary' : whyHidden(path),
    }),
  );
}

function whyHidden(path: string): FileDiff['leftOut'] {
  if (SECRET.test(path) && !isEnvTemplate(path)) return 'may hold secrets';
  return isLockfile(path) || GENERATED.test(path) ? 'generated' : undefined;
}

function hunksOf(patch: string): string[] {
  return patch.slice(patch.indexOf('\n@@') + 1).split(/\r?\n/);
}

function clipped(line: string): string {
  return line.length > MAX_LINE_CHARACTERS
    ? `${line.slice(0, MAX_LINE_CHARACTERS)}… (${line.length} characters)`
    : line;
}

/** The most lines that any one file may have, so that short diffs stay whole and long ones are cut alike. */
function fairShare(lengths: number[], { maxLines, maxFileLines }: DiffLimits): number {
  let left = maxLines;
  for (const [position, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.min(maxFileLines, Math.floor(left / (lengths.length - position)));
    if (length > share) return share;
    left -= length;
  }
  return maxFileLines;
}
