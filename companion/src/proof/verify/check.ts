import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { runShell, type ShellOptions } from '../../base/shell.ts';
import { type Check, isSameCommand, type NotRun, runsTests, shortened } from '../../repo/checks/check.ts';
import type { RepoChecks } from '../../repo/checks/list.ts';
import { AS_IN_CI, virtualEnvironment } from './environment.ts';
import { evidenceFrom } from './evidence.ts';
import { type Tally, tallyIn } from './tally.ts';

export interface CheckResult extends Pick<Check, 'name' | 'command' | 'cwd'> {
  status: 'passed' | 'failed' | 'cannot-run';
  seconds: number;
  /** The failing lines, or why it could not run. */
  evidence?: string;
  runsTests: boolean;
  /** It ran no test, and reports none as failed. */
  foundNoTests?: boolean;
  tally?: Tally;
  /** It passed earlier on this same tree, and was not run again. */
  reused?: boolean;
}

export const DEFAULT_TIMEOUT_SECONDS = 1800;
/** What a shell exits with when it cannot find a program, or cannot start it. */
const NOT_STARTED = [126, 127, 9009];
const MISSING_TOOL =
  /^\S*sh: (line )?(\d+: )?\S+: (command )?not found|is not recognized as an internal or external command|^error: (no such command|Failed to spawn|'cargo-\w+' is not installed)|^Command not found: |^bundler: command not found|: No module named \w+$|^make.*\] Error 127$|^make(\[\d+\])?: \S+: No such file or directory$|JAVA_HOME is not set|^ ?ERR_PNPM_\w+ +Command ".*" not found|canceled due to missing packages/m;
const NOT_INSTALLED = 'needs a program that is not installed or not on PATH';
const OFFLINE = /^error: [Ff]ailed to (download|fetch|get) [\s\S]*(dns error|Could not resolve host)/m;
const NO_TESTS =
  /^No test(s| files) found|Error: No test files found|^=* ?no tests ran in |^Ran 0 tests|^[#ℹ] tests 0$/m;
const PYTEST_RAN_NONE = 5;
/** Go has nothing to build among the chosen packages, or a part of the tests falls short of a coverage threshold. */
const NEEDS_WHOLE_SUITE =
  /Required test coverage of|does not meet .*threshold|coverage threshold .* not met|build constraints exclude all Go files|no packages to (test|vet)|no go files to analyze/;
/** A missing tool, or a runner with nothing to do, says so at once; further in, the same words are a test's own output. */
const SHORT_OUTPUT = 2000;

/** `cwd` is the top of the checkout. */
export type CheckOptions = ShellOptions & { verbose?: boolean };

export interface SeriesOptions extends CheckOptions {
  onProgress?: (line: string) => void;
  /** Stops at the first check that does not pass. */
  bail?: boolean;
  /** Results on this same tree. A check that passed among them is not run again. */
  stored?: CheckResult[];
}

/** Runs checks one at a time. `skipped` has the optional ones whose program is missing. */
export async function runChecks(
  checks: Check[],
  options: SeriesOptions,
): Promise<{ results: CheckResult[]; skipped: NotRun[] }> {
  const results: CheckResult[] = [];
  const unable: CheckResult[] = [];
  const total = checks.filter(({ isBackup }) => !isBackup).length;
  let isTested = false;
  for (const [index, check] of checks.entries()) {
    if (check.isBackup && isTested) continue;
    const earlier = options.stored?.find((each) => each.status === 'passed' && isSameCommand(each, check));
    const step = `[${index + 1}/${Math.max(total, index + 1)}] ${check.name}`;
    options.onProgress?.(`${step}: ${earlier ? 'passed before on this tree' : shortened(check.command)}`);
    const result = earlier ? { ...earlier, reused: true } : await runCheck(check, options);
    if (check.isOptional && result.status === 'cannot-run' && result.evidence?.includes(NOT_INSTALLED)) {
      unable.push(result);
      continue;
    }
    results.push(result);
    isTested ||= check.kind === 'test' && !result.foundNoTests;
    if (options.bail && result.status !== 'passed') break;
  }
  // Nothing stands in for tests that could not run.
  const needed = isTested ? [] : unable.filter((result) => result.runsTests || results.length === 0);
  return {
    results: [...results, ...needed],
    skipped: unable.map(({ command }) => ({ step: command, reason: `it ${NOT_INSTALLED}` })),
  };
}

/** A needed check that would publish something, and so cannot be run. A build that publishes is a release step, and is only left out. */
export function barredCheck({
  withheld,
  checks,
}: Pick<RepoChecks, 'withheld'> & { checks: Check[] }): Check | undefined {
  return withheld.find(({ kind }) => kind !== 'build' || checks.length === 0);
}

export async function runCheck(check: Check, options: CheckOptions): Promise<CheckResult> {
  const { name, command, cwd, fallback, publishes } = check;
  const about = { name, command, cwd, runsTests: runsTests(check) };
  if (publishes) {
    const evidence = `\`${command}\` would run \`${publishes}\`, and yah never publishes or deploys. Name a command without it under commands.${check.kind} in .github/yah.yml.`;
    return { ...about, status: 'cannot-run', seconds: 0, evidence };
  }
  const started = performance.now();
  const env = { ...AS_IN_CI, ...options.env, ...virtualEnvironment(options.cwd, cwd, options.env) };
  const ending = await runShell(command, { ...options, cwd: join(options.cwd, cwd), env });
  const { exitCode, timedOut } = ending;
  const output = stripVTControlCharacters(ending.output);
  const tally = about.runsTests ? tallyIn(output) : undefined;
  // The launcher and the runner each repeat the command.
  const isShort = output.length < SHORT_OUTPUT + 2 * command.length;
  // When the set-up of its tests fails, unittest counts an error and says that it ran none.
  const ranNone = isShort && NO_TESTS.test(output) && !tally?.failed;
  const foundNoTests = check.kind === 'test' && ranNone;
  // A build or a linter that found no test to start has still passed as what it is.
  if (check.alsoTests && ranNone && exitCode === 0) about.runsTests = false;
  // Markers, settings or build tags may leave nothing to run among the chosen files.
  const isTooFew = exitCode === PYTEST_RAN_NONE || (exitCode !== 0 && NEEDS_WHOLE_SUITE.test(output));
  // The result keeps the planned command, by which it is looked up.
  if (fallback && (foundNoTests || isTooFew))
    return { ...(await runCheck({ ...check, command: fallback, fallback: undefined }, options)), command };

  const seconds = Math.round((performance.now() - started) / 100) / 10;
  const ran = { ...about, seconds, tally, ...(foundNoTests && { foundNoTests }) };
  const ended = (status: CheckResult['status'], cause: string): CheckResult => ({
    ...ran,
    status,
    evidence: `\`${shortened(command)}\` ${cause}.\n${options.verbose ? output : evidenceFrom(output)}`.trimEnd(),
  });
  if (timedOut) return ended('cannot-run', `timed out after ${options.timeoutMs / 1000} s`);
  if (exitCode === 0) return { ...ran, status: 'passed' };
  if (exitCode === undefined) return ended('failed', 'was ended by a signal');
  if (NOT_STARTED.includes(exitCode) || (isShort && MISSING_TOOL.test(output)))
    return ended('cannot-run', NOT_INSTALLED);
  if (isShort && OFFLINE.test(output)) return ended('cannot-run', 'could not download what it needs');
  return ended('failed', `exited ${exitCode}`);
}
