// How each tool is told to check only some packages or tests. A command that is not known here runs in full.
import { quote } from '../../base/text/shell.ts';
import { isSample, isTestCase } from '../areas.ts';
import type { ListedCheck } from '../checks/list.ts';
import { type Ecosystem, type Package, packagesOf } from '../map/map.ts';
import { isInside, seenFrom } from '../paths.ts';
import { isPlainSource } from './affected.ts';
import type { ChangeFacts } from './scope.ts';

// Below the limit of cmd.exe, the tightest shell.
const MAX_COMMAND_CHARACTERS = 7000;

/** The words of a build tool's command that mean every package, and so give way to the packages' own names. */
const EVERY_PACKAGE: Partial<Record<Ecosystem, RegExp>> = {
  go: /(?<=\b(go (test|vet|build)|golangci-lint run) [^&|;]*?)\.\/\.\.\.(?= |$)/,
  rust: /(?<=\bcargo (test|clippy|check|build) [^&|;]*?)(--workspace|--all)(?= |$)(?!.*--exclude)/,
  gradle: /(?<=gradlew? )(allTests test|allTests|test)$/,
  maven: /(?<=\bmvnw? (-B )?(test|verify))$/,
};
/** Options that leave alone which tests run. With any other, or with coverage, the whole suite runs. */
const SAME_TESTS = / (-[qvx]+|-r\w+|--(run|ci|silent|verbose|runInBand|passWithNoTests))(?= |$)/g;
const JAVASCRIPT_TEST = /[._-](test|spec)\.[cm]?[jt]sx?$/;
/** Files that a runner loads by itself, for tests that never import them. */
const LOADED_BY_RUNNER =
  /(^|\/)(conftest\.py|tests?\/(.*\/)?__init__\.py|__mocks__\/.*|[^/]*(setup|\.config\.)[^/]*)$/i;

/** The command for these packages, or for the tests that the change reaches. */
export function narrow(check: ListedCheck, packages: Package[], findings: ChangeFacts): string | undefined {
  const command =
    forPackages(check, packages) ?? (findings.tier === 'standard' ? forTests(check, findings) : undefined);
  return command && command.length < MAX_COMMAND_CHARACTERS ? command : undefined;
}

function forPackages(check: ListedCheck, all: Package[]): string | undefined {
  const { command, folder, runner = '' } = check;
  const members = (stack: Ecosystem) => all.filter((each) => each.stack === stack && each.project === folder);
  const names = members('node').flatMap(({ name, path }) => (path === folder ? [] : name));
  if (/^turbo (run )?[\w:-]+$/.test(runner) && names.length > 0)
    return withArguments(
      check,
      names.map((name) => `--filter=${name}`),
    );
  if (/^nx run-many (-t |--target=)[\w:-]+$/.test(runner) && names.length > 0)
    return withArguments(check, ['-p', ...names]);
  for (const [stack, everyPackage] of Object.entries(EVERY_PACKAGE)) {
    const targets = members(stack as Ecosystem).flatMap(({ target }) => target ?? []);
    // Without `-am` Maven would take a sibling module from the local repository, stale or missing.
    const words = stack === 'maven' ? ['', ...targets, '-am'] : targets;
    if (targets.length > 0 && everyPackage.test(command)) return command.replace(everyPackage, () => words.join(' '));
  }
  return undefined;
}

function forTests(check: ListedCheck, { map, code, reach, base }: ChangeFacts): string | undefined {
  const ownersOf = packagesOf(map);
  const runner = check.runner?.replace(SAME_TESTS, '').replace(/^\w+ run python -m |^(uv|poetry|pdm) run /, '');
  const isTraceable = code.every(
    ({ path, status }) =>
      status !== 'deleted' &&
      !isSample(path) &&
      isInside(path, check.folder) &&
      (status === 'added' || reach.isTested(path)) &&
      ownersOf(path).every((owner) => isPlainSource(path, owner)),
  );
  const isLoaded = (path: string) => !isTestCase(path) && LOADED_BY_RUNNER.test(path);
  if (!isTraceable || [...reach.all].some(isLoaded)) return undefined;

  const changed = code.map(({ path }) => path);
  const onlyTests = changed.every(isTestCase);
  const named = (paths: string[], isTest: RegExp, before: string[] = []) => {
    const files = [...new Set(paths)].filter(
      (path) => isInside(path, check.folder) && isTest.test(path) && !isSample(path),
    );
    // Some runners read an argument as a pattern or an option.
    const words = files.map((path) => seenFrom(check.folder, path)).sort();
    const isPlain = words.length > 0 && !words.some((word) => /^-|[()[\]{}*?+$^|\\]/.test(word));
    return isPlain ? withArguments(check, [...before, ...words]) : undefined;
  };
  // A test that starts a program, or loads files by computed names, may exercise anything.
  const hidden = onlyTests ? [] : reach.opaque.filter((path) => isInside(path, check.folder));
  const reached = [...reach.all, ...hidden];
  switch (runner) {
    case 'vitest':
    case 'vitest run':
      if (onlyTests) return named(changed, JAVASCRIPT_TEST);
      return hidden.length > 0 ? named(reached, JAVASCRIPT_TEST) : withArguments(check, ['--changed', base]);
    case 'jest':
      return named([...changed, ...hidden], /./, ['--findRelatedTests']);
    case 'node --test':
      return named(reached, /((^|\/)test\/.*|[._-]test|(^|\/)test(-[^/]*)?)\.[cm]?[jt]s$/);
    case 'pytest':
      return hidden.some(isLoaded) ? undefined : named(reached, /(^|\/)(test_[^/]*|[^/]*_test)\.py$/);
    default:
      return undefined;
  }
}

function withArguments({ command }: ListedCheck, words: string[]): string {
  const needsMark = /(^|\s)npm (?!.* -- )[^&|;]*$/.test(command);
  return [command, ...(needsMark ? ['--'] : []), ...words.map(quote)].join(' ');
}
