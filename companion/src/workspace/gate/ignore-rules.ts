import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withScratchFolder } from '../../base/files/write.ts';
import { matchIgnoreRules } from '../../base/git/files.ts';
import { gitLine, gitRecords } from '../../base/git/git.ts';
import { withContents } from './unpushed.ts';

export interface IgnoreRules {
  /** The rule that ignores a path, with the file that it is in. */
  ignoring(path: string): string | undefined;
  /** Whether a `!` rule names the path, or a folder above it. */
  unignores(path: string): boolean;
}

/** `a`, `a/b` and `a/b/c` for `a/b/c`. */
export const withFoldersAbove = (path: string) => path.split('/').map((_, at, all) => all.slice(0, at + 1).join('/'));

/** What a commit's `.gitignore` files, with the person's own excludes, say of `paths`. No working tree has a say. */
export async function ignoreRulesAt(root: string, commit: string, paths: string[]): Promise<IgnoreRules> {
  const tree = await gitRecords(root, ['ls-tree', '-r', '-l', '-z', '--full-tree', commit]);
  const ignoreFiles = tree.flatMap((entry) => {
    const [, blob = '', bytes, path] = entry.match(/^100\d+ blob (\w+) +(\d+)\t((?:.*\/)?\.gitignore)$/s) ?? [];
    return path && !path.split('/').includes('..') ? { blob, path, bytes: Number(bytes) } : [];
  });
  const gitDir = await gitLine(root, ['rev-parse', '--absolute-git-dir']);
  const matches = await withScratchFolder(async (scratch) => {
    // A rule that ends in a slash only matches a folder that exists.
    for (const folder of new Set([...paths, ...ignoreFiles.map(({ path }) => path)].map(dirname))) {
      mkdirSync(join(scratch, folder), { recursive: true });
    }
    for await (const { path, content } of withContents(root, ignoreFiles)) writeFileSync(join(scratch, path), content);
    return matchIgnoreRules(
      scratch,
      [...new Set(paths.flatMap(withFoldersAbove))],
      [`--git-dir=${gitDir}`, '--work-tree=.'],
    );
  });

  const rules = new Map(matches.map(({ path, pattern, source }) => [path, `\`${pattern}\` in ${source}`]));
  const isNegation = (path: string) => rules.get(path)?.startsWith('`!') ?? false;
  const ignoring = (path: string) => (isNegation(path) ? undefined : rules.get(path));
  return { ignoring, unignores: (path) => !ignoring(path) && withFoldersAbove(path).some(isNegation) };
}
