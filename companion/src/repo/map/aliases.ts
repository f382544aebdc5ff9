import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { isSample } from '../areas.ts';
import { folderOf, within } from '../paths.ts';
import { section, table, word, wordList } from './formats.ts';
import type { Alias } from './map.ts';
import type { Tree } from './tree.ts';

const settingsSchema = z.object({
  compilerOptions: section({ baseUrl: word, paths: z.record(z.string(), wordList).catch({}) }),
});

const manifestSchema = z.object({ imports: table });

/** An alias applies below the file that declares it. A broken file is skipped, since the compiler will report it. */
export function readAliases(tree: Tree): Alias[] {
  return [...compilerPaths(tree), ...packageImports(tree)];
}

function packageImports(tree: Tree): Alias[] {
  return tree
    .named('package.json')
    .filter((file) => !isSample(file))
    .flatMap((file) => {
      if (!tree.text(file).includes('"imports"')) return [];
      const folder = folderOf(file);
      const { imports = {} } = manifestSchema.safeParse(parse(tree.text(file))).data ?? {};
      return Object.entries(imports).map(([pattern, entry]) => ({
        folder,
        pattern,
        targets: targetsOf(entry)
          .filter((target) => target.startsWith('./'))
          .map((target) => within(folder, target)),
      }));
    });
}

/** Every path in an entry of `imports`, under whichever conditions. */
function targetsOf(entry: unknown): string[] {
  if (typeof entry === 'string') return [entry];
  return typeof entry === 'object' && entry !== null ? Object.values(entry).flatMap(targetsOf) : [];
}

function compilerPaths(tree: Tree): Alias[] {
  return tree.heads(/^[tj]sconfig.*\.json$/).flatMap((file) => {
    const folder = folderOf(file);
    const { baseUrl, paths = {} } = settingsSchema.safeParse(parse(tree.text(file))).data?.compilerOptions ?? {};
    const patterns = Object.entries(baseUrl === undefined ? paths : { '*': ['*'], ...paths });
    return patterns.map(([pattern, targets]) => ({
      folder,
      pattern,
      targets: targets.map((each) => within(within(folder, baseUrl ?? '.'), each)),
    }));
  });
}
