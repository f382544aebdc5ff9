import * as z from 'zod';
import { folderOf, isInside, within } from '../../paths.ts';
import { json, section, table, word, wordList, yaml } from '../formats.ts';
import type { BuildProject, Package } from '../map.ts';
import { type Detected, folderName, type Tree } from '../tree.ts';
import { checksAmong } from './scripts.ts';

const manifestSchema = z.object({
  name: word,
  packageManager: word,
  workspaces: z.union([z.array(z.string()), z.object({ packages: wordList }).transform((it) => it.packages)]).catch([]),
  dependencies: table,
  devDependencies: table,
  peerDependencies: table,
  optionalDependencies: table,
  nx: section({ implicitDependencies: wordList }),
});
type NodeManifest = z.infer<typeof manifestSchema>;
const packageList = z.object({ packages: wordList });

const LOCKFILES = {
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
const WORKSPACE_TOOLS = { turbo: ['turbo.json', 'turbo.jsonc'], nx: ['nx.json'], lerna: ['lerna.json'] };

export function detectNode(tree: Tree): Detected {
  const projects: BuildProject[] = [];
  const found = new Map<string, { manifest: NodeManifest; self: Package }>();
  const read = (folder: string) => tree.read(within(folder, 'package.json'), json, manifestSchema);
  const present = (folder: string, files: Record<string, string[]>) =>
    Object.entries(files).flatMap(([tool, names]) => (tree.find(folder, ...names) ? [tool] : []));

  for (const path of new Set(tree.heads(/^(package\.json|pnpm-workspace\.yaml)$/).map(folderOf))) {
    if (found.has(path)) continue;
    const [locked] = present(path, LOCKFILES);
    // A nested manifest with no lockfile or checks is no project: it is a template, or only sets the module type.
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
    const checksIn = (folder: string) => checksAmong(tree, folder, 'npm', `${manager} run`);
    const project: BuildProject = {
      path,
      stack: 'node',
      tools: [manager, ...present(path, WORKSPACE_TOOLS)],
      commands: checksIn(path),
    };
    projects.push(project);
    for (const { folder, manifest } of [{ folder: path, manifest: root }, ...members]) {
      const name = manifest.name ?? folderName(folder);
      const commands = folder === path ? [] : checksIn(folder);
      found.set(folder, {
        manifest,
        self: { name, path: folder, stack: 'node', project: path, dependsOn: [], commands },
      });
    }
  }

  const byName = new Map([...found.values()].map(({ self }) => [`${self.project} ${self.name}`, self.path]));
  for (const { manifest, self } of found.values()) {
    self.dependsOn = dependenciesOf(manifest).flatMap(([name, range]) => {
      const folder = String(range).match(/^(?:file:|link:|portal:|workspace:(?=\.))(.*)/)?.[1];
      const alias = String(range).match(/^workspace:(@?[^@]+)@/)?.[1];
      return folder === undefined ? (byName.get(`${self.project} ${alias ?? name}`) ?? []) : within(self.path, folder);
    });
  }
  const libraries = [...found.values()].flatMap(({ manifest }) => dependenciesOf(manifest).map(([name]) => name));
  return { projects, packages: [...found.values()].map(({ self }) => self), libraries: [...new Set(libraries)] };
}

function dependenciesOf(manifest: NodeManifest): [string, unknown][] {
  const { dependencies, devDependencies, peerDependencies, optionalDependencies, nx } = manifest;
  return [
    ...Object.entries({ ...peerDependencies, ...optionalDependencies, ...devDependencies, ...dependencies }),
    ...(nx?.implicitDependencies ?? []).map((name): [string, string] => [name, '*']),
  ];
}
