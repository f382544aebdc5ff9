import { isTest } from '../areas.ts';
import { folderOf, isInside, nameOf, seenFrom, upwardFrom, within } from '../paths.ts';
import { ANYTHING, captures, fileKey, type Language, loose, withoutCommentLines } from './language.ts';

const EMBED = 'embed ';
/** These start programs, or read source that they do not import. */
const RUNS_ANYTHING = /^(os\/exec|go\/(parser|build))$|\/(go\/packages|testscript|gexec|icmd)$/;
const TEST_SUPPORT = /(^|\/)(test\w*|\w+test|integration|acceptance)\//;

export const goPackageKey = (name: string) => `g:${name}`;

export const go: Language = {
  extensions: ['go'],

  extract(text) {
    // Imports come before every other declaration.
    const head = withoutCommentLines(text.split(/^(?:func|type|var|const)\b/m, 1).join()).replace(/\/\/.*/g, '');
    const embedded = captures(text, /^\s*\/\/go:embed (.*)/gm).flatMap((line) => line.match(/[^\s"`]+/g) ?? []);
    return [
      ...captures(head, /["`]([^"`\n]+)["`]/g),
      ...embedded.map((pattern) => EMBED + pattern.replace(/^all:/, '')),
    ];
  },

  provides(path, { map, ownersOf }) {
    const owner = ownersOf(path).find(({ stack }) => stack === 'go');
    if (!owner || /_test\.go$|(^|\/)testdata\//.test(path)) return [];
    if (/^go\.(mod|sum)$/.test(nameOf(path))) {
      return map.packages
        .filter(({ stack, project }) => stack === 'go' && project === owner.project)
        .map(({ name }) => loose(goPackageKey(name)));
    }
    // From the folder, since the package of a deleted file may be gone from the map.
    if (path.endsWith('.go')) return [goPackageKey(within(owner.name, seenFrom(owner.path, folderOf(path))))];
    return [
      loose(goPackageKey(owner.name)),
      ...upwardFrom(folderOf(path))
        .filter((each) => isInside(each, owner.project))
        .map((each) => `d:${each}`),
    ];
  },

  wants: () => (path, imports) =>
    imports.flatMap((written) => {
      if (RUNS_ANYTHING.test(written) && (isTest(path) || TEST_SUPPORT.test(path))) return ANYTHING;
      if (!written.startsWith(EMBED)) return goPackageKey(written);
      const target = within(folderOf(path), written.slice(EMBED.length).replace(/[^/]*[*?[].*/, ''));
      return [fileKey(target), `d:${target}`];
    }),
};
