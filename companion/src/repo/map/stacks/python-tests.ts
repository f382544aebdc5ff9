// How a Python package's tests are run, and whether some files can be run alone.

import * as z from 'zod';
import { quote } from '../../../base/text/shell.ts';
import { captures } from '../../imports/language.ts';
import { folderOf, nameOf, seenFrom, upwardFrom, within } from '../../paths.ts';
import { iniSection, table, toml } from '../formats.ts';
import type { RepoCommand } from '../map.ts';
import { commandsOf, type Tree } from '../tree.ts';

const PYTHON = process.platform === 'win32' ? 'python' : 'python3';
const TEST_FILE = '(test_[^/]*|[^/]*_test)\\.py$';
/** In the order that pytest prefers them. */
const PYTEST_FILES = ['pytest.toml', '.pytest.toml', 'pytest.ini', '.pytest.ini'];
/** The long options that are known to leave alone which files are collected. Any other may be a plugin's. */
const SAME_FILES =
  /^--(strict|tb|color|verbos|quiet|durations|import-mode|showlocals|capture|maxfail|exitfirst|junit|log-|no-header|disable-|numprocesses|dist|timeout|asyncio|benchmark|basetemp|failed-first|ff$)/;
/** pytest's default for `norecursedirs`. */
const NOT_ENTERED = ['*.egg', '.*', '_darcs', 'build', 'CVS', 'dist', 'node_modules', 'venv'];
const ownSchema = z.object({ pytest: table });

/** `inManifest` is pyproject.toml's `tool.pytest`. */
export function testCommands(
  tree: Tree,
  folder: string,
  root: string,
  inManifest: Record<string, unknown> | undefined,
  manager: string,
  files: string[],
): RepoCommand[] {
  const python = manager === 'pip' ? PYTHON : `${manager} run python`;
  const pytest = `${python} -m pytest`;
  const file = (name: string) => tree.text(within(folder, name));
  const own = tree.find(folder, ...PYTEST_FILES);
  const settings =
    (own?.endsWith('.toml') ? tree.read(own, toml, ownSchema).pytest : iniSection(tree.text(own ?? ''), 'pytest')) ??
    (inManifest && table.parse(inManifest.ini_options ?? inManifest)) ??
    iniSection(file('tox.ini'), 'pytest') ??
    iniSection(file('setup.cfg'), 'tool:pytest');
  const testFiles = files.filter((path) => /(^|\/)(test[^/]*|[^/]*_test)\.py$/.test(path));
  const [firstTest] = testFiles;
  const options = [settings?.addopts].flat().join(' ');
  if (!firstTest && !settings?.python_files && !settings?.testpaths && !options.includes('--doctest')) return [];

  const mention = tree
    .named(/\.(toml|cfg|ini|txt|py)$|Pipfile/)
    .find((path) => [folder, root].includes(folderOf(path)) && /\bpytest\b/.test(tree.text(path)));
  const source = mention ?? own ?? files.find((path) => path.endsWith('conftest.py'));
  const django = tree.find(folder, 'manage.py');
  if (source) {
    // Django finds its modules through settings, and pytest its plugins through entry points, which no import shows.
    const pattern = django || file('pyproject.toml').includes('pytest11') ? undefined : collectedFiles(settings ?? {});
    const documents = documentsRun(`${options} ${[settings?.testpaths ?? []].flat().join(' ')}`);
    return [
      {
        kind: 'test',
        run: pytest,
        cwd: folder,
        source,
        documents,
        ...(pattern && { byTest: { run: `${pytest} {targets}`, pattern, loads: pluginsIn(options) } }),
      },
    ];
  }
  if (django || !firstTest) return commandsOf(folder, [['test', `${python} manage.py test`, django]]);
  // Discovery enters only packages, so a plain folder of tests must be named.
  const isStart = (each: string) => each === folder || !tree.find(each, '__init__.py');
  const starts = new Set(testFiles.map((path) => upwardFrom(folderOf(path)).find(isStart) ?? folder));
  return [...starts].map((start) => ({
    kind: 'test',
    run: `${python} -m unittest discover${start === folder ? '' : ` -s ${quote(seenFrom(folder, start))}`}`,
    cwd: folder,
    source: firstTest,
    fallback: pytest,
  }));
}

/** The names of the documents in which pytest or a plugin finds examples. */
function documentsRun(words: string): string[] {
  const globs = captures(words, /--doctest-glob[= ]+["']?([^\s"']+)/g);
  return [
    ...(globs.length > 0 ? globs : ['test*.txt']),
    ...captures(words, /([^\s"'=]+\.(?:md|rst|txt))(?![^\s"'])/g),
    ...(/--(markdown-docs|codeblocks|phmdoctest|doctest-(rst|plus))/.test(words) ? ['*.md', '*.rst'] : []),
  ].map(nameOf);
}

/** Which files pytest collects by itself. It runs any file that it is given, even one its settings leave out. */
function collectedFiles(settings: Record<string, unknown>): string | undefined {
  const words = (key: string) => [settings[key] ?? []].flat().join(' ').split(/\s+/).filter(Boolean);
  const asPattern = (glob: string) =>
    glob
      .replace(/^\.\/|\/$/g, '')
      .replace(/[.+?^${}()|[\]\\]/g, '\\$&')
      .replaceAll('*', '[^/]*');
  const anyOf = (globs: string[]) => `(${globs.map(asPattern).join('|')})`;
  const mayCollect = (word: string) => (word.startsWith('--') ? !SAME_FILES.test(word) : /^[^-]*(\/|\.py$)/.test(word));
  if (words('addopts').some(mayCollect)) return undefined;
  const [skipped, roots, names] = [
    settings.norecursedirs ? words('norecursedirs') : NOT_ENTERED,
    words('testpaths').filter((each) => each !== '.'),
    words('python_files'),
  ];
  return [
    '^',
    skipped.length > 0 ? `(?!(.*/)?${anyOf(skipped)}/)` : '',
    roots.length > 0 ? `(?=${anyOf(roots)}(/|$))` : '',
    `(.*/)?${names.length > 0 ? `${anyOf(names)}$` : TEST_FILE}`,
  ].join('');
}

/** The last name of each module that `-p` loads. */
function pluginsIn(options: string): string[] {
  return captures(options, /(?:^|\s)-p\s*(?:\w+\.)*(\w+)/g);
}
