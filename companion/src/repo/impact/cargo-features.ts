// A plain `cargo test` compiles nothing that is behind a feature, and a change anywhere in a crate can break that.
import { groupBy } from '../../base/collections.ts';
import { quote } from '../../base/text/shell.ts';
import { someOf } from '../../base/text/wording.ts';
import { captures } from '../imports/language.ts';
import { labelOf, type Package } from '../map/map.ts';
import type { Check } from './plan.ts';

/** Each is a build of its own. Past this, only the features that a target or the changed code names are tried. */
const MOST_TRIED_ALONE = 12;

/** `sourcesOf` gives the text of a crate's changed files. */
export function checksForFeatures(crates: Package[], sourcesOf: (crate: Package) => string[]): Check[] {
  const conditionsOf = (crate: Package) =>
    sourcesOf(crate).flatMap((text) => captures(text, /\bcfg(?:_attr|!)?\(([^\]{;]*)/g));
  const narrower = (crate: Package) => {
    const { optional = [], required = [] } = crate.features ?? {};
    const named = conditionsOf(crate).map((each) => featuresIn(each).filter((name) => optional.includes(name)));
    const alone = optional.length > MOST_TRIED_ALONE ? [] : optional.map((name) => [name]);
    const sets = new Set([...named, ...required, ...alone].map((names) => names.join()).filter(Boolean));
    return [...sets].map((names) => `cargo test -p ${quote(crate.name)} --features ${quote(names)} --no-fail-fast`);
  };
  const featured = crates.filter(({ features }) => features?.optional.length);
  const withAll = [...groupBy(featured, ({ project }) => project)].map(
    ([cwd, members]): Check => ({
      name: `test:${someOf(members.map(labelOf), 2)} (all features)`,
      kind: 'test',
      command: `cargo test ${members.map(({ name }) => `-p ${quote(name)}`).join(' ')} --all-features --no-fail-fast`,
      cwd,
      tentative: { narrower: members.flatMap(narrower) },
    }),
  );
  const isForFewer = (crate: Package) =>
    conditionsOf(crate).some(
      (each) => /\bnot\(/.test(each) && crate.features?.default.some((name) => each.includes(`"${name}"`)),
    );
  const withNone = crates.filter(isForFewer).map(
    (crate): Check => ({
      name: `typecheck:${labelOf(crate)} (no features)`,
      kind: 'typecheck',
      command: `cargo check -p ${quote(crate.name)} --no-default-features`,
      cwd: crate.project,
      tentative: { narrower: [] },
    }),
  );
  return [...withAll, ...withNone];
}

/** Of alternatives the first is enough, and the others may exclude it. */
export function featuresIn(condition: string): string[] {
  const wanted = captures(condition.replace(/\bnot\((?:[^()]|\([^()]*\))*\)/g, ''), /\bfeature\s*=\s*"([\w+.-]+)"/g);
  return /\bany\(/.test(condition) ? wanted.slice(0, 1) : wanted;
}
