// The files that a JavaScript package's manifest and compiler settings point at.
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { folderOf, upwardFrom, within } from '../../paths.ts';
import { wordList } from '../formats.ts';
import type { RepoCommand } from '../map.ts';
import type { Tree } from '../tree.ts';

const typeSettings = z.object({
  extends: z.union([z.string().transform((name) => [name]), wordList]),
  include: wordList,
  files: wordList,
  references: z.array(z.object({ path: z.string() })).catch([]),
});
const SETTINGS_ENDINGS = ['', ...'js cjs mjs ts cts mts json jsonc yml yaml'.split(' ').map((each) => `.${each}`)];
const ENDINGS = ['', '.js', '.ts', '/index.js', '/index.ts'];

/** Every path in an entry of `exports` or `imports`, under whichever conditions. */
export function targetsOf(entry: unknown): string[] {
  if (typeof entry === 'string') return [entry];
  return typeof entry === 'object' && entry !== null ? Object.values(entry).flatMap(targetsOf) : [];
}

/** Whether an entry point is not in the repository. */
export function isLoadedBuilt(
  tree: Tree,
  folder: string,
  entries: { main?: string; types?: string; exports?: unknown },
): boolean {
  return targetsOf([entries.main, entries.types, entries.exports]).some((target) =>
    target.includes('*')
      ? !tree.hasFolder(folder, folderOf(target.replace(/\*.*/, '')))
      : !tree.find(folder, ...ENDINGS.map((ending) => target + ending)),
  );
}

/** The same program takes in other files under other settings. */
export function withSettings(command: RepoCommand, tree: Tree): RepoCommand {
  const { programs = [], kind, cwd } = command;
  const settings = programs
    .filter((program) => /^[\w-]+$/.test(program))
    .flatMap((program) => {
      const stems = [`.${program}rc`, `${program}.config`, `.${program}ignore`, program];
      const names = stems.flatMap((stem) => SETTINGS_ENDINGS.map((ending) => stem + ending));
      const section = new RegExp(`"${program}(Config)?"\\s*:\\s*\\{`);
      const inFolder = (folder: string) =>
        tree.find(folder, ...names) ??
        (section.test(tree.text(within(folder, 'package.json'))) ? within(folder, 'package.json') : undefined);
      // A linter applies the nearest settings to the files below it, whereas a runner's list its own folder's tests.
      return (kind === 'test' ? [cwd] : upwardFrom(cwd)).map(inFolder).find(Boolean) ?? [];
    });
  return { ...command, programs: [...programs, ...settings] };
}

/** What each tsconfig extends, refers to or includes: `paths` in the repository, and the `names` of packages. */
export function pathsInTypeSettings(tree: Tree): { folder: string; paths: string[]; names: string[] }[] {
  return tree.named(/^[tj]sconfig.*\.json$/).flatMap((file) => {
    const settings = typeSettings.safeParse(parse(tree.text(file))).data;
    if (!settings) return [];
    const folder = folderOf(file);
    const written = [
      ...settings.extends,
      ...settings.include,
      ...settings.files,
      ...settings.references.map(({ path }) => path),
    ];
    return {
      folder,
      paths: written.filter((path) => path.startsWith('..')).map((path) => within(folder, path)),
      names: settings.extends.flatMap((name) => name.match(/^(@[^/]+\/)?[^./][^/]*/)?.[0] ?? []),
    };
  });
}
