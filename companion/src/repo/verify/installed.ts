// Checks load packages from node_modules, which git does not see. Where that holds other code than this tree names,
// their result says nothing of this tree.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import * as z from 'zod';
import { groupBy } from '../../collections.ts';
import { skimTextIfPresent } from '../../files/text.ts';
import type { Impact } from '../impact/impact.ts';
import { json, yaml } from '../map/formats.ts';
import { membersOf, type Package, type Project, type RepoMap } from '../map/map.ts';
import { within } from '../paths.ts';

const versioned = z.object({ version: z.string().optional() });
const byName = z.record(z.string(), versioned);
const npmLock = z.object({ packages: byName });
const pnpmLock = z.object({
  importers: z.record(z.string(), z.object({ dependencies: byName.optional(), devDependencies: byName.optional() })),
});

/** A package that the files of `folder` load. */
interface Locked {
  folder: string;
  name: string;
  versions: (string | undefined)[];
}

const LOCKFILES: Record<string, { file: string; lockedBy: (path: string) => Locked[] }> = {
  npm: { file: 'package-lock.json', lockedBy: lockedByNpm },
  pnpm: { file: 'pnpm-lock.yaml', lockedBy: lockedByPnpm },
  yarn: { file: 'yarn.lock', lockedBy: lockedByYarn },
};

/** Why the installed packages cannot stand for this tree, and what to do. */
export function findWrongInstall(root: string, map: RepoMap, impact: Impact): string | undefined {
  for (const project of map.projects.filter(({ stack }) => stack === 'node')) {
    const fault = foreignMember(root, membersOf(map, project), impact) ?? outdatedLibrary(root, project, impact);
    if (fault)
      return `${fault}, so the checks would not run this tree's code. Run \`${project.tools[0]} install\` in ${join(root, project.path)}, into a node_modules of its own. For the worktrees of \`yah run\`, name that under commands.setup in .github/yah.yml.`;
  }
  return undefined;
}

/** A worktree that borrows node_modules, by a link or by lying inside another checkout, gets that one's packages. */
function foreignMember(
  root: string,
  members: Package[],
  { packages, dependents, changes }: Impact,
): string | undefined {
  const affected = new Set([...packages, ...dependents.packages].map(({ path }) => path));
  const top = realpathSync.native(root);
  for (const user of members.filter(
    ({ path, project }) => changes.length === 0 || affected.has(path) || affected.has(project),
  )) {
    const isDependent = dependents.packages.some(({ path }) => path === user.path);
    const used = members.filter(
      (each) => each !== user && (user.dependsOn.includes(each.path) || (isDependent && affected.has(each.path))),
    );
    for (const { name, path } of used) {
      const found = installedAt(join(top, user.path), name);
      const isLinked = found?.endsWith(join(sep, path)) && !relative(top, found).split(sep).includes('node_modules');
      if (isLinked && found !== join(top, path)) return `${name} is loaded from ${found}`;
    }
  }
  return undefined;
}

function outdatedLibrary(root: string, project: Project, { changes }: Impact): string | undefined {
  const top = join(root, project.path);
  const reader = LOCKFILES[project.tools[0] ?? ''];
  const lockfile = within(project.path, reader?.file ?? '');
  if (!reader || !changes.some(({ path }) => path === lockfile)) return undefined;
  const hasOwn = existsSync(join(top, 'node_modules'));
  for (const { folder, name, versions } of reader.lockedBy(join(root, lockfile))) {
    // What is not in its place was left out, as for another platform, and a copy further up is another package's.
    if ((hasOwn || folder.includes('node_modules')) && !existsSync(join(top, folder, 'node_modules', name))) continue;
    const found = installedAt(join(top, folder), name);
    const installed = found && read(join(found, 'package.json'), json, versioned)?.version;
    const locked = versions.map(releaseOf);
    if (installed && !locked.includes(undefined) && !locked.includes(releaseOf(installed)))
      return `${lockfile} has ${name} ${locked.join(' and ')} but ${installed} is installed`;
  }
  return undefined;
}

/** A link or an alias has none. */
const releaseOf = (version = '') => version.match(/^v?(\d+\.\d+\.\d[\w.-]*)/)?.[1];

function lockedByNpm(file: string): Locked[] {
  return Object.entries(read(file, json, npmLock)?.packages ?? {}).flatMap(([path, { version }]) => {
    const [, folder = '', name] = path.match(/^(.*)node_modules\/(.+)$/) ?? [];
    return name ? { folder, name, versions: [version] } : [];
  });
}

function lockedByPnpm(file: string): Locked[] {
  return Object.entries(read(file, yaml, pnpmLock)?.importers ?? {}).flatMap(([folder, lists]) =>
    Object.entries({ ...lists.dependencies, ...lists.devDependencies }).map(([name, { version }]) => ({
      folder,
      name,
      versions: [version],
    })),
  );
}

/** It does not say which of a package's versions lies at the top. */
function lockedByYarn(file: string): Locked[] {
  const entries = [...(skimTextIfPresent(file) ?? '').matchAll(/^"?(@?[^@\s"]+)@(.*):\r?\n +version:? "?([^"\s]+)/gm)];
  return [...groupBy(entries, ([, name = '']) => name)].map(([name, found]) => ({
    folder: '.',
    name,
    versions: found.map(([, , range = '', version]) =>
      /^(workspace|link|portal|file):/.test(range) ? undefined : version,
    ),
  }));
}

/** Where Node finds a package for the files of a folder. */
function installedAt(folder: string, name: string): string | undefined {
  const path = join(folder, 'node_modules', name);
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(folder) === folder ? undefined : installedAt(dirname(folder), name);
}

/** A broken file is the package manager's to report. */
function read<T>(path: string, parse: (text: string) => unknown, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(parse(skimTextIfPresent(path) ?? ''));
  } catch {
    return undefined;
  }
}
