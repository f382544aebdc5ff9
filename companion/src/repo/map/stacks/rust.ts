import * as z from 'zod';
import { quote } from '../../../base/text/shell.ts';
import { folderOf, isInside, within } from '../../paths.ts';
import { section, table, toml, word, wordList } from '../formats.ts';
import { type CheckKind, type Package, type Project, type RepoCommand, withTargets } from '../map.ts';
import { type Detected, folderName, type Tree } from '../tree.ts';

const dependencyTable = z
  .record(z.string(), section({ path: word, workspace: z.boolean().optional(), optional: z.boolean().optional() }))
  .catch({});
const dependencyTables = {
  dependencies: dependencyTable,
  'dev-dependencies': dependencyTable,
  'build-dependencies': dependencyTable,
};
const targets = z.array(z.object({ 'required-features': wordList })).catch([]);
const manifestSchema = z.object({
  bin: targets,
  test: targets,
  example: targets,
  ...dependencyTables,
  package: section({ name: word }),
  workspace: section({ members: wordList, exclude: wordList, dependencies: dependencyTable, lints: table }),
  target: z.record(z.string(), z.object(dependencyTables)).catch({}),
  patch: z.record(z.string(), dependencyTable).catch({}),
  lints: table,
  features: z.record(z.string(), wordList).catch({}),
});

export function detectRust(tree: Tree): Detected {
  const projects: Project[] = [];
  const packages: Package[] = [];
  const read = (folder: string) => tree.read(within(folder, 'Cargo.toml'), toml, manifestSchema);

  for (const source of tree.heads('Cargo.toml')) {
    const root = folderOf(source);
    if (packages.some(({ path }) => path === root)) continue;
    const { workspace, lints, patch } = read(root);
    // Cargo refuses a crate that lies in a workspace which neither lists nor excludes it.
    if (!workspace && projects.some(({ path }) => claims(read(path).workspace, path, root))) continue;
    const clippy =
      tree.find(root, 'clippy.toml', '.clippy.toml') ??
      ((workspace?.lints.clippy ?? lints.clippy) ? source : undefined);
    const candidates: [CheckKind, string, string | undefined, string][] = [
      ['format', 'cargo fmt {targets} --check', tree.find(root, 'rustfmt.toml', '.rustfmt.toml'), '--all'],
      ['lint', 'cargo clippy {targets} --all-targets', clippy, '--workspace'],
      ['test', 'cargo test {targets}', source, '--workspace'],
    ];
    const checks = candidates.flatMap(([kind, run, shownBy, all]) =>
      shownBy ? [{ command: { kind, run, cwd: root, source: shownBy }, all }] : [],
    );
    projects.push({
      path: root,
      stack: 'rust',
      tools: ['cargo'],
      commands: checks.map(
        ({ command, all }): RepoCommand => ({ ...command, run: withTargets(command.run, [all]), fansOut: 'only' }),
      ),
    });

    const isMember = (folder: string) => claims(workspace, root, folder);
    const listed = (workspace?.members ?? []).map((each) => within(root, each));
    const members = new Set([
      root,
      ...tree
        .members(root, workspace?.members ?? [], 'Cargo.toml')
        .filter((each) => isMember(each) || listed.includes(each)),
    ]);
    for (const path of members) {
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
      for (const folder of dependsOn) if (isMember(folder) && tree.find(folder, 'Cargo.toml')) members.add(folder);
      const name = manifest.package?.name;
      const commands = name ? checks.map(({ command }) => ({ ...command, target: `-p ${quote(name)}` })) : [];
      const defaults = new Set(manifest.features.default);
      for (const feature of defaults) for (const implied of manifest.features[feature] ?? []) defaults.add(implied);
      // An optional dependency is a feature too, unless one names it with `dep:`.
      const enabled = Object.values(manifest.features).flat();
      const implicit = declared.flatMap(([name, each]) =>
        each?.optional && !enabled.includes(`dep:${name}`) ? name : [],
      );
      const optional = [...new Set([...Object.keys(manifest.features), ...implicit])].filter(
        (feature) => feature !== 'default' && !defaults.has(feature),
      );
      const required = [...manifest.bin, ...manifest.test, ...manifest.example].map(
        (each) => each['required-features'],
      );
      packages.push({
        name: name ?? folderName(path),
        path,
        stack: 'rust',
        project: root,
        dependsOn,
        commands,
        features: { default: [...defaults], optional, required },
      });
    }
  }
  return { projects, packages };
}

function claims(workspace: { exclude: string[] } | undefined, root: string, folder: string): boolean {
  return (
    workspace !== undefined &&
    isInside(folder, root) &&
    !workspace.exclude.some((each) => isInside(folder, within(root, each)))
  );
}
