// A plain `go test`, `cargo test` or `gradle test` passes over some files, and would pass whatever a change did to them.
import { join } from 'node:path';
import { readFileUpTo } from '../../base/files/stat.ts';
import type { Change } from '../../base/git/files.ts';
import { quote, withVariables } from '../../base/text/shell.ts';
import { isSample } from '../areas.ts';
import { captures } from '../imports/language.ts';
import { isSourceOf, labelOf, type Package, packagesOf, type RepoMap, type Stack, withTargets } from '../map/map.ts';
import { folderOf, isInside, seenFrom, stemOf, upwardFrom, within } from '../paths.ts';
import { checksForFeatures, featuresIn } from './cargo-features.ts';
import { buildNeededBy, HOST } from './go-constraints.ts';
import type { Check } from './plan.ts';

type Read = (path: string) => string;
type Extra = Pick<Check, 'kind' | 'command' | 'tentative'> & { variant: string };

const MOST_SOURCE_BYTES = 16 * 1024 * 1024;
const NOWHERE = process.platform === 'win32' ? 'NUL' : '/dev/null';
const EXTRAS: Partial<Record<Stack, typeof forGo>> = { go: forGo, rust: forRust, gradle: forGradle };

/** The checks that compile what the usual checks of these packages leave out. */
export function checksForLeftOut(root: string, map: RepoMap, code: Change[], checked: Package[]): Check[] {
  const ownersOf = packagesOf(map);
  const read: Read = (path) => readFileUpTo(join(root, path), MOST_SOURCE_BYTES)?.bytes?.toString() ?? '';
  const checks = code
    .filter(
      ({ path, status }) => status !== 'deleted' && /\.(go|rs|java|kt|groovy|scala)$/.test(path) && !isSample(path),
    )
    .flatMap(({ path }) => {
      const owner = ownersOf(path).find(
        ({ stack, commands }) => EXTRAS[stack] && isSourceOf(stack, path) && commands.length > 0,
      );
      const extra = owner && EXTRAS[owner.stack]?.(path, owner, read);
      if (!extra) return [];
      const { variant, ...check } = extra;
      return { name: `${check.kind}:${labelOf(owner)} (${variant})`, ...check, cwd: owner.project };
    });
  const sourcesOf = (crate: Package) =>
    code.filter(({ path }) => path.endsWith('.rs') && ownersOf(path).includes(crate)).map(({ path }) => read(path));
  return [
    ...new Map(checks.map((check) => [`${check.cwd} ${check.command}`, check])).values(),
    ...checksForFeatures(
      checked.filter(({ features }) => features),
      sourcesOf,
    ),
  ];
}

/** It only compiles: another platform's tests cannot run here, and tagged ones often need a server. */
function forGo(path: string, owner: Package, read: Read): Extra | undefined {
  const build = owner.path === folderOf(path) && buildNeededBy(path, read(path));
  if (!build) return undefined;
  const { os, arch, tags } = build;
  const isForeign = os !== HOST.os || arch !== HOST.arch;
  const flags = tags.length > 0 ? ` -tags ${tags.join()}` : '';
  const target = quote(owner.path === owner.project ? '.' : `./${seenFrom(owner.project, owner.path)}`);
  const command = `go ${path.endsWith('_test.go') ? 'test -c' : 'build'}${flags} -o ${NOWHERE} ${target}`;
  return {
    kind: 'typecheck',
    command: isForeign ? withVariables({ GOOS: os, GOARCH: arch }, command) : command,
    variant: [...(isForeign ? [`${os}/${arch}`] : []), ...tags].join(),
  };
}

/** Gradle's Java plugin gives each source set a task that compiles it. Android's and Kotlin's own sets have none. */
function forGradle(path: string, { path: folder, commands: [test] }: Package): Extra | undefined {
  const set = seenFrom(folder, path).match(/^src\/(?!(?:main|test)\/)(\w+)\/(?:java|kotlin|groovy|scala)\//)?.[1];
  if (!set || !test?.target?.includes(':test')) return undefined;
  const command = withTargets(test.run, [test.target.replace(/:test(\W?)$/, `:${set}Classes$1`)]);
  return { kind: 'typecheck', command, variant: set, tentative: { narrower: [] } };
}

function forRust(path: string, owner: Package, read: Read): Extra | undefined {
  const crate = `-p ${quote(owner.name)}`;
  if (isInside(path, within(owner.path, 'benches'))) {
    const needsNightly = /^#!\[feature\(/m.test(read(path));
    return needsNightly
      ? undefined
      : { kind: 'typecheck', command: `cargo check ${crate} --benches`, variant: 'benches' };
  }
  const conditions = [...captures(read(path), /^#!\[cfg\(([^\]]*)\)\]/gm), ...conditionsOnModule(path, owner, read)];
  const features = [...new Set(conditions.flatMap(featuresIn))]
    .filter((feature) => !owner.features?.default.includes(feature))
    .join();
  return features
    ? { kind: 'test', command: `cargo test ${crate} --features ${features}`, variant: features }
    : undefined;
}

/** The `cfg` conditions on the `mod` lines that lead to a file. */
function conditionsOnModule(path: string, owner: Package, read: Read): string[] {
  const modules = upwardFrom(path.replace(/(\/mod)?\.rs$/, '')).filter(
    (each) => isInside(folderOf(each), owner.path) && /^\w+$/.test(stemOf(each)),
  );
  return modules.flatMap((module) => {
    const above = folderOf(module);
    const parents = [`${above}.rs`, ...['mod.rs', 'lib.rs', 'main.rs'].map((name) => within(above, name))];
    const attributes = '((?:^#\\[[^\\]]*\\]\\s*(?://.*\\s*)*)+)';
    const declared = new RegExp(`${attributes}(?:pub(?:\\([^)]*\\))? )?mod ${stemOf(module)};`, 'gm');
    return parents
      .flatMap((parent) => captures(read(parent), declared))
      .flatMap((each) => captures(each, /#\[cfg\(([^\]]*)\)\]/g));
  });
}
