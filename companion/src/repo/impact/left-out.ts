// A plain `go test` or `cargo test` passes over some files, and would pass whatever a change did to them.
import { join } from 'node:path';
import { readFileUpTo } from '../../files/stat.ts';
import type { Change } from '../../git/files.ts';
import { quote, withVariables } from '../../text/shell.ts';
import { isSample } from '../areas.ts';
import { captures } from '../imports/language.ts';
import { labelOf, type Package, packagesOf, type RepoMap } from '../map/map.ts';
import { folderOf, isInside, seenFrom, stemOf, upwardFrom, within } from '../paths.ts';
import { buildNeededBy, HOST } from './go-constraints.ts';
import type { Check } from './plan.ts';

type Read = (path: string) => string;
type Extra = Pick<Check, 'kind' | 'command'> & { variant: string };

const MOST_SOURCE_BYTES = 16 * 1024 * 1024;
const NOWHERE = process.platform === 'win32' ? 'NUL' : '/dev/null';

/** The checks that compile those of the changed files which the usual ones leave out. */
export function checksForLeftOut(root: string, map: RepoMap, code: Change[]): Check[] {
  const ownersOf = packagesOf(map);
  const read: Read = (path) => readFileUpTo(join(root, path), MOST_SOURCE_BYTES)?.bytes?.toString() ?? '';
  const checks = code
    .filter(({ path, status }) => status !== 'deleted' && /\.(go|rs)$/.test(path) && !isSample(path))
    .flatMap(({ path }) => {
      const [stack, extraFor] = path.endsWith('.go') ? ['go', forGo] : ['rust', forRust];
      const owner = ownersOf(path).find((each) => each.stack === stack && each.commands.length > 0);
      const extra = owner && extraFor(path, owner, read);
      if (!extra) return [];
      const { kind, command, variant } = extra;
      return { name: `${kind}:${labelOf(owner)} (${variant})`, kind, command, cwd: owner.project };
    });
  return [...new Map(checks.map((check) => [`${check.cwd} ${check.command}`, check])).values()];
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
    .filter((feature) => !owner.defaultFeatures?.includes(feature))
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

/** Of alternatives the first is enough, and the others may exclude it. */
function featuresIn(condition: string): string[] {
  const wanted = captures(condition.replace(/\bnot\((?:[^()]|\([^()]*\))*\)/g, ''), /\bfeature\s*=\s*"([\w+.-]+)"/g);
  return /\bany\(/.test(condition) ? wanted.slice(0, 1) : wanted;
}
