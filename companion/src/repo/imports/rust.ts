import { folderOf, upwardFrom, within } from '../paths.ts';
import { ANYTHING, captures, fileKey, type Language, withoutCommentLines } from './language.ts';

const INCLUDE = 'include ';
const FROM_CRATE = 'crate ';
const INCLUDED = /(?:\binclude(?:_str|_bytes)?!\s*\(|[[,]\s*path\s*=)\s*(?:r#*)?"([^"]+)"/g;
/** A build script runs in its crate's folder, and other code starts from there by name. */
const IN_CRATE = /(?:CARGO_MANIFEST_DIR"\s*\)\s*,\s*|rerun-if-changed=)"?([^"{}\n]+)"/g;
const RUNS_CARGO = /Command::new\(\s*("cargo"|env!\("CARGO"\))|\bescargot\b/;
const MAX_NESTING = 8;

const moduleOf = (path: string) => path.replace(/((^|\/)(mod|lib|main))?\.rs$/, '') || '.';

export const rust: Language = {
  extensions: ['rs'],

  extract(text) {
    // An indented `use super` is in an inline module, so it means the file itself.
    const code = withoutCommentLines(text).replace(/^[ \t]+use super::[^;]*/gm, '');
    return [
      ...captures(code, /^[ \t]*(?:pub(?:\([^)\n]*\))? )?use ([^;]{1,5000});/gm).flatMap(flatten),
      ...captures(code, /\bmod (\w+);/g).map((name) => `self::${name}`),
      ...(code.replace(/\buse [^;]{1,5000};/g, '').match(/\b[a-z_]\w*(?:::\w+)+/g) ?? []),
      ...captures(code, INCLUDED).map((path) => INCLUDE + path),
      ...captures(code, IN_CRATE).map((path) => FROM_CRATE + path),
      ...(RUNS_CARGO.test(code) ? [ANYTHING] : []),
    ];
  },

  provides: (path) => (path.endsWith('.rs') ? [`r:${moduleOf(path)}`] : []),

  wants({ map, ownersOf, paths, isProvided }) {
    const crates = new Map(
      map.packages
        .filter(({ stack }) => stack === 'rust')
        .map(({ name, path }) => [name.replaceAll('-', '_'), within(path, 'src')]),
    );
    return (path, imports) => {
      const self = moduleOf(path);
      const root = upwardFrom(folderOf(path)).find((folder) =>
        ['lib.rs', 'main.rs'].some((name) => paths.has(within(folder, name))),
      );
      const starts = new Map([
        ['crate', root],
        ['self', self],
        ['super', folderOf(self)],
      ]);
      return imports.flatMap((written) => {
        if (written.startsWith(INCLUDE)) return fileKey(within(folderOf(path), written.slice(INCLUDE.length)));
        if (written.startsWith(FROM_CRATE))
          return fileKey(within(ownersOf(path)[0]?.path ?? '.', written.slice(FROM_CRATE.length)));
        if (written === ANYTHING) return written;
        const [first = '', ...rest] = written.split('::');
        const child = within(self, first);
        const start = starts.get(first) ?? (isProvided(`r:${child}`) ? child : crates.get(first));
        if (start === undefined) return [];
        const target = within(start, rest.map((part) => (part === 'super' ? '..' : part)).join('/'));
        // The path ends in an item, and the file is its longest beginning that is a module.
        return (
          upwardFrom(target)
            .slice(0, rest.length + 1)
            .map((each) => `r:${each}`)
            .find(isProvided) ?? []
        );
      });
    };
  },
};

/** `a::{b, c::{d, e}}` as its whole paths. */
function flatten(tree: string): string[] {
  let text = tree.replace(/\/\/.*|\s+as\s+\w+/g, '').replace(/\s+/g, '');
  for (let depth = 0; depth < MAX_NESTING && text.includes('{'); depth++) {
    text = text.replace(/(?<![\w:])([\w:]*)\{([^{}]*)\}/g, (_, start: string, list: string) =>
      list
        .split(',')
        .filter(Boolean)
        .map((item) => start + item)
        .join(),
    );
  }
  return text.split(',');
}
