import { groupBy } from '../../base/collections.ts';
import type { CheckKind } from '../checks/check.ts';
import { extensionOf, folderOf } from '../paths.ts';

/** Each ecosystem, and the extensions of its source files. */
const SOURCES = {
  node: 'js jsx mjs cjs ts tsx mts cts vue svelte astro',
  deno: 'js jsx mjs ts tsx mts',
  rust: 'rs',
  python: 'py pyi',
  go: 'go',
  maven: 'java kt groovy scala',
  gradle: 'java kt groovy scala',
  dotnet: 'cs fs vb',
  ruby: 'rb',
  php: 'php',
  elixir: 'ex exs',
  dart: 'dart',
};

export type Ecosystem = keyof typeof SOURCES;

/** A check that a manifest or a tool's settings show the repository to have. */
export interface RepoCommand {
  kind: CheckKind;
  run: string;
  cwd: string;
  /** The file in which it was found. */
  source: string;
  /** It is the ecosystem's usual command, which no script of the project names. */
  isInferred?: boolean;
}

export interface Package {
  name: string;
  path: string;
  stack: Ecosystem;
  /** The path of its project, which is of the same ecosystem. */
  project: string;
  /** The paths of the packages it declares, which are of the same ecosystem. */
  dependsOn: string[];
  /** The folder from which a Python package is installed. */
  installs?: string;
  /** How its build tool's command line names it. */
  target?: string;
  commands: RepoCommand[];
}

/** A workspace, or a package that stands alone. There is always a package at its path. */
export interface BuildProject {
  path: string;
  stack: Ecosystem;
  /** The package manager, then any workspace tools. */
  tools: string[];
  commands: RepoCommand[];
}

/** A manifest that could not be read, so that the map may lack a package or a check. */
export interface Problem {
  path: string;
  message: string;
}

/** An import path that stands for others, in the files below `folder`. Each side has at most one `*`. */
export interface Alias {
  folder: string;
  pattern: string;
  targets: string[];
}

export interface RepoMap {
  projects: BuildProject[];
  packages: Package[];
  aliases: Alias[];
  /** The packages that any package.json asks for. An import of another name is an alias. */
  libraries: string[];
  /** The files that define CI. */
  ci: string[];
  problems: Problem[];
}

export function isSourceOf(stack: Ecosystem, path: string): boolean {
  const extension = extensionOf(path);
  return extension !== '' && SOURCES[stack].split(' ').includes(extension);
}

/** Finds the packages that a file belongs to: the nearest of its own language, else the nearest of any. */
export function packagesOf({ packages }: Pick<RepoMap, 'packages'>): (path: string) => Package[] {
  const byPath = groupBy(packages, ({ path }) => path);
  const byFolder = new Map<string, Package[]>([['.', byPath.get('.') ?? []]]);
  const enclosing = (folder: string): Package[] => {
    const found = byFolder.get(folder) ?? [...(byPath.get(folder) ?? []), ...enclosing(folderOf(folder))];
    byFolder.set(folder, found);
    return found;
  };
  const answers = new Map<string, Package[]>();
  return (path) => {
    const folder = folderOf(path);
    const key = `${folder}/${extensionOf(path)}`;
    const known = answers.get(key);
    if (known) return known;
    const above = enclosing(folder);
    const native = above.filter(({ stack }) => isSourceOf(stack, path));
    const candidates = native.length > 0 ? native : above;
    const nearest = candidates.filter((each) => each.path === candidates[0]?.path);
    answers.set(key, nearest);
    return nearest;
  };
}

/** Two ecosystems can each have a package in one folder. */
export const keyOfPackage = (stack: Ecosystem, path: string) => `${stack} ${path}`;

/** Finds the packages that a package's manifest names, and those whose manifests name it. */
export function linksOf({ packages }: Pick<RepoMap, 'packages'>) {
  const byKey = new Map(packages.map((each) => [keyOfPackage(each.stack, each.path), each]));
  const dependenciesOf = ({ stack, dependsOn }: Package) =>
    dependsOn.flatMap((path) => byKey.get(keyOfPackage(stack, path)) ?? []);
  const users = new Map(packages.map((each): [Package, Package[]] => [each, []]));
  for (const user of packages) for (const used of dependenciesOf(user)) users.get(used)?.push(user);
  return { dependenciesOf, usersOf: (used: Package) => users.get(used) ?? [] };
}

/** The shortest name that identifies a package. Go's and Gradle's names only repeat the path. */
export function labelOf({ name, path }: Pick<Package, 'name' | 'path'>): string {
  return !name.startsWith('@') && name.replaceAll(':', '/').endsWith(`/${path}`) ? path : name;
}

export function membersOf(map: Pick<RepoMap, 'packages'>, project: BuildProject): Package[] {
  return map.packages.filter((each) => each.stack === project.stack && each.project === project.path);
}
