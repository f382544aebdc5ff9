// The team's rules for the judge. They come from the trunk, so that a branch cannot rewrite what it is held to.
import { clip } from '../../../../action/src/map/escape.ts';
import { asData } from '../../agents/agent.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readBlobs } from '../../base/git/files.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import { folderOf, isInside, nameOf, upwardFrom, within } from '../../repo/paths.ts';

const LONGEST_FILE = 16_000;
const MOST_FILES = 8;

/** Those at the top, and those in the folders of the changed files. A CLAUDE.md often only points at AGENTS.md. */
export async function teamRules(checkout: Checkout, changed: string[]): Promise<string[]> {
  const trunk = await findTrunk(checkout);
  if (!trunk) return [];
  const folders = [...new Set(['.', ...changed.flatMap((path) => upwardFrom(folderOf(path)).reverse())])];
  const paths = folders
    .flatMap((folder) =>
      ['REVIEW.md', 'CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md'].map((name) => within(folder, name)),
    )
    .filter((path) => !path.includes('\n'));
  const blobs = await readBlobs(
    checkout.root,
    paths.map((path) => `${trunk.ref}:${path}`),
  );
  const found = paths.map((path, index) => ({ path, text: `${blobs[index]}`.trim() }));
  const isPointedAt = (path: string) =>
    found.some((each) => each.text.includes('AGENTS.md') && each.path !== path && isInside(each.path, folderOf(path)));
  return found
    .filter(({ path, text }) => text !== '' && (nameOf(path) !== 'AGENTS.md' || isPointedAt(path)))
    .slice(0, MOST_FILES)
    .map(({ path, text }) => asData("the team's rules", `${path}:\n${clip(text, LONGEST_FILE)}`));
}
