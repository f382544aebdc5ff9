// A fix's gate: the head's tests fail on the base's code. They must also pass on the head's code in the same copy,
// which is what tells a failing test from a copy that cannot run it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readBlobs } from '../../base/git/files.ts';
import { isInstalled, type TrialCopy, withTrialCopy } from '../../base/git/trial-copy.ts';
import { someOf } from '../../base/text/wording.ts';
import { ignoringCaches } from '../../repo/cache.ts';
import type { Check } from '../../repo/checks/check.ts';
import { impact } from '../../repo/impact/impact.ts';
import { loadMap } from '../../repo/map/load.ts';
import { shapesMap } from '../../repo/map/manifest-names.ts';
import type { ChangedFile, Span } from '../changes.ts';
import { type CheckResult, runCheck } from '../verify/check.ts';
import { environmentFor } from '../verify/environment.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../verify/verify.ts';
import { addsInlineTest, pass, type Ruling, refuse, unknown } from './rules.ts';

export interface Trial extends Span {
  /** It has `head` checked out. */
  checkout: Checkout;
  policy: Policy;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onProgress?(line: string): void;
}

interface Bench {
  trial: Trial;
  copy: TrialCopy;
  files: ChangedFile[];
  tests: Check[];
  env: NodeJS.ProcessEnv;
}

/** Secrets, and what is large and made again by the tests' own tool. */
const NEVER_COPIED = /(^|\/)(\.env[^/]*|\.claude|\.gradle|target|__pycache__)$/;
const NO_SUCH_SCRIPT = /Missing script|No rule to make target|Couldn't find a script|ERR_PNPM_NO_SCRIPT/;
const TEST_MODULE = /^#\[cfg\(test\)\]\s*mod \w+ \{/m;
const ADD_A_TEST = 'Add a test that shows the fault: it must fail without your change and pass with it.';

const isChangedTest = (file: ChangedFile) => (file.role === 'test' && !file.deleted) || addsInlineTest(file);

export async function failsOnBase(trial: Trial, files: ChangedFile[]): Promise<Ruling> {
  const { policy, mergeBase } = trial;
  const paths = files.filter(isChangedTest).map(({ path }) => path);
  if (policy.verify === 'ci') {
    if (paths.length === 0) return refuse(`It changes no test. ${ADD_A_TEST}`);
    return unknown('With `verify: ci` nothing can run its test on the base.');
  }
  const checkout = ignoringCaches(trial.checkout);
  const whole = await impact(checkout, { base: mergeBase, policy });
  // With no new test, the fault may be one that an old test already shows.
  const narrowed = paths.length > 0 ? await impact(checkout, { paths, policy }) : whole;
  const tests = narrowed.checks.filter(({ kind, isBackup }) => kind === 'test' && !isBackup);
  if (tests.length === 0) return refuse(`No test command covers it. ${ADD_A_TEST}`);

  const builds = whole.checks.filter(({ kind }) => kind === 'build');
  const { setup } = policy.commands;
  const setups: Check[] = setup && setup !== 'off' ? [{ name: 'setup', kind: 'build', command: setup, cwd: '.' }] : [];
  const outcome = await withTrialCopy(checkout, async (copy) => {
    // Both sides are laid out in one folder, where bytecode could outlive its source.
    const env = {
      ...environmentFor(copy.root, await loadMap(checkout), policy, trial.env),
      PYTHONDONTWRITEBYTECODE: '1',
    };
    const bench = { trial, copy, files, tests, env };
    await copy.bringIgnored(isInstalled);
    const first = await compare(bench, []);
    if (first.kind !== 'unknown') return first;
    // The tests need more than installed packages: generated files, a set-up or a build.
    await copy.bringIgnored((path) => !isInstalled(path) && !NEVER_COPIED.test(path));
    await run(bench, setups, 'the copy');
    return compare(bench, builds);
  });
  if (outcome.kind !== 'refuse') return outcome;
  const fault = paths.length > 0 ? `Its test (${someOf(paths)}) already passes on the base` : 'It changes no test';
  return refuse(`${fault}: ${outcome.reason} ${ADD_A_TEST}`);
}

async function compare(bench: Bench, builds: Check[]): Promise<Ruling> {
  const { trial, copy, files, tests } = bench;
  const tryOn = async (side: string) => (await run(bench, builds, side)) ?? run(bench, tests, side);
  await layOutBase(bench);
  let onBase = await tryOn('the base');
  if (onBase && cannotStart(onBase)) {
    // The base would then fail only for lack of whatever the new command runs.
    if (NO_SUCH_SCRIPT.test(onBase.evidence ?? '') && !files.some(isChangedTest))
      return refuse('the base has no test command either.');
    // The fix brings the test command itself.
    await takeFromHead(
      bench,
      files.filter(({ path }) => shapesMap(path)),
    );
    onBase = await tryOn('the base');
  }
  const commands = someOf(tests.map(({ command }) => `\`${command}\``));
  if (!onBase) return refuse(`${commands} passed on the code of ${trial.mergeBase.slice(0, 7)}.`);

  await copy.git(['checkout', '--quiet', '--force', '--detach', trial.head]);
  const onHead = await tryOn('the head');
  if (onHead) {
    return unknown(
      `Its tests do not pass in a fresh copy even with the fix, so failing there without it shows nothing. Name what a fresh checkout needs under commands.setup in .github/yah.yml.\n${onHead.evidence}`,
    );
  }
  if (cannotStart(onBase) || builds.some(({ name }) => name === onBase.name))
    return unknown(`Its tests cannot run on the base.\n${onBase.evidence}`);
  return pass(`\`${onBase.command}\` fails on the base and passes on the head`);
}

const cannotStart = ({ status, evidence = '' }: CheckResult) =>
  status === 'cannot-run' || NO_SUCH_SCRIPT.test(evidence);

/** The first check that does not pass. */
async function run({ trial, copy, env }: Bench, checks: Check[], side: string): Promise<CheckResult | undefined> {
  for (const check of checks) {
    trial.onProgress?.(`${check.name} on ${side}: ${check.command.slice(0, 200)}`);
    const options = { cwd: copy.root, env, signal: trial.signal, timeoutMs: DEFAULT_TIMEOUT_SECONDS * 1000 };
    const result = await runCheck(check, options);
    if (result.status !== 'passed') return result;
  }
  return undefined;
}

async function layOutBase(bench: Bench): Promise<void> {
  const { trial, copy, files } = bench;
  await copy.git(['checkout', '--quiet', '--force', '--detach', trial.mergeBase]);
  await takeFromHead(
    bench,
    files.filter(({ role }) => role === 'test'),
  );
  for (const { path } of files.filter((file) => file.role !== 'test' && addsInlineTest(file))) {
    const [old, fixed] = await readBlobs(copy.root, [`${trial.mergeBase}:${path}`, `${trial.head}:${path}`]);
    if (old?.length && fixed) writeFileSync(join(copy.root, path), withTestModuleOf(`${fixed}`, `${old}`));
  }
}

async function takeFromHead({ trial, copy }: Bench, files: ChangedFile[]): Promise<void> {
  const paths = files.flatMap(({ path, from }) => (from ? [from, path] : path));
  if (paths.length === 0) return;
  const source = ['--staged', '--worktree', `--source=${trial.head}`];
  await copy.git(['restore', ...source, '--pathspec-from-file=-', '--pathspec-file-nul'], paths.join('\0'));
}

/** A Rust file's old code, with the new one's test module, which by convention ends the file. */
export function withTestModuleOf(fixed: string, old: string): string {
  const start = (text: string) => TEST_MODULE.exec(text)?.index ?? text.length;
  return old.slice(0, start(old)) + fixed.slice(start(fixed));
}
