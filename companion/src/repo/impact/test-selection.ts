import type { Change } from '../../base/git/files.ts';
import { quote } from '../../base/text/shell.ts';
import { isSample, isTestCase } from '../areas.ts';
import { packagesOf, type RepoCommand, withTargets } from '../map/map.ts';
import { isInside, seenFrom, stemOf } from '../paths.ts';
import { isPlainSource } from './affected.ts';
import type { Findings } from './scope.ts';

/** Files that a runner loads by itself, for tests that never import them. */
const LOADED_BY_RUNNER =
  /(^|\/)(conftest\.py|test(s|ing)?\/(.*\/)?__init__\.py|__mocks__\/.*|[^/]*(setup|teardown|\.config\.)[^/]*)$/i;

/** The command for only the test files that the change reaches, or undefined when imports cannot show which. */
export function selectTests({ byTest, cwd }: RepoCommand, { map, code, reach }: Findings): string | undefined {
  if (!byTest) return undefined;
  const ownersOf = packagesOf(map);
  const isTraceable = ({ path, status }: Change) =>
    status !== 'deleted' &&
    !isSample(path) &&
    (status === 'added' || reach.isTested(path)) &&
    ownersOf(path).every((owner) => owner.stack !== 'rust' && isPlainSource(path, owner));
  const isLoaded = (path: string) =>
    !isTestCase(path) &&
    (LOADED_BY_RUNNER.test(path) || byTest.loads?.includes(stemOf(path.replace(/\/__init__\.py$/, ''))));
  const opaque = code.every(({ path }) => isTestCase(path)) ? [] : reach.opaque.filter((path) => !isSample(path));
  const bearing = [...reach.all, ...opaque.filter((path) => isInside(path, cwd))];
  if (!code.every(isTraceable) || bearing.some(isLoaded)) return undefined;

  const pattern = new RegExp(byTest.pattern);
  const runnable = (paths: Iterable<string>) =>
    [...paths]
      .filter((path) => isInside(path, cwd) && !isSample(path))
      .map((path) => seenFrom(cwd, path))
      .filter((path) => pattern.test(path));
  const reached = runnable(reach.all);
  if (reached.length === 0) return undefined;
  const files = [...new Set([...reached, ...runnable(opaque)])].sort();
  // Some runners read an argument as a pattern or an option.
  if (files.some((path) => /^-|[()[\]{}*?+$^|\\]/.test(path))) return undefined;
  return withTargets(byTest.run, files.map(quote));
}
