// The choices that sessions made by themselves, as `Decided:` lines in their commit messages.
import { gitLine } from '../base/git/git.ts';

const MOST_DECISIONS = 30;

/** The newest of those in the commits that `head` has and `base` lacks, oldest first. */
export async function decidedSince(root: string, head: string, base: string): Promise<string[]> {
  const messages = await gitLine(root, ['log', '--reverse', '--no-merges', '--format=%B', head, '--not', base, '--']);
  const decided = [...messages.matchAll(/^Decided: *(\S.*)/gim)].map(([, text = '']) => text.trim());
  return [...new Set(decided)].filter((text) => !/^none\.?$/i.test(text)).slice(-MOST_DECISIONS);
}
