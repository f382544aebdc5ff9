import { isTestCase } from '../areas.ts';
import { folderOf, stemOf, upwardFrom } from '../paths.ts';
import { ANYTHING, captures, type Language, loose } from './language.ts';

// Comments and strings are matched too, so that an import inside one is passed over.
const TOKEN =
  /#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\bfrom[ \t]+([\w.]+)[ \t\\\r\n]*\bimport\b[ \t]*(\([^)]*\)|(?:\\\r?\n|[^\n#;])*)|\bimport[ \t]+((?:\\\r?\n|[^\n#;])*)/g;
const RUNS_ANYTHING =
  /\b(subprocess|runpy|import_module|spec_from_file_location|__import__|pkgutil|entry_points|pytester|pexpect|script_runner)\b|\bos\.(system|popen)|\bexec\(|\bcreate_subprocess_|\b(doctest|Sybil|ast\.parse)\b|glob\(.*\.py["']/;
/** With these a conftest.py decides which files are tests, as no import shows. */
const COLLECTS = /\b(collect_ignore(_glob)?|pytest_ignore_collect|pytest_collect_file)\b/;
const NAMES_MODULES = /\b(?:pytest_plugins[^=\n]*=|importorskip)\s*(\[[^\]]*|\([^)]*|.*)/g;
/** Such as the target of `mock.patch`, or an entry of `pytest_plugins`. */
const DOTTED_NAME = /^["']([A-Za-z_]\w*(?:\.\w+)+)(?::\w+)?["']$/;

const namesIn = (list: string) =>
  list
    .replace(/#.*/g, '')
    .split(',')
    .flatMap((item) => item.match(/[\w.]+/)?.[0] ?? []);

export const python: Language = {
  extensions: ['py', 'pyi'],

  extract(text) {
    const imports = [...text.matchAll(TOKEN)].flatMap(([token, from, names = '', modules]) => {
      if (modules !== undefined) return namesIn(modules);
      // A name taken from a package may be a module of it.
      if (from !== undefined)
        return [from, ...namesIn(names).map((name) => `${from}${from.endsWith('.') ? '' : '.'}${name}`)];
      const named = token.match(DOTTED_NAME)?.[1];
      return named ? loose(named) : [];
    });
    const named = captures(text, NAMES_MODULES).flatMap((list) => captures(list, /["']([\w.]+)["']/g));
    return [...imports, ...named, ...(RUNS_ANYTHING.test(text) || COLLECTS.test(text) ? [ANYTHING] : [])];
  },

  provides(path, { pythonPackages }) {
    if (!/\.pyi?$/.test(path)) return [];
    const module = path.replace(/(\/__init__)?\.pyi?$/, '');
    // Any folder that is not itself a package may be on the import path.
    return upwardFrom(folderOf(module))
      .filter((folder) => folder === '.' || !pythonPackages.has(folder))
      .map((folder) => `p:${module.slice(folder === '.' ? 0 : folder.length + 1).replaceAll('/', '.')}`);
  },

  // Outside packages, two test files of one name clash when they run together, so each depends on the other.
  wants: () => (path, imports) =>
    [...imports, ...(isTestCase(path) ? [loose(stemOf(path))] : [])].flatMap((written) => {
      if (written === ANYTHING) return written;
      const [, isLoose, dots = '', name = ''] = written.match(/^(~)?(\.*)(.*)/) ?? [];
      const start = dots === '' ? [] : path.split('/').slice(0, -dots.length);
      const parts = [...start, ...name.split('.').filter(Boolean)];
      // Importing a module first runs each package above it.
      return parts.map((_, index) => {
        const key = `p:${parts.slice(0, index + 1).join('.')}`;
        return isLoose || index < parts.length - 1 ? loose(key) : key;
      });
    }),
};
