import * as z from 'zod';
import { folderOf, isInside, within } from '../../paths.ts';
import { json, section, table, word, wordList, yaml } from '../formats.ts';
import { type FoundProject, folderName, isMemberOf, type Tree } from '../tree.ts';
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

export function detectNode(tree: Tree): FoundProject[] {
  const projects: FoundProject[] = [];
  const read = (folder: string) => tree.read(within(folder, 'package.json'), json, manifestSchema);
  const present = (folder: string, files: Record<string, string[]>) =>
    Object.entries(files).flatMap(([tool, names]) => (tree.find(folder, ...names) ? [tool] : []));

  for (const path of new Set(tree.heads(/^(package\.json|pnpm-workspace\.yaml)$/).map(folderOf))) {
    if (isMemberOf(projects, path)) continue;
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
    const checksIn = (folder: string) => checksAmong(tree, folder, 'npm', `${manager} run`);
    const found = [path, ...tree.members(path, globs, 'package.json')].map((folder) => {
      const manifest = read(folder);
      return { folder, name: manifest.name ?? folderName(folder), asked: dependenciesOf(manifest) };
    });
    const byName = new Map(found.map(({ name, folder }) => [name, folder]));
    const members = found.map(({ folder, name, asked }) => ({
      name,
      path: folder,
      dependsOn: asked.flatMap(([used, range]) => {
        const linked = String(range).match(/^(?:file:|link:|portal:|workspace:(?=\.))(.*)/)?.[1];
        const alias = String(range).match(/^workspace:(@?[^@]+)@/)?.[1];
        return linked === undefined ? (byName.get(alias ?? used) ?? []) : within(folder, linked);
      }),
      commands: folder === path ? [] : checksIn(folder),
    }));
    const tools = [manager, ...present(path, WORKSPACE_TOOLS)];
    const libraries = found.flatMap(({ asked }) => asked.map(([name]) => name));
    projects.push({ path, tools, commands: checksIn(path), members, libraries });
  }
  return projects;
}

function dependenciesOf(manifest: NodeManifest): [string, unknown][] {
  const { dependencies, devDependencies, peerDependencies, optionalDependencies, nx } = manifest;
  return [
    ...Object.entries({ ...peerDependencies, ...optionalDependencies, ...devDependencies, ...dependencies }),
    ...(nx?.implicitDependencies ?? []).map((name): [string, string] => [name, '*']),
  ];
}
