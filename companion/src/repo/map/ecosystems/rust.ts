import * as z from 'zod';
import { quote } from '../../../base/text/shell.ts';
import { folderOf, isInside, within } from '../../paths.ts';
import { section, toml, word, wordList } from '../formats.ts';
import { commandsOf, type FoundProject, folderName, isMemberOf, type Member, type Tree } from '../tree.ts';

const dependencyTable = z.record(z.string(), section({ path: word, workspace: z.boolean().optional() })).catch({});
const dependencyTables = {
  dependencies: dependencyTable,
  'dev-dependencies': dependencyTable,
  'build-dependencies': dependencyTable,
};
const manifestSchema = z.object({
  ...dependencyTables,
  package: section({ name: word }),
  workspace: section({ members: wordList, exclude: wordList, dependencies: dependencyTable }),
  target: z.record(z.string(), z.object(dependencyTables)).catch({}),
  patch: z.record(z.string(), dependencyTable).catch({}),
});

export function detectRust(tree: Tree): FoundProject[] {
  const projects: FoundProject[] = [];
  const read = (folder: string) => tree.read(within(folder, 'Cargo.toml'), toml, manifestSchema);

  for (const source of tree.heads('Cargo.toml')) {
    const root = folderOf(source);
    if (isMemberOf(projects, root)) continue;
    const { workspace, patch } = read(root);
    // Cargo refuses a crate that lies in a workspace which neither lists nor excludes it.
    if (!workspace && projects.some(({ path }) => claims(read(path).workspace, path, root))) continue;
    const commands = commandsOf(root, [['test', 'cargo test --workspace', source]]);
    const members: Member[] = [];
    projects.push({ path: root, tools: ['cargo'], commands, members });

    const isMember = (folder: string) => claims(workspace, root, folder);
    const listed = (workspace?.members ?? []).map((each) => within(root, each));
    const folders = new Set([
      root,
      ...tree
        .members(root, workspace?.members ?? [], 'Cargo.toml')
        .filter((each) => isMember(each) || listed.includes(each)),
    ]);
    for (const path of folders) {
      const manifest = read(path);
      const declared = [manifest, ...Object.values(manifest.target)].flatMap((tables) =>
        [tables.dependencies, tables['dev-dependencies'], tables['build-dependencies']].flatMap((each) =>
          Object.entries(each),
        ),
      );
      const dependsOn = declared.flatMap(([name, dependency]) => {
        const folder = dependency?.workspace ? workspace?.dependencies[name]?.path : dependency?.path;
        if (folder !== undefined) return within(dependency?.workspace ? root : path, folder);
        // A crate that is asked for by version may be patched to a folder.
        const patched = Object.values(patch).flatMap((crates) => crates[name]?.path ?? []);
        return patched.map((each) => within(root, each));
      });
      // A path dependency inside a workspace is a member without being listed.
      for (const folder of dependsOn) if (isMember(folder) && tree.find(folder, 'Cargo.toml')) folders.add(folder);
      const name = manifest.package?.name;
      members.push({ name: name ?? folderName(path), path, dependsOn, target: name && `-p ${quote(name)}` });
    }
  }
  return projects;
}

function claims(workspace: { exclude: string[] } | undefined, root: string, folder: string): boolean {
  return (
    workspace !== undefined &&
    isInside(folder, root) &&
    !workspace.exclude.some((each) => isInside(folder, within(root, each)))
  );
}
