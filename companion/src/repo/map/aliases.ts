import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { folderOf, within } from '../paths.ts';
import { section, word, wordList } from './formats.ts';
import type { Alias } from './map.ts';
import type { Tree } from './tree.ts';

const settingsSchema = z.object({
  compilerOptions: section({ baseUrl: word, paths: z.record(z.string(), wordList).catch({}) }),
});

/** The `paths` and `baseUrl` of every tsconfig, each for the files below it. A broken one is the compiler's to report. */
export function readAliases(tree: Tree): Alias[] {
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
