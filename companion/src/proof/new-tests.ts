// Do the phase's own tests and `Check:` lines show anything? They are run on the base's code, where they should fail.

import { firstOf, type ProofFacts } from '../../../action/src/map/proof.ts';
import {
  type Findings,
  isOwnFailure,
  linesNamingTests,
  newTestsOf,
  otherTests,
  type ProofCase,
  timeLimitFor,
  withoutOtherTests,
} from './case.ts';
import { changesCode, type FileEdit, named } from './changes.ts';
import type { ProofObjection } from './claim.ts';
import { isRunByItself } from './parts.ts';
import { failuresIn, type Overlay, type TrialResult } from './trials.ts';
import { renderFailures } from './verify/render.ts';

const ADD_A_TEST = 'Add a test that shows the fault: it must fail without your change and pass with it.';

const failed = (reason: string): ProofObjection[] => [{ outcome: 'failed', reason, advice: ADD_A_TEST }];

/** Only shown, except for a fix, which must have a test that fails on the base. An old test will do. */
export async function newTestsOnBase(about: ProofCase): Promise<Findings> {
  const { claim, files, pieces, passed, tryOut } = about;
  const isFix = claim.kind === 'fix';
  const tests = newTestsOf(about);
  const changesProduct = files.some(
    (file) => file.role === 'source' || (file.role !== 'doc' && !pieces.some((piece) => piece.file.path === file.path)),
  );
  if (!passed.some(({ runsTests }) => runsTests))
    return { objections: isFix ? failed('It is a fix, and no check runs tests.') : [] };
  if (!isFix && (tests.length === 0 || !changesProduct)) return { objections: [] };

  // With no new test the base is taken as it is, so that a new script cannot fail there for lack of what it runs.
  const overlay = tests.length > 0 ? pieces.map(({ asNow }) => asNow) : [];
  // A fix's test must be one that the trunk's checks go on running.
  const lines = isFix ? [] : linesNamingTests(about);
  const firstFailure = async (more: Overlay[]): Promise<TrialResult | undefined> => {
    const trial = { commit: claim.mergeBase, overlay: [...overlay, ...more], timeoutSeconds: timeLimitFor(passed) };
    const results = await tryOut({
      ...trial,
      name: "the base's code",
      checks: 'tests',
      lines,
      bail: true,
      keep: 'any',
    });
    return failuresIn(results).find(({ foundNoTests }) => !foundNoTests);
  };
  const others = otherTests(about);
  let failure = await firstFailure(others);
  // The answer can fail only a fix, so only for a fix is a clear result confirmed by running the whole suite.
  const needsWholeSuite = failure
    ? (isFix || !isOwnFailure(failure, others)) && (await withoutOtherTests(about)).length === 0
    : isFix;
  if (others.length > 0 && needsWholeSuite) failure = await firstFailure([]);

  if (failure?.status === 'cannot-run') {
    const reason = "It is a fix, and its tests do not run to an end on the base's code, so nothing shows the fault.";
    return {
      objections: isFix ? [{ outcome: 'needs-look', reason, evidence: renderFailures([failure]).join('\n') }] : [],
    };
  }
  const cases = tests.filter(({ path, role }) => isRunByItself(path) || role === 'source');
  const shown = (cases.length > 0 ? cases : tests).map(({ path }) => path);
  const failing = firstOf(shown.length > 0 || !failure ? shown : [failure.command]);
  const facts = { newTests: { files: failing, failBefore: failure !== undefined } };
  if (!isFix) return { objections: [], facts };
  if (failure) {
    // A test also fails on the base when it only imports a file that is new. So those are added, with the old code as it was.
    const sources = files.filter(({ role, from }) => role === 'source' && !from);
    const added = sources.filter(({ base }) => !base);
    const isInDoubt = tests.length > 0 && added.length > 0 && sources.some((file) => file.base && changesCode(file));
    const showsFault = !isInDoubt || (await firstFailure(added.map(({ path, head }) => ({ path, ...head }))));
    const reason = `It is a fix, and its test fails on the base only because ${named(added)} is new. No test fails without its change to the old code.`;
    return { objections: showsFault ? [] : [{ outcome: 'once', reason, advice: ADD_A_TEST, about: [reason] }], facts };
  }
  const fault = tests.length > 0 ? `its test (${named(tests)}) already passes on the base` : 'it changes no test';
  return { objections: failed(`It is a fix, and ${fault}.`), facts };
}

/** With `verify: ci` no test can run here. */
export function fixLeftToCi(tests: FileEdit[]): ProofObjection[] {
  if (tests.length === 0) return failed('It is a fix, and it changes no test.');
  return [
    { outcome: 'needs-look', reason: 'It is a fix, and with `verify: ci` nothing can run its test on the base.' },
  ];
}

export async function checkLinesOnBase({ claim, passed, tryOut }: ProofCase): Promise<ProofFacts['checkLines']> {
  if (claim.checkLines.length === 0) return undefined;
  const results = await tryOut({
    name: 'before the phase',
    commit: claim.mergeBase,
    checks: passed.some(({ isLine }) => !isLine) ? 'builds' : 'none',
    lines: claim.checkLines,
    timeoutSeconds: timeLimitFor(passed),
    keep: 'any',
  });
  return results
    .filter(({ isLine }) => isLine)
    .map(({ command, status }) => ({ command, passedBefore: status === 'passed' }));
}
