import { isBuiltin } from 'node:module';
import { isTest, isTestCase } from '../areas.ts';
import type { Alias } from '../map/map.ts';
import { folderOf, isInside, within } from '../paths.ts';
import { ANYTHING, captures, fileKey, type Language, loose, withoutCommentLines } from './language.ts';

const IMPORT =
  /(?:\b(?:from|import)|\b(?:import|require|require\.resolve|\w*[mM]ock|(?:import|require)Actual|URL)\s*\()\s*['"`]([^'"`\n]{1,300})['"`]/g;
/** A relative path that any function is given, as `proxyquire` and `fork` are. */
const PASSED_PATH = /\w\(\s*['"`](\.\.?\/[^'"`\n]{1,300})['"`]/g;
/** A path that leaves the folder, whether in one string or as the parts given to `join`. */
const OUTWARD_PATH =
  /['"`](?:<rootDir>\/|\$\{\w+\}\/)?(\.\.(?:\/[^'"`\n]{0,300})?(?:['"], *['"][^'"`\n]{1,100}){0,9})['"`]/g;
const OUTWARD = '^';
const COMPUTED =
  /\b(?:import|require)\(\s*(?:[^'"`\s)]|`[^`\n]*\$\{|(['"])[^'"\n]*\1\s*\+)|\bimport\.meta\.glob|\brequire\.context/;
const STARTS_PROGRAMS =
  /^(node:)?(child_process|worker_threads|vm)$|^(execa|cross-spawn|zx|shelljs|tinyexec|nano-spawn|puppeteer|@?playwright|jiti|require-(all|dir|directory))\b|auto-?load/;
const READS_FILES = /^(node:)?fs\b/;
/** An address, or words that only look like an import. */
const NO_MODULE = /^(\/|(node|bun|npm|jsr|https?|file|data):)|\s/;
const BUNDLER_ALIAS = /^(?:@\/|~\/?|#\/?|\$)(.*)/;
const EXTENSION = /(\.d)?\.([cm]?[jt]sx?|json|vue|svelte)$/;

/** `./a`, `./a.js` and `./a/index` may each mean a.ts or a/index.ts. */
const moduleKey = (path: string) => `m:${path.replace(EXTENSION, '').replace(/(^|\/)index$/, '') || '.'}`;

export const javascript: Language = {
  extensions: ['js', 'jsx', 'mjs', 'cjs', 'ts', 'tsx', 'mts', 'cts', 'vue', 'svelte', 'astro'],

  extract(text) {
    const code = withoutCommentLines(text);
    const imported = new Set(captures(code, IMPORT));
    const outward = captures(code, OUTWARD_PATH).filter((path) => !imported.has(path));
    return [
      ...imported,
      ...outward.map((path) => OUTWARD + path.replace(/['"], *['"]/g, '/')),
      ...captures(code, PASSED_PATH).map(loose),
      ...(COMPUTED.test(code) ? [ANYTHING] : []),
    ];
  },

  provides(path, { ownersOf }) {
    const owners = isTestCase(path) ? [] : ownersOf(path).filter(({ stack }) => stack === 'node' || stack === 'deno');
    return [...(EXTENSION.test(path) ? [moduleKey(path)] : []), ...owners.map(({ name }) => loose(`n:${name}`))];
  },

  wants({ map, ownersOf, isProvided }) {
    const workspace = new Map(
      map.packages.filter(({ stack }) => stack === 'node' || stack === 'deno').map((each) => [each.name, each.path]),
    );
    const libraries = new Set(map.libraries.map((name) => name.replace(/^@types\//, '')));
    const keysOf = (target: string) => [moduleKey(target), ...(/\.\w+$/.test(target) ? [fileKey(target)] : [])];
    const inPackage = (folder: string, inner: string) =>
      ['.', 'src'].flatMap((start) => keysOf(within(folder, `${start}/${inner}`))).filter(isProvided);

    return (path, imports) => {
      const aliases = map.aliases.filter(({ folder }) => isInside(path, folder));
      const home = ownersOf(path)[0]?.path ?? '.';
      /** A path into another package may lead to any of its files, or to what is built from them. */
      const packageAt = (target: string) =>
        ownersOf(`${target}/index.js`).flatMap((owner) =>
          isInside(path, owner.path) || target.startsWith('..') ? [] : loose(`n:${owner.name}`),
        );
      return imports.flatMap((written) => {
        if (written.startsWith(OUTWARD)) {
          const target = within(folderOf(path), written.slice(1));
          const keys = keysOf(target).filter(isProvided).map(loose);
          return keys.length > 0 ? keys : packageAt(target);
        }
        if (written === ANYTHING || STARTS_PROGRAMS.test(written) || (READS_FILES.test(written) && isTest(path)))
          return ANYTHING;
        if (written.startsWith(loose('.')))
          return keysOf(within(folderOf(path), written.slice(1)))
            .filter(isProvided)
            .map(loose);
        const specifier = written.replace(/\?.*/, '');
        if (/^\.\.?(\/|$)/.test(specifier)) {
          const target = within(folderOf(path), specifier);
          const keys = keysOf(target);
          // A path that is not in the repository is build output, and does not show which sources it was built from.
          if (keys.some(isProvided)) return keys;
          return [...keys, ANYTHING, ...packageAt(target)];
        }
        const targets = aliases.flatMap((alias) => expand(alias, specifier));
        const aliased = targets.flatMap(keysOf).filter(isProvided);
        if (specifier.startsWith('#') && targets.length > 0 && aliased.length === 0) return ANYTHING;
        if (aliased.length > 0) return aliased;
        const [, name = '', inner = ''] = specifier.match(/^((?:@[^/]+\/)?[^/]+)\/?(.*)/) ?? [];
        const folder = workspace.get(name);
        if (folder !== undefined) return [`n:${name}`, ...inPackage(folder, inner)];
        const rest = specifier.match(BUNDLER_ALIAS)?.[1];
        const guessed = rest === undefined ? inPackage(home, specifier).map(loose) : inPackage(home, rest);
        const isOutside = isBuiltin(specifier) || libraries.has(name) || NO_MODULE.test(specifier);
        if (isOutside) return inner === '' ? [] : guessed;
        // Any other name is an alias from a bundler's or a runner's settings.
        return guessed.length > 0 ? guessed : ANYTHING;
      });
    };
  },
};

function expand({ pattern, targets }: Alias, specifier: string): string[] {
  const [start = '', end] = pattern.split('*');
  if (end === undefined) return specifier === pattern ? targets : [];
  if (!specifier.startsWith(start) || !specifier.endsWith(end)) return [];
  return targets.map((target) =>
    target.replace('*', () => specifier.slice(start.length, specifier.length - end.length)),
  );
}
