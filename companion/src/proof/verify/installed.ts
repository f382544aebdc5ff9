// Checks load packages from node_modules, which git does not see. Where that holds other code than this tree names,
// their result says nothing of this tree.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import * as z from 'zod';
import { groupBy } from '../../base/collections.ts';
import { decodeText, skimTextIfPresent } from '../../base/files/text.ts';
import { readBlobs } from '../../base/git/files.ts';
import type { Impact } from '../../repo/impact/impact.ts';
import { json, section, table, yaml } from '../../repo/map/formats.ts';
import { membersOf, type Package, type Project, type RepoMap } from '../../repo/map/map.ts';
import { within } from '../../repo/paths.ts';
import { excludes } from './ranges.ts';

const versioned = z.object({ version: z.string().optional() });
const byName = z.record(z.string(), versioned);
const npmLock = z.object({ packages: byName });
const pnpmLock = z.object({
  importers: z.record(z.string(), z.object({ dependencies: byName.optional(), devDependencies: byName.optional() })),
});
const bunLock = z.object({ packages: z.record(z.string(), z.tuple([z.string()], z.unknown())) });
const asking = z.object({
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  overrides: table,
  resolutions: table,
  pnpm: section({ overrides: table }),
});

/** A package that the files of `folder` load. */
interface Locked {
  folder: string;
  name: string;
  versions: (string | undefined)[];
}

const LOCKFILES: Record<string, Record<string, (path: string) => Locked[]>> = {
  npm: { 'npm-shrinkwrap.json': lockedByNpm, 'package-lock.json': lockedByNpm },
  pnpm: { 'pnpm-lock.yaml': lockedByPnpm },
  yarn: { 'yarn.lock': lockedByYarn },
  bun: { 'bun.lock': lockedByBun, 'bun.lockb': lockedByBinaryBun },
};

/** Why the installed packages cannot stand for this tree, and what to do. */
export async function findWrongInstall(root: string, map: RepoMap, impact: Impact): Promise<string | undefined> {
  for (const project of map.projects.filter(({ stack }) => stack === 'node')) {
    const members = membersOf(map, project);
    const fault =
      foreignMember(root, members, impact) ??
      outdatedLibrary(root, project, impact) ??
      (await unmetRange(root, project, members, impact));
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
  const readers = Object.entries(LOCKFILES[project.tools[0] ?? ''] ?? {});
  const [file = '', lockedBy] = readers.find(([name]) => existsSync(join(top, name))) ?? [];
  const lockfile = within(project.path, file);
  if (!lockedBy || !changes.some(({ path }) => path === lockfile)) return undefined;
  const hasOwn = existsSync(join(top, 'node_modules'));
  for (const { folder, name, versions } of lockedBy(join(root, lockfile))) {
    // What is not in its place was left out, as for another platform, and a copy further up is another package's.
    if ((hasOwn || folder.includes('node_modules')) && !existsSync(join(top, folder, 'node_modules', name))) continue;
    const installed = versionAt(join(top, folder), name);
    const locked = versions.map(releaseOf);
    if (installed && !locked.includes(undefined) && !locked.includes(releaseOf(installed)))
      return `${lockfile} has ${name} ${locked.join(' and ')} but ${installed} is installed`;
  }
  return undefined;
}

/** Only the ranges that the change wrote count, since the checks have always run beside the others as installed. */
async function unmetRange(
  root: string,
  project: Project,
  members: Package[],
  { base, changes }: Impact,
): Promise<string | undefined> {
  const changed = new Set(changes.map(({ path }) => path));
  const manifestOf = ({ path }: Package | Project) => within(path, 'package.json');
  const edited = members.filter((each) => changed.has(manifestOf(each)));
  if (!base || edited.length === 0) return undefined;
  const olds = await readBlobs(
    root,
    edited.map((each) => `${base.commit}:${manifestOf(each)}`),
  );
  const overrides = {
    ...read(join(root, project.path, 'pnpm-workspace.yaml'), yaml, asking)?.overrides,
    ...overridesIn(read(join(root, manifestOf(project)), json, asking)),
  };
  for (const [at, member] of edited.entries()) {
    const old = rangesIn(parsed(decodeText(olds[at] ?? Buffer.alloc(0)), json, asking));
    for (const [name, range] of Object.entries(rangesIn(read(join(root, manifestOf(member)), json, asking)))) {
      // One with a selector, such as `ms@<2`, may be why another version is installed.
      if (Object.keys(overrides).some((key) => key.startsWith(`${name}@`) || key.endsWith(`/${name}`))) continue;
      const wanted = overrides[name] ?? range;
      // `$name` stands for the range that the root itself asks for.
      const applied = wanted === `$${name}` ? range : wanted;
      const installed = range !== old[name] && versionAt(join(root, member.path), name);
      if (installed && typeof applied === 'string' && excludes(applied, installed))
        return `${manifestOf(member)} asks for ${name} ${applied} but ${installed} is installed`;
    }
  }
  return undefined;
}

function rangesIn(manifest?: z.infer<typeof asking>): Record<string, unknown> {
  const { devDependencies, dependencies, optionalDependencies } = manifest ?? {};
  const forced = Object.entries(overridesIn(manifest)).filter(([, range]) => !String(range).startsWith('$'));
  return { ...devDependencies, ...dependencies, ...optionalDependencies, ...Object.fromEntries(forced) };
}

function overridesIn(manifest?: z.infer<typeof asking>): Record<string, unknown> {
  return { ...manifest?.resolutions, ...manifest?.overrides, ...manifest?.pnpm?.overrides };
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

/** A key names the packages that lead to a copy, such as `send/ms`. */
function lockedByBun(file: string): Locked[] {
  return Object.entries(read(file, json, bunLock)?.packages ?? {}).map(([key, [release]]) => {
    const names = [...(key.match(/(@[^/]+\/)?[^/]+/g) ?? [])];
    const name = names.pop() ?? '';
    const folder = names.map((each) => `node_modules/${each}`).join('/');
    return { folder, name, versions: [release.replace(/^@?[^@]+@/, '')] };
  });
}

/** It holds the address of each package's archive as plain text. */
function lockedByBinaryBun(file: string): Locked[] {
  const archives = readFileSync(file, 'latin1').matchAll(/\/((?:@[\w.-]+\/)?([\w.-]+))\/-\/\2-(\d[\w.+-]*?)\.tgz/g);
  return [...groupBy([...archives], ([, name = '']) => name)].map(([name, found]) => ({
    folder: '.',
    name,
    versions: found.map(([, , , version]) => version),
  }));
}

function versionAt(folder: string, name: string): string | undefined {
  const found = installedAt(folder, name);
  return found && read(join(found, 'package.json'), json, versioned)?.version;
}

/** Where Node finds a package for the files of a folder. */
function installedAt(folder: string, name: string): string | undefined {
  const path = join(folder, 'node_modules', name);
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(folder) === folder ? undefined : installedAt(dirname(folder), name);
}

function read<T>(path: string, parse: (text: string) => unknown, schema: z.ZodType<T>): T | undefined {
  return parsed(skimTextIfPresent(path, Infinity) ?? '', parse, schema);
}

/** A broken file is the package manager's to report. */
function parsed<T>(text: string, parse: (text: string) => unknown, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(parse(text));
  } catch {
    return undefined;
  }
}
