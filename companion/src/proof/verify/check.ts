import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { runShell, type ShellOptions } from '../../base/shell.ts';
import type { Check } from '../../repo/impact/plan.ts';
import { upwardFrom } from '../../repo/paths.ts';
import { evidenceFrom } from './evidence.ts';
import { missesTests } from './unittest.ts';

export interface CheckResult extends Pick<Check, 'name' | 'command' | 'cwd'> {
  status: 'passed' | 'failed' | 'cannot-run';
  seconds: number;
  /** The failing lines, or why it could not run. */
  evidence?: string;
  /** It ran no test. */
  foundNoTests?: boolean;
  /** It passed earlier on this same tree, and was not run again. */
  reused?: boolean;
}

// With NODE_TEST_CONTEXT inherited from an outer test run, `node --test` runs nothing and exits 0.
const UNATTENDED = { CI: '1', NO_COLOR: '1', FORCE_COLOR: undefined, NODE_TEST_CONTEXT: undefined };
/** A task's cache knows only its declared inputs, so it replays a pass after a package that it uses has broken. */
const UNCACHED = { TURBO_FORCE: 'true', NX_SKIP_NX_CACHE: 'true' };
/** What a shell exits with when it cannot find a program, or cannot start it. */
const NOT_STARTED = [126, 127, 9009];
const MISSING_TOOL =
  /^\S*sh: (line )?(\d+: )?\S+: (command )?not found|is not recognized as an internal or external command|^error: (no such command|Failed to spawn|'cargo-\w+' is not installed)|^Command not found: |^bundler: command not found|: No module named \w+$|^make.*\] Error 127$|^make: \S+: No such file or directory$|JAVA_HOME is not set|^ ?ERR_PNPM_\w+ +Command ".*" not found|canceled due to missing packages/m;
const OFFLINE = /^error: [Ff]ailed to (download|fetch|get) [\s\S]*(dns error|Could not resolve host)/m;
export const NO_TESTS =
  /^No test(s| files) found|Error: No test files found|^=* ?no tests ran in |^Ran 0 tests|^[#ℹ] tests 0$/m;
const PYTEST_RAN_NONE = 5;
const NO_PACKAGES = /build constraints exclude all Go files|no packages to (test|vet)|no go files to analyze/;
/** A missing tool, or a runner with nothing to do, says so at once; further in, the same words are a test's own output. */
const SHORT_OUTPUT = 2000;

/** `cwd` is the top of the checkout. */
export type CheckOptions = ShellOptions & { verbose?: boolean; onOutput?(output: string): void };

export async function runCheck(check: Check, options: CheckOptions): Promise<CheckResult> {
  const { name, command, cwd, fallback } = check;
  const folder = join(options.cwd, cwd);
  // The result keeps the planned command, by which it is looked up.
  const instead = async (other: string) => ({
    ...(await runCheck({ ...check, command: other, fallback: undefined }, options)),
    command,
  });
  if (fallback && (await missesTests(command, folder))) return instead(fallback);

  const started = performance.now();
  const env = {
    ...UNATTENDED,
    ...UNCACHED,
    ...options.env,
    ...virtualEnvironment(options, cwd),
    ...pythonPath(options, check),
  };
  const { exitCode, timedOut, output } = await runShell(command, { ...options, cwd: folder, env });
  options.onOutput?.(output);
  // The launcher and the runner each repeat the command.
  const isShort = output.length < SHORT_OUTPUT + 2 * command.length;
  const foundNoTests = check.kind === 'test' && isShort && NO_TESTS.test(output);
  // Markers or a skip may leave none of the chosen files' tests to run.
  const ranNone = exitCode === PYTEST_RAN_NONE && command.includes('pytest');
  if (fallback && (foundNoTests || ranNone || (exitCode !== 0 && NO_PACKAGES.test(output)))) return instead(fallback);

  const ran = { name, command, cwd, seconds: Math.round((performance.now() - started) / 100) / 10 };
  const ended = (status: CheckResult['status'], cause: string): CheckResult => ({
    ...ran,
    status,
    evidence: `${cause}\n${options.verbose ? output : evidenceFrom(output)}`.trimEnd(),
  });
  if (timedOut) return ended('cannot-run', `\`${command}\` timed out after ${options.timeoutMs / 1000} s.`);
  if (exitCode === 0) {
    const objects = check.failsOnOutput && output.trim() !== '';
    return objects
      ? ended('failed', `\`${command}\` lists files that it would change:`)
      : { ...ran, status: 'passed', ...(foundNoTests && { foundNoTests }) };
  }
  if (exitCode === undefined) return ended('failed', `\`${command}\` was ended by a signal.`);

  if (NOT_STARTED.includes(exitCode) || (isShort && MISSING_TOOL.test(output))) {
    return ended('cannot-run', `\`${command}\` needs a program that is not installed or not on PATH.`);
  }
  if (isShort && OFFLINE.test(output)) return ended('cannot-run', `\`${command}\` could not download what it needs.`);
  return { ...ended('failed', `\`${command}\` exited ${exitCode}.`), ...(foundNoTests && { foundNoTests }) };
}

function pythonPath({ cwd: root, env }: ShellOptions, { importsFrom }: Check): NodeJS.ProcessEnv {
  if (!importsFrom) return {};
  const folders = [...importsFrom.map((folder) => join(root, folder)), env?.PYTHONPATH ?? process.env.PYTHONPATH];
  return { PYTHONPATH: folders.filter(Boolean).join(delimiter) };
}

/** Python's tools are installed in the project's `.venv`, which an unattended shell has not activated. */
export function virtualEnvironment(
  { cwd: root, env }: Pick<ShellOptions, 'cwd' | 'env'>,
  folder: string,
): NodeJS.ProcessEnv {
  const programs = upwardFrom(folder)
    .map((each) => join(root, each, '.venv', process.platform === 'win32' ? 'Scripts' : 'bin'))
    .find((path) => existsSync(path));
  return programs ? { PATH: `${programs}${delimiter}${env?.PATH ?? process.env.PATH}` } : {};
}
