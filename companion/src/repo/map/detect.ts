import { readAliases } from './aliases.ts';
import { isCi } from './manifest-names.ts';
import type { RepoMap } from './map.ts';
import { detectDotnet } from './stacks/dotnet.ts';
import { detectGo } from './stacks/go.ts';
import { detectGradle } from './stacks/gradle.ts';
import { detectMaven } from './stacks/maven.ts';
import { detectNode } from './stacks/node.ts';
import { detectPython } from './stacks/python.ts';
import { detectRust } from './stacks/rust.ts';
import { detectDart, detectDeno, detectElixir, detectMake, detectPhp, detectRuby } from './stacks/standalone.ts';
import { type Detected, Tree } from './tree.ts';

const DETECTORS = [
  detectNode,
  detectRust,
  detectPython,
  detectGo,
  detectGradle,
  detectMaven,
  detectDotnet,
  detectDeno,
  detectRuby,
  detectPhp,
  detectElixir,
  detectDart,
];

/** Works out the map from a repository's paths and the text of its manifests. */
export function detect(paths: string[], manifests: Map<string, string>): RepoMap {
  const tree = new Tree(paths, manifests);
  const stacks = DETECTORS.map((detector) => detector(tree));
  const found = [...stacks, topMakefile(tree, stacks)];
  const packages = found.flatMap((each) => each.packages);
  const known = new Set(packages.map(({ stack, path }) => `${stack} ${path}`));
  for (const each of packages) {
    each.dependsOn = [...new Set(each.dependsOn)]
      .filter((path) => path !== each.path && known.has(`${each.stack} ${path}`))
      .sort();
  }
  return {
    projects: found.flatMap((each) => each.projects),
    packages,
    aliases: readAliases(tree),
    libraries: found.flatMap(({ libraries = [] }) => libraries),
    ci: paths.filter(isCi),
    problems: tree.problems,
  };
}

/** A Makefile mostly wraps a stack's own commands, so it counts only where the top has no tests without it. */
function topMakefile(tree: Tree, stacks: Detected[]): Detected {
  const isTested = stacks.some(({ projects }) =>
    projects.some(({ path, commands }) => path === '.' && commands.some(({ kind }) => kind === 'test')),
  );
  const { projects, packages } = detectMake(tree);
  const kept = projects.filter(({ path, commands }) => !isTested && path === '.' && commands.length > 0);
  return { projects: kept, packages: packages.filter(({ path }) => kept.length > 0 && path === '.') };
}
