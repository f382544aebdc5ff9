import { isSample, isTestCase } from '../areas.ts';
import type { Change } from '../files.ts';
import { packagesOf, quote, type RepoCommand, withTargets } from '../map/map.ts';
import { isInside, seenFrom } from '../paths.ts';
import { isPlainSource } from './affected.ts';
import type { Findings } from './scope.ts';

/** Files that a runner loads by itself, for tests that never import them. */
const LOADED_BY_RUNNER = /(^|\/)(conftest\.py|__mocks__\/.*|[^/]*(setup|teardown|\.config\.)[^/]*)$/i;

/** The command for only the test files that the change reaches, or undefined when imports cannot show which. */
export function selectTests({ byTest, cwd }: RepoCommand, { map, code, reach }: Findings): string | undefined {
  if (!byTest) return undefined;
  const ownersOf = packagesOf(map);
  const isTraceable = ({ path, status }: Change) =>
    status !== 'deleted' &&
    !isSample(path) &&
    (status === 'added' || reach.isTested(path)) &&
    ownersOf(path).every((owner) => isPlainSource(path, owner));
  if (!code.every(isTraceable) || [...reach.all].some((path) => LOADED_BY_RUNNER.test(path))) return undefined;

  const pattern = new RegExp(byTest.pattern);
  const runnable = (paths: Iterable<string>) =>
    [...paths]
      .filter((path) => isInside(path, cwd) && !isSample(path))
      .map((path) => seenFrom(cwd, path))
      .filter((path) => pattern.test(path));
  const reached = runnable(reach.all);
  if (reached.length === 0) return undefined;
  const onlyTests = code.every(({ path }) => isTestCase(path));
  const files = [...new Set([...reached, ...(onlyTests ? [] : runnable(reach.opaque))])].sort();
  // Some runners read an argument as a pattern or an option.
  if (files.some((path) => /^-|[()[\]{}*?+$^|\\]/.test(path))) return undefined;
  return withTargets(byTest.run, files.map(quote));
}
