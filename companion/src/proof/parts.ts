// A commit has three parts: the product, its tests, and the settings that say how it is checked. The proof takes them
// from different commits, so it must tell them apart, also where one file holds two.
import { extname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml, stringify as printToml } from 'smol-toml';
import { quietly } from '../base/errors.ts';
import { asRecord, type JsonObject } from '../base/files/json.ts';
import { readBlobs } from '../base/git/files.ts';
import { gitRecords } from '../base/git/git.ts';
import { isAboutFile, isTest, isTestCase } from '../repo/areas.ts';
import { kindOf } from '../repo/context/index/kind.ts';
import { folderOf, nameOf, stemOf, upwardFrom, within } from '../repo/paths.ts';
import type { FileEdit } from './changes.ts';
import { codeLines } from './code-lines.ts';
import { testItemsIn, withTestsOf } from './rust-tests.ts';
import type { Overlay } from './trials.ts';

type Part = 'product' | 'test' | 'settings';

/** A change to the tests or the settings. */
export interface ChangedPiece {
  file: FileEdit;
  part: Exclude<Part, 'product'>;
  /** It has a say in which tests run: settings do, and so do a conftest.py and a script that a check starts. */
  choosesTests: boolean;
  /** It starts the tests of other files, or hooks into how they run, and so can leave some out. */
  isRunner?: boolean;
  /** The base has a version of it. */
  existed: boolean;
  /** Laid over the head, this undoes the change. */
  asBefore: Overlay;
  /** Laid over the base, this makes the change. */
  asNow: Overlay;
}

const TEST_SUPPORT = [
  /(^|\/)(_*(fixtures?|snapshots?|goldens?|mocks)_*|expected(?=\/)|test[-_]?(data|utils?|helpers?|support))(\/|\.\w+$)/i,
  /(^|\/)([\w.-]+[-_](tests|snapshots)|cypress|step_definitions)\/|\.(snap|golden|expected|approved)(\.\w+)?$/,
];
/** Runners take these for tests, but a command-line program may have a `commands/test.js` of its own. */
const LIKE_A_TEST = /(^|\/)test(-[^/]+)?\.[cm]?[jt]s$|[._-]tests\.([cm]?[jt]sx?|rs)$|^t\/.*\.t$/;
/** Tools take these for settings, but a product may have a `db.config.js` or a `load-config.js` of its own. */
const LIKE_SETTINGS = /^(?!(.*\/)?(src|lib|app)\/).*[.-](config|conf|workspace|preset)(\.[\w-]+)*\.\w+$/;
/** Files that a runner, a linter or a compiler loads without being told to. */
const SETTINGS = [
  /(^|\/)\.(?!env|git|ds_store|dockerignore|vscode|idea|claude|changeset|worktreeinclude)[^/]+(\/|$)/i,
  /(^|\/)((jest|vitest|mocha|tests?)[.-]setup|setup[.-]?(tests?|jest|vitest)|(site|user)customize|noxfile)\.\w+$/i,
  /(^|\/)([tj]sconfig[^/]*|biome|knip|deno|nx|turbo|lerna|pyrightconfig|typedoc)\.jsonc?$/,
  /(^|\/)((pytest|tox|mypy|ruff|clippy|rustfmt|bunfig|nextest)\.(ini|toml)|setup\.cfg|phpunit\.xml(\.dist)?)$/,
  /(^|\/)((jest|vite|vitest|playwright|cypress|karma|ava|eslint|babel)\.(config|conf|workspace)\.[\w.]+|gradlew|mvnw)$/,
  /(^|\/)((GNU)?[Mm]akefile|Rakefile|[Jj]ustfile|Taskfile\.ya?ml|pom\.xml|[^/]*\.gradle(\.kts)?|pnpm-workspace\.yaml)$/,
];
/** A new file with one of these names is started in place of the runner itself. */
const REPLACES_A_RUNNER = /(^|\/)node_modules\/\.bin\/|^(src\/)?(pytest|unittest)(\/__init__)?\.py$/;
/** Such as the `accept/p2.sh` of a `Check:` line, unlike the `src/checkout.js` that one may also name. */
const CHECK_SCRIPT = /^(?!src\/|lib\/)(.*[/_.-])?(checks?|verify|accept(ance)?|smoke|e2e)[/_.-]/;
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.\.?\/[^'"\n]+)['"]/g;

/** Runners such as mocha and Cargo take every file at the top of a test folder. */
const IN_TEST_FOLDER =
  /(^|\/)(tests?|specs?|__tests__)\/(?!helper|util|common|setup|support|index|mod\.|_|conftest)[^/]+\.([cm]?[jt]sx?|rs)$/;

export const isRunByItself = (path: string) => isTestCase(path) || IN_TEST_FOLDER.test(path);

export interface Checking {
  /** The files that say what the trunk's checks do. */
  definedBy: string[];
  commands: string[];
  checkLines: string[];
}

/** `files` pair no renames, so that a file in the plan excuses no other that happens to look like it. */
export async function readPieces(
  root: string,
  commit: string,
  files: FileEdit[],
  basePaths: string[],
  checking: Checking,
): Promise<ChangedPiece[]> {
  const oldFolders = new Set(['.', ...basePaths.flatMap((path) => upwardFrom(folderOf(path)))]);
  const pieces: ChangedPiece[] = [];
  for (const file of files) {
    const { path, base, head } = file;
    if (!base && REPLACES_A_RUNNER.test(path)) {
      pieces.push({ ...wholeFile(file), part: 'settings', choosesTests: true });
      continue;
    }
    const named = partOf(file, checking);
    const isDoubtful = named !== partOf(file, checking, true);
    const part = isDoubtful && (await isImported(root, commit, path, checking)) ? 'product' : named;
    // The settings of a new package govern nothing that was there before. A hidden folder is a tool's, and no package.
    if (part === 'settings' && !base && !oldFolders.has(folderOf(path).replace(/(^|\/)\..*/, '') || '.')) continue;
    const isScript = part === 'test' && base !== undefined && isStartedBy(checking, path) && !isTestCase(path);
    const choosesTests = part === 'settings' || isConftest(path) || isScript;
    const holdsTwo = part === 'settings' ? isMixedManifest(path) : part === 'product' && path.endsWith('.rs') && base;
    if (holdsTwo && head) {
      const [before = '', now = ''] = (await readBlobs(root, [base?.id ?? '', head.id])).map(String);
      const undone = combine(path, now, before);
      if (undone === now) continue;
      pieces.push({
        file,
        part: part === 'product' ? 'test' : part,
        choosesTests,
        existed: part === 'product' ? testItemsIn(before).length > 0 : base !== undefined,
        asBefore: { path, mode: head.mode, text: undone },
        asNow: { path, mode: head.mode, text: base ? combine(path, before, now) : now },
      });
    } else if (part !== 'product') {
      const isRunner = isScript ? hasTestsToRun(path, basePaths, checking) : isConftest(path) && steersPytest(file);
      pieces.push({ ...wholeFile(file), part, choosesTests, isRunner });
    }
  }
  return pieces;
}

function wholeFile(file: FileEdit) {
  const { path, base, head } = file;
  return { file, existed: base !== undefined, asBefore: { path, ...base }, asNow: { path, ...head } };
}

const isStartedBy = ({ definedBy, commands }: Checking, path: string) =>
  definedBy.includes(path) || commands.some((command) => command.includes(path));

/** False where the script holds the tests itself: it is the only test file, or one of several that a check names. */
function hasTestsToRun(script: string, paths: string[], checking: Checking): boolean {
  const isPeer = (path: string) => isRunByItself(script) && !isTestCase(path) && isStartedBy(checking, path);
  const isLikeScript = (path: string) =>
    isTest(path) && extname(path) === extname(script) && !TEST_SUPPORT.some((names) => names.test(path));
  return paths.some((path) => path !== script && (isRunByItself(path) || isLikeScript(path)) && !isPeer(path));
}

export function partOf(
  { path, role }: Pick<FileEdit, 'path' | 'role'>,
  { definedBy, checkLines }: Checking,
  isImportedByProduct = false,
): Part {
  if (/^\.github\/.*\.ya?ml$/.test(path)) return 'product';
  const isSupport = TEST_SUPPORT.some((names) => names.test(path));
  // A page outside the manual can be the output that a test expects.
  if (role === 'doc') return isSupport && !isAboutFile(path) && !/(^|\/)docs?\//.test(path) ? 'test' : 'product';
  const isRunByALine = CHECK_SCRIPT.test(path) && checkLines.some((line) => line.includes(path));
  if (role === 'test' || isSupport || isRunByALine) return 'test';
  if (isMixedManifest(path) || SETTINGS.some((names) => names.test(path))) return 'settings';
  if (!isImportedByProduct && LIKE_SETTINGS.test(path)) return 'settings';
  // A script that a check runs may hold the tests themselves.
  if (definedBy.includes(path)) return role === 'source' && !path.endsWith('.sh') ? 'test' : 'settings';
  return !isImportedByProduct && LIKE_A_TEST.test(path) ? 'test' : 'product';
}

/** Whether the commit's JavaScript or TypeScript product imports the file by a relative path. */
async function isImported(root: string, commit: string, path: string, checking: Checking): Promise<boolean> {
  const search = ['grep', '-z', '-l', '-I', '-F', '--no-color', '-e', `/${stemOf(path)}`, commit, '--'];
  const importers = (await gitRecords(root, search, { accept: [1] }))
    .map((found) => found.slice(commit.length + 1))
    .filter((each) => kindOf(each) === 'source' && partOf({ path: each, role: 'source' }, checking) === 'product');
  const texts = await readBlobs(
    root,
    importers.map((each) => `${commit}:${each}`),
  );
  const bare = (name: string) => name.replace(/\.([cm]?[jt]sx?|json)$/, '');
  return importers.some((importer, index) =>
    [...codeLines(importer, `${texts[index]}`).join('\n').matchAll(RELATIVE_IMPORT)].some(
      ([, target = '']) => bare(within(folderOf(importer), target)) === bare(path),
    ),
  );
}

const PRODUCT_KEYS =
  /^(name|version|description|keywords|authors?|contributors|maintainers|licen[cs]e|homepage|bugs|funding|repository|private|type|main|module|browser|types|typings|typesVersions|exports|imports|bin|man|files|sideEffects|engines|os|cpu|publishConfig|packageManager|overrides|resolutions|\w*[dD]ependencies(Meta)?|require(-dev)?|autoload(-dev)?)$/;
const PYTHON_PACKAGING = /^(poetry|setuptools(_scm)?|flit|uv|maturin|hatch|pdm)$/;
const CARGO_SETTINGS = `test lints lib.test lib.doctest lib.harness package.autotests
  workspace.members workspace.default-members workspace.exclude workspace.lints`.split(/\s+/);

interface Format {
  parse(text: string): unknown;
  print(document: JsonObject, like: string): string;
  /** The keys that hold settings, each as its path from the top. */
  settingsIn(document: JsonObject): string[][];
}

const JSON_MANIFEST: Format = {
  parse: (text) => JSON.parse(text.replace(/^\ufeff/, '')),
  print: (document, like) => `${JSON.stringify(document, null, like.match(/^[ \t]+/m)?.[0])}\n`,
  settingsIn: (document) => Object.keys(document).flatMap((key) => (PRODUCT_KEYS.test(key) ? [] : [[key]])),
};
const toml = (settingsIn: Format['settingsIn']): Format => ({
  parse: parseToml,
  print: (document) => printToml(document),
  settingsIn,
});

const MANIFESTS = new Map<string, Format>([
  ['package.json', JSON_MANIFEST],
  ['composer.json', JSON_MANIFEST],
  ['Cargo.toml', toml(() => CARGO_SETTINGS.map((key) => key.split('.')))],
  [
    'pyproject.toml',
    toml(({ tool }) => [
      ...Object.keys(asRecord(tool) ?? {}).flatMap((name) => (PYTHON_PACKAGING.test(name) ? [] : [['tool', name]])),
      ['tool', 'hatch', 'envs'],
      ['tool', 'pdm', 'scripts'],
    ]),
  ],
]);

/** pytest loads it by itself, and it can turn off any test. */
const isConftest = (path: string) => nameOf(path) === 'conftest.py';

/** Whether it has a hook that picks tests or decides their results, and changes more than its fixtures and imports. */
const steersPytest = ({ code }: FileEdit) =>
  code.after.some((line) => /\bpytest_(collect|pycollect|ignore_collect|runtest|pyfunc|sessionfinish)/.test(line)) &&
  besideFixtures(code.before) !== besideFixtures(code.after);

/** A statement goes on over its indented lines and its closing bracket, and a decorator over what it decorates. */
const FIXTURE_OR_IMPORT = /^(?:@[\w.]*fixture\b[\s\S]*?^(?:async )?def |import |from ).*\n(?:[ \t)].*\n)*/gm;
const besideFixtures = (lines: string[]) =>
  `${lines.join('\n')}\n`.replace(FIXTURE_OR_IMPORT, (found) => (/\bpytest_(?!asyncio)/.test(found) ? found : ''));

const isMixedManifest = (path: string) => MANIFESTS.has(nameOf(path));

/**
 * For a file that holds two parts: the text of `product`, with the tests or settings of `checking`.
 * It is `product` itself where those are the same. A manifest that cannot be read is taken whole from `checking`.
 */
export function combine(path: string, product: string, checking: string): string {
  const format = MANIFESTS.get(nameOf(path));
  if (!format) return withTestsOf(product, checking);
  const read = (text: string) => (text === '' ? {} : asRecord(quietly(() => format.parse(text))));
  const [document, other] = [read(product), read(checking)];
  if (!document || !other) return checking;
  const differing = [document, other]
    .flatMap(format.settingsIn)
    .filter((keys) => !isDeepStrictEqual(valueAt(document, keys), valueAt(other, keys)));
  for (const keys of differing) setValue(document, keys, valueAt(other, keys));
  return differing.length > 0 ? format.print(document, product) : product;
}

const valueAt = (document: JsonObject, keys: string[]) =>
  keys.reduce<unknown>((value, key) => asRecord(value)?.[key], document);

function setValue(document: JsonObject, [key = '', ...rest]: string[], value: unknown): void {
  if (key === '__proto__') return;
  if (rest.length > 0) {
    const table = asRecord(document[key]) ?? {};
    document[key] = table;
    setValue(table, rest, value);
  } else if (value === undefined) delete document[key];
  else document[key] = value;
}
