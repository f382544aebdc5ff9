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
import { type Ecosystem, keyOfPackage, type Package, type RepoMap } from './map.ts';
import type { FoundProject, Tree } from './tree.ts';

const DETECTORS: Record<Ecosystem, (tree: Tree) => FoundProject[]> = {
  node: detectNode,
  rust: detectRust,
  python: detectPython,
  go: detectGo,
  gradle: detectGradle,
  maven: detectMaven,
  dotnet: detectDotnet,
  deno: detectDeno,
  ruby: detectRuby,
  php: detectPhp,
  elixir: detectElixir,
  dart: detectDart,
};

/** Works out the map from a repository's paths and the text of its manifests. */
export function detect(tree: Tree): RepoMap {
  const found = (Object.keys(DETECTORS) as Ecosystem[]).flatMap((stack) =>
    DETECTORS[stack](tree).map((project) => ({ ...project, stack })),
  );
  const packages = new Map<string, Package>();
  for (const { path: project, stack, members } of found)
    for (const { commands = [], ...member } of members)
      packages.set(keyOfPackage(stack, member.path), { ...member, stack, project, commands });
  for (const each of packages.values()) {
    each.dependsOn = [...new Set(each.dependsOn)]
      .filter((path) => path !== each.path && packages.has(keyOfPackage(each.stack, path)))
      .sort();
  }
  return {
    projects: found.map(({ path, stack, tools, commands }) => ({ path, stack, tools, commands })),
    packages: [...packages.values()],
    aliases: readAliases(tree),
    libraries: [...new Set(found.flatMap(({ libraries = [] }) => libraries))],
    ci: tree.paths.filter(isCi),
    problems: [...tree.problems],
  };
}
