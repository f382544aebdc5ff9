import * as z from 'zod';
import { quote } from '../../../base/text/shell.ts';
import { folderOf, isInside, upwardFrom, within } from '../../paths.ts';
import { json, section, table, word, wordList, yaml } from '../formats.ts';
import type { Package, Project, RepoCommand } from '../map.ts';
import { type Detected, folderName, type Tree } from '../tree.ts';
import { isLoadedBuilt, pathsInTypeSettings, withSettings } from './node-files.ts';
import { checksAmong, factsOf, type Scripts, scriptsOf } from './node-scripts.ts';
import { sitesOf } from './node-sites.ts';
import { withTestFacts } from './node-tests.ts';

const manifestSchema = z.object({
  name: word,
  packageManager: word,
  workspaces: z.union([z.array(z.string()), z.object({ packages: wordList }).transform((it) => it.packages)]).catch([]),
  bin: z.unknown().optional(),
  main: word,
  types: word,
  exports: z.unknown().optional(),
  scripts: table,
  dependencies: table,
  devDependencies: table,
  peerDependencies: table,
  optionalDependencies: table,
  nx: section({ implicitDependencies: wordList }),
});
type Manifest = z.infer<typeof manifestSchema>;
const packageList = z.object({ packages: wordList });

const LOCKFILES = {
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
const EXEC: Record<string, string> = { npm: 'npx --no-install', pnpm: 'pnpm exec', yarn: 'yarn', bun: 'bun run' };
const WORKSPACE_TOOLS = { turbo: ['turbo.json', 'turbo.jsonc'], nx: ['nx.json'], lerna: ['lerna.json'] };

export function detectNode(tree: Tree): Detected {
  const projects: Project[] = [];
  const found = new Map<string, { manifest: Manifest; self: Package }>();
  const read = (folder: string) => tree.read(within(folder, 'package.json'), json, manifestSchema);
  const present = (folder: string, files: Record<string, string[]>) =>
    Object.entries(files).flatMap(([tool, names]) => (tree.find(folder, ...names) ? [tool] : []));

  for (const path of new Set(tree.heads(/^(package\.json|pnpm-workspace\.yaml)$/).map(folderOf))) {
    if (found.has(path)) continue;
    const [locked] = present(path, LOCKFILES);
    // Inside another project, a manifest that nothing installs or tests is a template or sets a module type.
    const isNested = projects.some((each) => isInside(path, each.path));
    if (isNested && !locked && !tree.text(within(path, 'package.json')).includes('"test"')) continue;

    const root = read(path);
    const manager = root.packageManager?.match(/^(npm|pnpm|yarn|bun)@/)?.[1] ?? locked ?? 'npm';
    const globs = [
      ...root.workspaces,
      ...tree.read(within(path, 'pnpm-workspace.yaml'), yaml, packageList).packages,
      ...tree.read(within(path, 'lerna.json'), json, packageList).packages,
    ];
    const members = tree.members(path, globs, 'package.json').map((folder) => ({ folder, manifest: read(folder) }));
    const checksIn = (folder: string, manifest: Manifest) =>
      checksAmong(scriptsOf(manifest), `${manager} run`, within(folder, 'package.json')).map((command) =>
        command.kind === 'build' && manifest.bin
          ? { ...command, makesProgram: true }
          : withTestFacts(withSettings(command, tree), scriptsOf(manifest), tree),
      );
    const project: Project = {
      path,
      stack: 'node',
      tools: [manager, ...present(path, WORKSPACE_TOOLS)],
      commands: checksIn(path, root),
    };
    projects.push(project);
    for (const { folder, manifest } of [{ folder: path, manifest: root }, ...members]) {
      const name = manifest.name ?? folderName(folder);
      const own = folder === path ? [] : checksIn(folder, manifest);
      // A member's script that is no check by its name runs only through the root's.
      const others = [...scriptsOf(manifest).keys()].filter((each) => !own.some(({ script }) => script === each));
      for (const { programs, starts } of folder === path ? [] : project.commands)
        programs?.push(...others.filter((each) => starts?.includes(each) && !programs.includes(each)));
      const commands = own.map((command) => throughTaskRunner(command, name, project, scriptsOf(root)));
      const libraries = [manifest, root].flatMap(dependenciesOf).map(([library]) => library);
      const sites = sitesOf(tree, folder, scriptsOf(manifest), `${manager} run`, libraries);
      found.set(folder, {
        manifest,
        self: {
          name,
          path: folder,
          stack: 'node',
          project: path,
          dependsOn: [],
          commands,
          sites: sites.length > 0 ? sites : undefined,
          isLoadedBuilt: isLoadedBuilt(tree, folder, manifest) || undefined,
          hasTypes: tree.find(folder, 'tsconfig.json') || tree.find(path, 'tsconfig.json') ? true : undefined,
        },
      });
    }
    withholdFanOut(
      project,
      scriptsOf(root),
      members.map(({ manifest }) => scriptsOf(manifest)),
    );
  }

  const byName = new Map([...found.values()].map(({ self }) => [`${self.project} ${self.name}`, self.path]));
  for (const { manifest, self } of found.values()) {
    self.dependsOn = dependenciesOf(manifest).flatMap(([name, range]) => {
      const folder = String(range).match(/^(?:file:|link:|portal:|workspace:(?=\.))(.*)/)?.[1];
      const alias = String(range).match(/^workspace:(@?[^@]+)@/)?.[1];
      return folder === undefined ? (byName.get(`${self.project} ${alias ?? name}`) ?? []) : within(self.path, folder);
    });
  }
  for (const { folder, paths, names } of pathsInTypeSettings(tree)) {
    const holderOf = (path: string) => upwardFrom(path).find((each) => found.has(each)) ?? '';
    const user = found.get(holderOf(folder))?.self;
    if (!user) continue;
    const used = [...paths.map(holderOf), ...names.flatMap((name) => byName.get(`${user.project} ${name}`) ?? [])];
    const isOutside = (path: string) => found.get(path)?.self.project !== user.project;
    // A change at a workspace's root checks every member anyway, and its settings list them all.
    user.dependsOn.push(
      ...used.filter((path) => isOutside(path) || (path !== user.project && user.path !== user.project)),
    );
  }
  const libraries = [...found.values()].flatMap(({ manifest }) => dependenciesOf(manifest).map(([name]) => name));
  return { projects, packages: [...found.values()].map(({ self }) => self), libraries: [...new Set(libraries)] };
}

function dependenciesOf(manifest: Manifest): [string, unknown][] {
  const { dependencies, devDependencies, peerDependencies, optionalDependencies, nx } = manifest;
  return [
    ...Object.entries({ ...peerDependencies, ...optionalDependencies, ...devDependencies, ...dependencies }),
    ...(nx?.implicitDependencies ?? []).map((name): [string, string] => [name, '*']),
  ];
}

/** Where the root hands a script to turbo or nx, so does the package: they first run the tasks that it needs. */
function throughTaskRunner(command: RepoCommand, name: string, project: Project, rootScripts: Scripts): RepoCommand {
  const { script = '' } = command;
  const runner = rootScripts.get(script)?.match(/^(turbo|nx) /)?.[1];
  if (!runner) return command;
  const exec = EXEC[project.tools[0] ?? 'npm'];
  const shared = { ...command, cwd: project.path, byTest: undefined };
  return runner === 'turbo'
    ? { ...shared, run: `${exec} turbo run ${script} {targets}`, target: quote(`--filter=${name}`) }
    : { ...shared, run: `${exec} nx run-many -t ${script} -p {targets}`, target: quote(name) };
}

/** A root script that starts its members' scripts publishes when one of those does. */
function withholdFanOut(project: Project, rootScripts: Scripts, members: Scripts[]): void {
  for (const command of project.commands) {
    const { steps } = factsOf(command.script ?? '', rootScripts);
    const named = new Set(
      steps.filter(([program = '']) => /^(npm|pnpm|yarn|bun|turbo|nx|lerna)$/.test(program)).flat(),
    );
    const started = members.flatMap((scripts) =>
      [...scripts.keys()].filter((name) => named.has(name)).map((name) => factsOf(name, scripts)),
    );
    command.publishes ??= started.find(({ publishes }) => publishes)?.publishes;
  }
}
