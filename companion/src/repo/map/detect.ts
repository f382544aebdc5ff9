import { readAliases } from './aliases.ts';
import { detectDotnet } from './ecosystems/dotnet.ts';
import { detectGo } from './ecosystems/go.ts';
import { detectGradle } from './ecosystems/gradle.ts';
import { detectMaven } from './ecosystems/maven.ts';
import { detectNode } from './ecosystems/node.ts';
import { detectPython } from './ecosystems/python.ts';
import { detectRust } from './ecosystems/rust.ts';
import { detectDart, detectDeno, detectElixir, detectPhp, detectRuby } from './ecosystems/standalone.ts';
import { isCi } from './manifest-names.ts';
import type { RepoMap } from './map.ts';
import type { Tree } from './tree.ts';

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
export function detect(tree: Tree): RepoMap {
  const found = DETECTORS.map((detector) => detector(tree));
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
    ci: tree.paths.filter(isCi),
    problems: [...tree.problems],
  };
}
