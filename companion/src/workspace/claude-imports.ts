// The files that a project's instructions import with `@path`, and that Claude Code would not load in a clone.
import { dirname, join, resolve } from 'node:path';
import type { Nodes } from 'mdast';
import remarkParse from 'remark-parse';
import { unified } from 'unified';
import { quietly } from '../base/errors.ts';
import { expandHome, pathFromTop } from '../base/files/paths.ts';
import { isFile } from '../base/files/read.ts';
import { skimTextIfPresent } from '../base/files/text.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { claudeRecordOf } from './claude-setup.ts';

const INSTRUCTIONS = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
const IMPORT = /(?<=(?:^|\s)@)(?:\\ |[^\s\\#])+/g;
/** As in Claude Code. */
const MOST_HOPS = 4;
const MOST_BYTES = 200_000;

/**
 * A clone lacks the untracked files, and the person's consent to imports from outside the project, which Claude Code
 * keeps by folder. The instructions are read from the person's checkout, so a session cannot ask for a file this way.
 */
export function importsMissingFrom(cloneRoot: string, checkout: Checkout, leftOut: string[]) {
  const allowsOutside = claudeRecordOf(checkout).hasClaudeMdExternalIncludesApproved === true;
  const tops = INSTRUCTIONS.map((name) => join(checkout.root, name));
  const seen = new Set(tops);
  const missing: { path: string; text: string }[] = [];
  // The list grows as it is read, so each file is reached by its shortest chain of imports.
  const files = tops.map((path) => ({ path, hops: 0, isMissing: false }));
  for (const { path, hops, isMissing } of files) {
    const text = quietly(() => skimTextIfPresent(path, MOST_BYTES));
    if (!text) continue;
    if (isMissing) missing.push({ path, text });
    if (hops === MOST_HOPS) continue;
    for (const name of importsIn(text)) {
      const imported = resolve(dirname(path), expandHome(name));
      const inProject = pathFromTop(checkout, imported);
      if (seen.has(imported) || (inProject ? leftOut.includes(inProject) : !allowsOutside)) continue;
      seen.add(imported);
      const isInClone = inProject !== undefined && isFile(join(cloneRoot, inProject));
      files.push({ path: imported, hops: hops + 1, isMissing: isMissing || !isInClone });
    }
  }
  return missing;
}

/** An `@` in code or in a comment imports nothing. */
function importsIn(markdown: string): string[] {
  if (!markdown.includes('@')) return [];
  const proseOf = (node: Nodes): string[] =>
    node.type === 'text' ? [node.value] : 'children' in node ? node.children.flatMap(proseOf) : [];
  return proseOf(unified().use(remarkParse).parse(markdown))
    .flatMap((prose) => prose.match(IMPORT) ?? [])
    .map((name) => name.replaceAll('\\ ', ' '));
}
