import * as z from 'zod';
import { quote } from '../../../text/shell.ts';
import { isSample } from '../../areas.ts';
import { captures } from '../../imports/language.ts';
import { folderOf, isInside, seenFrom, upwardFrom, within } from '../../paths.ts';
import type { Package, Project, RepoCommand } from '../map.ts';
import { commandsOf, type Detected, folderName, section, type Tree, table, toml, word, wordList } from '../tree.ts';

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
    pytest: table.optional(),
  }),
});
type Manifest = z.infer<typeof manifestSchema>;

const PYTHON = process.platform === 'win32' ? 'python' : 'python3';
const TEST_FILE = '(test_[^/]*|[^/]*_test)\\.py$';
const LOCKFILES = { uv: 'uv.lock', poetry: 'poetry.lock', pdm: 'pdm.lock', pipenv: 'Pipfile' };

export function detectPython(tree: Tree): Detected {
  const projects: Project[] = [];
  const found: { manifest: Manifest; self: Package }[] = [];
  const read = (folder: string) => tree.read(within(folder, 'pyproject.toml'), toml, manifestSchema);
  const code = tree.paths.filter((path) => path.endsWith('.py') && !isSample(path));
  const heads = new Set(
    tree.heads(/^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|Pipfile|pytest\.ini|tox\.ini)$/).map(folderOf),
  );

  for (const root of heads) {
    // A bare list of requirements often serves only the docs or a tool.
    const isBare =
      !tree.find(root, 'pyproject.toml', 'Pipfile') && (!tree.find(root, 'setup.py') || tree.find(root, '__init__.py'));
    const isAside = projects.some(({ path }) => isInside(root, path)) || /(^|\/)docs?(\/|$)/.test(root);
    if (
      found.some(({ self }) => self.path === root) ||
      (isBare && (isAside || !code.some((path) => isInside(path, root))))
    )
      continue;

    const { tool } = read(root);
    const locked = Object.entries(LOCKFILES).find(([, file]) => tree.find(root, file))?.[0];
    const manager = locked ?? (tool?.uv ? 'uv' : tool?.poetry ? 'poetry' : 'pip');
    const { members: included = [], exclude = [] } = tool?.uv?.workspace ?? {};
    const members = tree.members(root, [...included, ...exclude.map((glob) => `!${glob}`)], 'pyproject.toml');
    const others = [...members, ...heads].filter((folder) => folder !== root && tree.find(folder, 'pyproject.toml'));
    const checksIn = (folder: string) => {
      const inner = others.filter((other) => other !== folder && isInside(other, folder));
      const files = code.filter((path) => isInside(path, folder) && !inner.some((other) => isInside(path, other)));
      return [
        ...staticChecks(tree, folder, read(folder), manager),
        ...tests(tree, folder, root, read(folder), manager, files),
      ];
    };
    projects.push({ path: root, stack: 'python', tools: [manager], commands: checksIn(root) });
    for (const path of [root, ...members]) {
      const manifest = read(path);
      const declared = iniSection(tree.text(within(path, 'setup.cfg')), 'metadata')?.name;
      const name = manifest.project?.name ?? manifest.tool?.poetry?.name ?? declared ?? folderName(path);
      const commands = path === root ? [] : checksIn(path);
      found.push({ manifest, self: { name, path, stack: 'python', project: root, dependsOn: [], commands } });
    }
  }

  const byName = new Map(found.map(({ self }) => [distributionName(self.name), self.path]));
  for (const { manifest, self } of found) {
    const { names, folders } = dependenciesOf(manifest, tree.text(within(self.path, 'requirements.txt')));
    self.dependsOn = [
      ...names.flatMap((name) => byName.get(name) ?? []),
      ...folders.map((folder) => within(self.path, folder)),
    ];
  }
  return { projects, packages: found.map(({ self }) => self) };
}

/** The name at the start of a requirement, in the spelling that makes two names equal. */
function distributionName(requirement: string): string {
  return (requirement.match(/^[\w.-]*/)?.[0] ?? '').toLowerCase().replace(/[-_.]+/g, '-');
}

function dependenciesOf({ project, tool, 'dependency-groups': dependencyGroups }: Manifest, requirements: string) {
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

function staticChecks(tree: Tree, folder: string, { tool }: Manifest, manager: string): RepoCommand[] {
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

function tests(
  tree: Tree,
  folder: string,
  root: string,
  { tool }: Manifest,
  manager: string,
  files: string[],
): RepoCommand[] {
  const python = manager === 'pip' ? PYTHON : `${manager} run python`;
  const pytest = `${python} -m pytest`;
  const file = (name: string) => tree.text(within(folder, name));
  const settings =
    iniSection(file('pytest.ini'), 'pytest') ??
    (tool?.pytest && table.parse(tool.pytest.ini_options ?? tool.pytest)) ??
    iniSection(file('tox.ini'), 'pytest') ??
    iniSection(file('setup.cfg'), 'tool:pytest');
  const testFiles = files.filter((path) => /(^|\/)(test[^/]*|[^/]*_test)\.py$/.test(path));
  const [firstTest] = testFiles;
  if (!firstTest && !settings?.python_files && !settings?.testpaths) return [];

  const mention = tree
    .named(/\.(toml|cfg|ini|txt|py)$|Pipfile/)
    .find((path) => [folder, root].includes(folderOf(path)) && /\bpytest\b/.test(tree.text(path)));
  const source = mention ?? tree.find(folder, 'pytest.ini') ?? files.find((path) => path.endsWith('conftest.py'));
  const django = tree.find(folder, 'manage.py');
  if (source) {
    // Django finds its modules through settings, and pytest its plugins through entry points, which no import shows.
    const pattern = django || file('pyproject.toml').includes('pytest11') ? undefined : collectedFiles(settings ?? {});
    return [
      {
        kind: 'test',
        run: pytest,
        cwd: folder,
        source,
        ...(pattern && { byTest: { run: `${pytest} {targets}`, pattern, loads: pluginsIn(settings ?? {}) } }),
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

/** Which files pytest collects by itself. It runs any file that it is given, even one its settings leave out. */
function collectedFiles(settings: Record<string, unknown>): string | undefined {
  const words = (key: string) => [settings[key] ?? []].flat().join(' ').split(/\s+/).filter(Boolean);
  const asPattern = (glob: string) =>
    glob
      .replace(/^\.\/|\/$/g, '')
      .replace(/[.+?^${}()|[\]\\]/g, '\\$&')
      .replaceAll('*', '[^/]*');
  const anyOf = (globs: string[]) => `(${globs.map(asPattern).join('|')})`;
  if (/(^| )(--(ignore|doctest|cov|pyargs)|[^- ]*\/)/.test(words('addopts').join(' '))) return undefined;
  const [skipped, roots, names] = [
    words('norecursedirs'),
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
function pluginsIn({ addopts }: Record<string, unknown>): string[] {
  return captures([addopts].flat().join(' '), /(?:^|\s)-p\s*(?:\w+\.)*(\w+)/g);
}

/** One section of an INI file, where an indented line continues the value above it. */
function iniSection(text: string, name: string): Record<string, string> | undefined {
  const body = text.split(/^(?=\[)/m).find((part) => part.startsWith(`[${name}]`));
  if (body === undefined) return undefined;
  const entries = body.replace(/^[ \t]*[#;].*/gm, '').matchAll(/^([\w-]+)[ \t]*[=:](.*(?:\r?\n[ \t].*)*)/gm);
  return Object.fromEntries([...entries].map(([, key, value = '']) => [key, value.trim()]));
}
