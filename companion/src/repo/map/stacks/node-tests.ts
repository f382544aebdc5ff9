// What a JavaScript test script and its runner's settings show: whether it can run some files alone, and what it needs.
import { parse } from 'jsonc-parser';
import { isSample } from '../../areas.ts';
import { captures } from '../../imports/language.ts';
import { folderOf, isInside, seenFrom, stemOf } from '../../paths.ts';
import { RUNNER_SETTINGS } from '../manifest-names.ts';
import type { RepoCommand } from '../map.ts';
import type { Tree } from '../tree.ts';
import { factsOf, type Scripts, WATCHES } from './node-scripts.ts';

const JS = '\\.[cm]?[jt]sx?$';
const NODE_TEST = '((^|/)test/.*|[._-]test|(^|/)test(-[^/]*)?)';
const TYPED_NODE_TEST = new RegExp(`${NODE_TEST}\\.[cm]?ts$`);
/** Runners that take files as further arguments, when the script gives them none of its own. */
const TEST_FILES: [RegExp, string][] = [
  [
    /^(vitest( run)?|jest)( --(run|ci|silent|verbose|runInBand|passWithNoTests))*$/,
    // These take their arguments as filters on what their settings include, so naming too much does no harm.
    `((^|[/._-])(test|spec|e2e|stories)|Test|Spec).*${JS}`,
  ],
  [/^node --test$/, `${NODE_TEST}\\.[cm]?js$`],
];
const BUILD_OUTPUT = /(^|\/)(dist|build|out)(\/|$)|^(\.\/)?lib\/.*\.[cm]?js$/;
const LOADS = 'setupFiles\\w*|global(?:Setup|Teardown)|snapshotSerializers|(?:testE|e)nvironment';
/** Such as a stand-in for a module, or a transformer. */
const NAMED_SCRIPT = /["'`]((?:<rootDir>|\.)\/[^"'`*\n]+)["'`]/g;
const JEST_SECTION = /"jest"\s*:\s*\{/;
const FINDS_TESTS = 'include(?:Source)?|testMatch|testRegex';
const COVERAGE = /\bcoverage: *\{("[^"\n]*"|'[^'\n]*'|[^}"'])*/g;
/** A part of the suite would fall short of it. */
const COVERAGE_THRESHOLD = /\b(coverageThreshold|thresholds)\b/;

export function withTestFacts(command: RepoCommand, scripts: Scripts, tree: Tree): RepoCommand {
  if (command.kind !== 'test') return command;
  const name = command.script ?? '';
  const script = scripts.get(name) ?? '';
  // Angular watches for changes even in CI.
  if (script === 'ng test') return { ...command, run: withArguments(command.run, '--watch=false') };
  if (WATCHES.test(script)) {
    const once = script.startsWith('vitest') ? '--run' : '--watch=false --watchAll=false';
    return { ...command, run: withArguments(command.run, once) };
  }
  // The same runner does something else under other settings.
  const settings = tree.named(RUNNER_SETTINGS).filter((path) => folderOf(path) === command.cwd);
  const isRunner = command.programs?.some((program) => /^(jest|vitest)$/.test(program));
  const readsBuild =
    factsOf(name, scripts).steps.some((words) => words.slice(1).some((word) => BUILD_OUTPUT.test(word))) ||
    // It finds the compiled tests by itself.
    (script === 'node --test' && /\btsc\b/.test(scripts.get('build') ?? ''));
  return {
    ...command,
    programs: isRunner ? command.programs?.concat(settings) : command.programs,
    readsBuild: readsBuild || undefined,
    byTest: readsBuild ? undefined : byTest(command, script, tree),
  };
}

function byTest({ run, cwd }: RepoCommand, script: string, tree: Tree): RepoCommand['byTest'] {
  const pattern = TEST_FILES.find(([runner]) => runner.test(script))?.[1];
  if (!pattern) return undefined;
  // Whether Node runs these depends on its version, so they can be neither named nor left out.
  const isTyped = (path: string) => isInside(path, cwd) && TYPED_NODE_TEST.test(seenFrom(cwd, path));
  if (script === 'node --test' && tree.paths.some(isTyped)) return undefined;
  // Those further in are the settings of the runner's projects.
  const isBelow = (path: string) => isInside(path, cwd) && !isSample(path);
  const files = tree.named(RUNNER_SETTINGS).filter((path) => isInside(cwd, folderOf(path)) || isBelow(path));
  const manifests = tree
    .named('package.json')
    .filter(isBelow)
    .map((path) => tree.text(path));
  const inManifests = manifests
    .filter((text) => JEST_SECTION.test(text))
    .map((text) => JSON.stringify(parse(text)?.jest));
  const settings = [...files.map((path) => tree.text(path)), ...inManifests].join('\n');
  const hasOwnNames = valuesOf(FINDS_TESTS, settings.replace(COVERAGE, '')).some(
    (glob) => /[*\\]/.test(glob) && !/test|spec/.test(glob),
  );
  if (hasOwnNames || COVERAGE_THRESHOLD.test(settings)) return undefined;
  return {
    run: withArguments(run, '{targets}'),
    pattern,
    loads: [
      ...new Set([...valuesOf(LOADS, settings), ...captures(settings.replace(COVERAGE, ''), NAMED_SCRIPT)].map(stemOf)),
    ],
  };
}

function withArguments(run: string, text: string): string {
  return `${run}${run.startsWith('npm ') ? ' --' : ''} ${text}`;
}

/** The strings given for these keys. Settings are programs, so only literal values are seen. */
function valuesOf(keys: string, settings: string): string[] {
  const assigned = new RegExp(`\\b(?:${keys})["']?\\s*:\\s*(\\[(?:"[^"\\n]*"|'[^'\\n]*'|[^\\]"'])*|.*)`, 'g');
  return captures(settings, assigned).flatMap((value) => captures(value, /["'`]([^"'`\n]+)["'`]/g));
}
