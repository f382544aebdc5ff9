import * as z from 'zod';
import { quote } from '../../../base/text/shell.ts';
import { isSample } from '../../areas.ts';
import { folderOf, isInside, seenFrom, upwardFrom, within } from '../../paths.ts';
import { iniSection, section, table, toml, word, wordList } from '../formats.ts';
import type { RepoCommand } from '../map.ts';
import { commandsOf, type FoundProject, folderName, isMemberOf, type Member, type Tree } from '../tree.ts';

const sources = z.record(z.string(), section({ path: word })).catch({});
const groups = z.record(z.string(), z.array(z.unknown())).catch({});
const manifestSchema = z.object({
  project: section({ name: word, dependencies: wordList, 'optional-dependencies': groups }),
  'dependency-groups': groups,
  tool: section({
    uv: section({
      sources,
      'dev-dependencies': wordList,
      workspace: section({ members: wordList, exclude: wordList }),
    }),
    poetry: section({
      name: word,
      dependencies: sources,
      group: z.record(z.string(), z.object({ dependencies: sources })).catch({}),
    }),
    ruff: section({ format: z.unknown().optional() }),
    mypy: table.optional(),
    pyright: table.optional(),
    black: table.optional(),
  }),
});
type PythonManifest = z.infer<typeof manifestSchema>;

const MAX_TESTS_READ = 50;
const PYTHON = process.platform === 'win32' ? 'python' : 'python3';
const LOCKFILES = { uv: 'uv.lock', poetry: 'poetry.lock', pdm: 'pdm.lock', pipenv: 'Pipfile' };

export function detectPython(tree: Tree): FoundProject[] {
  const projects: FoundProject[] = [];
  const read = (folder: string) => tree.read(within(folder, 'pyproject.toml'), toml, manifestSchema);
  const code = tree.paths.filter((path) => path.endsWith('.py') && !isSample(path));
  const heads = new Set(
    tree
      .heads(/^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|Pipfile|\.?pytest\.(ini|toml)|tox\.ini)$/)
      .map(folderOf),
  );

  for (const root of heads) {
    // A bare list of requirements often serves only the docs or a tool.
    const isBare =
      !tree.find(root, 'pyproject.toml', 'Pipfile') && (!tree.find(root, 'setup.py') || tree.find(root, '__init__.py'));
    const isAside = projects.some(({ path }) => isInside(root, path)) || /(^|\/)docs?(\/|$)/.test(root);
    if (isMemberOf(projects, root) || (isBare && (isAside || !code.some((path) => isInside(path, root))))) continue;

    const { tool } = read(root);
    const locked = Object.entries(LOCKFILES).find(([, file]) => tree.find(root, file))?.[0];
    const manager = locked ?? (tool?.uv ? 'uv' : tool?.poetry ? 'poetry' : 'pip');
    const { members: included = [], exclude = [] } = tool?.uv?.workspace ?? {};
    const listed = tree.members(root, [...included, ...exclude.map((glob) => `!${glob}`)], 'pyproject.toml');
    const others = [...listed, ...heads].filter((folder) => folder !== root && tree.find(folder, 'pyproject.toml'));
    const declared = [
      ...dependenciesOf(read(root), '').names,
      ...tree
        .named(/^requirements.*\.txt$/)
        .flatMap((path) => (folderOf(path) === root ? tree.text(path).split('\n').map(distributionName) : [])),
    ];
    // A tool's settings do not show that the project runs it: they may be for an editor or a commit hook.
    const isDeclared = (run: string) => run.split(' ').some((word) => declared.includes(word));
    const checksIn = (folder: string) => {
      const inner = others.filter((other) => other !== folder && isInside(other, folder));
      const files = code.filter((path) => isInside(path, folder) && !inner.some((other) => isInside(path, other)));
      return [
        ...staticChecks(tree, folder, read(folder), manager).filter(({ run }) => isDeclared(run)),
        ...testCommands(tree, folder, root, manager, files),
      ];
    };
    const members = [root, ...listed].map((path) => {
      const manifest = read(path);
      const inSettings = iniSection(tree.text(within(path, 'setup.cfg')), 'metadata')?.name;
      const name = manifest.project?.name ?? manifest.tool?.poetry?.name ?? inSettings ?? folderName(path);
      return { name, path, dependsOn: [], commands: path === root ? [] : checksIn(path) };
    });
    projects.push({ path: root, tools: [manager], commands: checksIn(root), members });
  }

  const packages = projects.flatMap(({ members }) => members);
  const byName = new Map(packages.map(({ name, path }) => [distributionName(name), path]));
  for (const each of packages) {
    const { names, folders } = dependenciesOf(read(each.path), tree.text(within(each.path, 'requirements.txt')));
    each.dependsOn = [
      ...names.flatMap((name) => byName.get(name) ?? []),
      ...folders.map((folder) => within(each.path, folder)),
    ];
  }
  for (const each of packages) {
    const folder = importFolder(tree, each);
    const isUsed = packages.some(({ dependsOn }) => dependsOn.includes(each.path));
    if (folder !== each.path || isBuilt(tree, each.path) || isUsed) each.installs = folder;
  }
  return projects;
}

function importFolder(tree: Tree, { name, path }: Member): string {
  // An application's `src` is often imported by that name, and its modules may share names with Python's own.
  const src = within(path, 'src');
  // pip installs a `[project]` that names no build system too.
  const holdsOnlyPackages = () =>
    tree.text(within(path, 'pyproject.toml')).includes('[project]') &&
    tree.paths.some((file) => file.endsWith('/__init__.py') && folderOf(folderOf(file)) === src) &&
    !tree.paths.some((file) => file.endsWith('.py') && folderOf(file) === src);
  const own =
    isBuilt(tree, path) || (tree.hasFolder(path, 'src') && holdsOnlyPackages())
      ? 'src'
      : `src/${distributionName(name).replaceAll('-', '_')}`;
  return tree.hasFolder(path, own) && !tree.find(path, 'src/__init__.py') ? src : path;
}

function isBuilt(tree: Tree, path: string): boolean {
  return Boolean(tree.find(path, 'setup.py')) || tree.text(within(path, 'pyproject.toml')).includes('[build-system]');
}

/** The name at the start of a requirement, in the spelling that makes two names equal. */
function distributionName(requirement: string): string {
  return (requirement.match(/^[\w.-]*/)?.[0] ?? '').toLowerCase().replace(/[-_.]+/g, '-');
}

function dependenciesOf(
  { project, tool, 'dependency-groups': dependencyGroups }: PythonManifest,
  requirements: string,
) {
  const poetry = [tool?.poetry, ...Object.values(tool?.poetry?.group ?? {})].map((each) => each?.dependencies ?? {});
  const grouped = [
    ...Object.values(project?.['optional-dependencies'] ?? {}),
    ...Object.values(dependencyGroups),
  ].flat();
  const listed = [
    ...(project?.dependencies ?? []),
    ...(tool?.uv?.['dev-dependencies'] ?? []),
    ...grouped,
    ...poetry.flatMap(Object.keys),
  ];
  return {
    names: listed.filter((each) => typeof each === 'string').map(distributionName),
    folders: [
      ...[tool?.uv?.sources ?? {}, ...poetry]
        .flatMap((each) => Object.values(each))
        .flatMap((source) => source?.path ?? []),
      ...[...requirements.matchAll(/^(?:-e +)?(\.[^\s[]*)/gm)].flatMap(([, folder]) => folder ?? []),
    ],
  };
}

function testCommands(tree: Tree, folder: string, root: string, manager: string, files: string[]): RepoCommand[] {
  const python = manager === 'pip' ? PYTHON : `${manager} run python`;
  const tests = files.filter((path) => /(^|\/)(test[^/]*|[^/]*_test)\.py$/.test(path));
  const [firstTest] = tests;
  const namesPytest = (path: string) => /\bpytest\b/.test(`${path} ${tree.text(path)}`);
  const pytest =
    tree
      .named(/\.(toml|cfg|ini|txt|py)$|Pipfile/)
      .find((path) => [folder, root].includes(folderOf(path)) && namesPytest(path)) ??
    files.find((path) => path.endsWith('conftest.py'));
  const hasTests = firstTest !== undefined || /python_files|testpaths|--doctest/.test(tree.text(pytest ?? ''));
  if (pytest) return commandsOf(folder, [['test', `${python} -m pytest`, hasTests ? pytest : undefined]]);
  const django = tree.find(folder, 'manage.py');
  if (django || !firstTest) return commandsOf(folder, [['test', `${python} manage.py test`, django]]);
  // unittest passes over tests in pytest's style, and exits 0.
  const plain = tests
    .slice(0, MAX_TESTS_READ)
    .find((path) => /^((async )?def test|class Test\w*(\(\))?:)/m.test(tree.script(path)) || path.endsWith('_test.py'));
  if (plain) return commandsOf(folder, [['test', `${python} -m pytest`, plain]]);
  // unittest searches only folders with an `__init__.py`, so any other folder of tests must be named.
  const isStart = (each: string) => each === folder || !tree.find(each, '__init__.py');
  const starts = new Set(tests.map((path) => upwardFrom(folderOf(path)).find(isStart) ?? folder));
  const from = (start: string) => (start === folder ? '' : ` -s ${quote(seenFrom(folder, start))}`);
  return [...starts].flatMap((start) =>
    commandsOf(folder, [['test', `${python} -m unittest discover${from(start)}`, firstTest]]),
  );
}

function staticChecks(tree: Tree, folder: string, { tool }: PythonManifest, manager: string): RepoCommand[] {
  const inManifest = (settings: unknown) => (settings ? within(folder, 'pyproject.toml') : undefined);
  const inIni = (name: string) =>
    ['setup.cfg', 'tox.ini', 'mypy.ini', '.mypy.ini']
      .map((file) => within(folder, file))
      .find((path) => iniSection(tree.text(path), name));
  const mypy = tool?.mypy ?? iniSection(tree.text(inIni('mypy') ?? ''), 'mypy');
  const run = manager === 'pip' ? '' : `${manager} run `;
  return commandsOf(folder, [
    ['format', `${run}ruff format --check .`, inManifest(tool?.ruff?.format)],
    ['format', `${run}black --check .`, inManifest(!tool?.ruff && tool?.black)],
    ['lint', `${run}ruff check .`, tree.find(folder, 'ruff.toml', '.ruff.toml') ?? inManifest(tool?.ruff)],
    ['lint', `${run}flake8`, tree.find(folder, '.flake8') ?? inIni('flake8')],
    [
      'typecheck',
      `${run}mypy${(mypy?.files ?? mypy?.packages ?? mypy?.modules) ? '' : ' .'}`,
      inManifest(tool?.mypy) ?? inIni('mypy'),
    ],
    ['typecheck', `${run}pyright`, tree.find(folder, 'pyrightconfig.json') ?? inManifest(!mypy && tool?.pyright)],
  ]);
}
