import { folderOf } from '../paths.ts';
import { captures, type Language, loose, withoutCommentLines } from './language.ts';

const SOURCE = /(?:^|\/)src\/(?:[^/]+\/(?:java|kotlin|groovy|scala)\/)?(.*)\.(java|kt|groovy|scala)$/;
const dotted = (path: string) => path.replaceAll('/', '.');

export const jvm: Language = {
  extensions: ['java', 'kt', 'groovy', 'scala'],

  /** Imports, the file's own package as a wildcard, then the class names that it mentions. */
  extract(text) {
    const code = withoutCommentLines(text);
    const own = code.match(/^package +([\w.]+)/m)?.[1] ?? '';
    const imports = captures(code, /^import +(?:static +)?([\w.]+\*?)/gm);
    const imported = new Set(imports.map((name) => name.slice(name.lastIndexOf('.') + 1)));
    return [...imports, `${own}.*`, ...[...new Set(code.match(/\b[A-Z]\w*/g))].filter((name) => !imported.has(name))];
  },

  provides(path) {
    const [, name, extension] = path.match(SOURCE) ?? [];
    if (name === undefined) return [];
    // Outside Java a file can declare any name of its package.
    return [`j:${dotted(name)}`, ...(extension === 'java' ? [] : [`k:${dotted(folderOf(name))}`])];
  },

  wants:
    ({ isProvided }) =>
    (_, imports) => {
      const names = imports.filter((each) => !each.includes('.'));
      return imports.flatMap((written) => {
        if (!written.includes('.')) return [];
        // A nested class or a static member lives in the file of its outermost class.
        const outer = `j:${written.match(/^.*?\.[A-Z]\w*/)?.[0]}`;
        if (isProvided(outer)) return outer;
        const scope = written.slice(0, written.lastIndexOf('.'));
        const mentioned = written.endsWith('*')
          ? names.map((name) => (scope ? `j:${scope}.${name}` : `j:${name}`))
          : [];
        return [...mentioned.filter(isProvided), ...(isProvided(`k:${scope}`) ? [loose(`k:${scope}`)] : [])];
      });
    },
};
