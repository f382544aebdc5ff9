import { groupBy } from '../../base/collections.ts';
import { extensionOf, folderOf } from '../paths.ts';

/** Each stack, and the extensions of its source files. */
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
  make: '',
};

export type Stack = keyof typeof SOURCES;

/** In the order they run: the quick ones first, and a build before the checks that may need its output. */
export const CHECK_KINDS = ['format', 'lint', 'build', 'typecheck', 'test'] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

/** A check that a manifest or a tool's settings show the repository to have. */
export interface RepoCommand {
  kind: CheckKind;
  run: string;
  cwd: string;
  /** The file that shows it. */
  source: string;
  /** What stands for this package in `run`'s `{targets}`. Packages with the same `run` share one process. */
  target?: string;
  /** On a project's command: it runs the packages' own commands of this kind, and with `only`, nothing more. */
  fansOut?: 'only' | 'also';
  /** The package script that it runs. */
  script?: string;
  /** With `fansOut`: the words that name which of the packages' scripts it starts. */
  starts?: string[];
  /** On a package script: what it runs, besides the packages' own checks. */
  programs?: string[];
  /** How to run some test files alone. */
  byTest?: {
    /** It has `{targets}`. */
    run: string;
    /** Finds the test files, as seen from `cwd`. */
    pattern: string;
    /** The stems of the files that the runner's settings have it load for every test. */
    loads?: string[];
  };
  /** The option that stops it reusing a result, which it would although a program that a test starts has changed. */
  uncached?: string;
  /** It runs what the build writes. */
  readsBuild?: boolean;
  /** `run`'s `{targets}` are the changed source files. */
  forChangedFiles?: boolean;
  /** What to run instead when this finds nothing to work on. */
  fallback?: string;
  /** The step in it that would publish or deploy. */
  publishes?: string;
  /** It exits 0 whatever the code does. */
  hollow?: boolean;
  /** The script files that it names, as seen from `cwd`. */
  files?: string[];
  /** It reports by printing, and exits 0 either way. */
  failsOnOutput?: boolean;
  /** A linter that no setting asks for, so only its new findings count. */
  unchosen?: boolean;
  /** It builds a program, which a test may start without naming any built file. */
  makesProgram?: boolean;
  /** Globs for the names of the documents whose examples it runs. */
  documents?: string[];
  /** The folders that Python must search before what is installed. */
  importsFrom?: string[];
}

/** A package's script that compiles the documents in some folders. */
export interface Site {
  run: string;
  folders: string[];
  /** Even a README or a changelog at the top is a page. */
  hasEveryPage: boolean;
}

export interface Package {
  name: string;
  path: string;
  stack: Stack;
  /** The path of its project, which has the same stack. */
  project: string;
  /** The paths of the packages it declares, which have the same stack. */
  dependsOn: string[];
  /** A crate's features: on unless turned off, off unless turned on, and those that each target needs. */
  features?: { default: string[]; optional: string[]; required: string[][] };
  /** The folder from which a Python package is installed. */
  installs?: string;
  /** Its manifest sends those who import it to files that a build writes. */
  isLoadedBuilt?: boolean;
  /** It has types, which its tests run without checking. */
  hasTypes?: boolean;
  sites?: Site[];
  commands: RepoCommand[];
}

/** A workspace, or a package that stands alone. There is always a package at its path. */
export interface Project {
  path: string;
  stack: Stack;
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
  projects: Project[];
  packages: Package[];
  aliases: Alias[];
  /** The packages that any package.json asks for. An import of another name is an alias. */
  libraries: string[];
  /** CI definitions. They are shown and never run. */
  ci: string[];
  problems: Problem[];
}

export function isSourceOf(stack: Stack, path: string): boolean {
  const extension = extensionOf(path);
  return extension !== '' && SOURCES[stack].split(' ').includes(extension);
}

/** Whether one stack can take over from the other, as Gradle can from Maven. */
export function shareLanguage(a: Stack, b: Stack): boolean {
  return SOURCES[a].split(' ', 1).join() === SOURCES[b].split(' ', 1).join();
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

/** Finds the packages whose manifests name a package. */
export function declarersOf({ packages }: Pick<RepoMap, 'packages'>): (used: Package) => Package[] {
  const edges = packages.flatMap((user) => user.dependsOn.map((path) => ({ user, used: `${user.stack} ${path}` })));
  const byUsed = groupBy(edges, ({ used }) => used);
  return ({ stack, path }) => byUsed.get(`${stack} ${path}`)?.map(({ user }) => user) ?? [];
}

/** The shortest way to tell a package. Go's and Gradle's names only repeat the path. */
export function labelOf({ name, path }: Pick<Package, 'name' | 'path'>): string {
  return !name.startsWith('@') && name.replaceAll(':', '/').endsWith(`/${path}`) ? path : name;
}

export function membersOf(map: Pick<RepoMap, 'packages'>, project: Project): Package[] {
  return map.packages.filter((each) => each.stack === project.stack && each.project === project.path);
}

export function withTargets(run: string, targets: string[]): string {
  return run.replace('{targets}', () => targets.join(' '));
}
