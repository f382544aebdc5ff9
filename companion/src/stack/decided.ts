// The choices that sessions made by themselves, as `Decided:` lines in their commit messages.
import { gitLine } from '../base/git/git.ts';
import { oneLine } from '../base/text/wording.ts';

const MOST_DECISIONS = 30;
/** A line that wraps goes on until a blank line, a list item or another `Key:` line. */
const DECIDED = /^Decided: *(\S.*(?:\r?\n(?![\w-]+: |[-*] )[ \t]*\S.*)*)/gim;

/** The newest of those in the commits that `head` has and `base` lacks, oldest first. */
export async function decidedSince(root: string, head: string, base: string): Promise<string[]> {
  const messages = await gitLine(root, ['log', '--reverse', '--no-merges', '--format=%B', head, '--not', base, '--']);
  const decided = [...messages.matchAll(DECIDED)].map(([, text = '']) => oneLine(text));
  return [...new Set(decided)].filter((text) => !/^none\.?$/i.test(text)).slice(-MOST_DECISIONS);
}
