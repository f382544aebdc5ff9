// Do the old tests still pass? The base's tests, settings and check scripts are run on the new code.

import { firstOf, type ProofFacts } from '../../../action/src/map/proof.ts';
import { isTest } from '../repo/areas.ts';
import { nameOf } from '../repo/paths.ts';
import {
  type Findings,
  hasPassedIn,
  isOwnFailure,
  newFailures,
  newTestsOf,
  otherTests,
  type ProofCase,
  timeLimitFor,
} from './case.ts';
import { type FileEdit, named } from './changes.ts';
import { type Claim, isListed, type ProofObjection } from './claim.ts';
import { type ChangedPiece, isRunByItself } from './parts.ts';
import { testsTurnedOff } from './skips.ts';
import { failuresIn, type Overlay, type TrialResult } from './trials.ts';
import { renderFailures } from './verify/render.ts';

const COVERAGE_FELL_SHORT = /coverage.*(threshold|not met|not reached|below|less than)/i;

const filesOf = (pieces: ChangedPiece[]) => pieces.map(({ file }) => file);
const isTests = ({ part }: ChangedPiece) => part === 'test';

/** Without the new tests, coverage falls and a linter finds unused code. Neither is a test that fails. */
export const isNoFailedTest = ({ runsTests, isLine, tally, evidence = '' }: TrialResult) =>
  !isLine && (!runsTests || (tally?.failed === 0 && COVERAGE_FELL_SHORT.test(evidence)));

/** `failBefore` says whether the phase's own tests were seen to fail on the base's code. */
export async function runOldTests(about: ProofCase, failBefore: boolean): Promise<Findings> {
  const { claim, pieces, passed } = about;
  // A new Rust file has no old version to run, but may turn its own tests off.
  const tests = [
    ...filesOf(pieces.filter(isTests)),
    ...about.files.filter(({ path, role, base }) => !base && role === 'source' && path.endsWith('.rs')),
  ];
  if (pieces.length === 0) return { objections: testsTurnedOff(tests) };
  const results = (await tryInTwoParts(about)) ?? (await tryUndoing(about, pieces, "the base's tests"));
  const failures = await realFailures(about, results);
  const skippedIn = (some: TrialResult[]) =>
    some.reduce((sum, { tally, isLine }) => sum + (isLine ? 0 : (tally?.skipped ?? 0)), 0);
  const counts = {
    now: skippedIn(passed),
    before: skippedIn(results),
    beforeRanToItsEnd: failuresIn(results).length === 0,
  };

  const testsHold = failures.every(isNoFailedTest);
  const unexcused = testsHold ? pieces.filter((piece) => !isTests(piece)) : notExcused(claim, pieces);
  let standing = failures;
  if (failures.length > 0 && unexcused.length < pieces.length)
    standing =
      unexcused.length > 0 ? await realFailures(about, await tryUndoing(about, unexcused, 'what the plan keeps')) : [];

  // The tests that the plan changes are allowed to fail, and the others must not hide behind them.
  const patched = testsHold || standing.length > 0 ? [] : await failuresOfKeptTests(about);
  const objections = [
    ...(standing.length > 0
      ? [passesOnlyByChanging(oldFilesOf(unexcused), standing)]
      : await hiddenFailures(about, failBefore)),
    ...(patched.length > 0 ? [passesOnlyByChanging(newTestsOf(about), patched)] : []),
  ];
  const turnedOff = testsTurnedOff(tests, counts);
  return {
    objections: [...objections, ...turnedOff],
    facts: { oldTests: oldTestsOf(claim, pieces, testsHold && standing.length === 0) },
  };
}

/** With `verify: ci` nothing runs here, so a person has to read what would have been run. */
export function oldTestsLeftToCi(claim: Claim, pieces: ChangedPiece[]): Findings {
  const doubtful = notExcused(claim, pieces).filter((piece) => piece.existed || piece.choosesTests);
  const reason = `It changes ${named(filesOf(doubtful))}, and with \`verify: ci\` the old version cannot be run here.`;
  return {
    objections: [
      ...(doubtful.length > 0 ? [{ outcome: 'needs-look' as const, reason }] : []),
      ...testsTurnedOff(filesOf(pieces.filter(isTests))),
    ],
    facts: { oldTests: oldTestsOf(claim, pieces, undefined) },
  };
}

function tryUndoing(
  { claim, passed, tryOut }: ProofCase,
  pieces: ChangedPiece[],
  name: string,
  without: Overlay[] = [],
): Promise<TrialResult[]> {
  const own = claim.checkLines.filter((line) => runsWhatWasEdited(line, pieces));
  return tryOut({
    name,
    commit: claim.head,
    overlay: [...pieces.map(({ asBefore }) => asBefore), ...without],
    checks: pieces.every(isTests) ? 'tests' : 'all',
    lines: [...(pieces.some(({ existed }) => existed) ? claim.checkLinesBelow : []), ...own].filter(
      (line) => !without.some(({ path }) => line.includes(path)),
    ),
    // A change to the settings may be what made the commit's own checks quick.
    timeoutSeconds: pieces.every(isTests) ? 4 * timeLimitFor(passed) : undefined,
  });
}

/** The old test files that the plan lets the phase change, and the others. */
function splitByPlan({ claim, pieces, paths }: ProofCase) {
  const planned = pieces.filter(mayChange(claim, pieces));
  const changing = filesOf(planned).filter(({ path }) => isRunByItself(path));
  const kept = paths.base.filter((path) => isRunByItself(path) && !changing.some((file) => file.path === path));
  return { planned, changing, kept };
}

/** Runs the old tests that the plan keeps with none of the phase's test files beside them, since one could patch the product. */
function tryKeptTests(about: ProofCase, without: Overlay[], commit = about.claim.head): Promise<TrialResult[]> {
  const { claim, pieces, passed, tryOut } = about;
  const { planned, changing } = splitByPlan(about);
  // A helper or a fixture that the plan changes stays as it is now, and may need the new ones.
  const support = planned.filter(({ file }) => !changing.includes(file));
  const needsNew = support.some(({ file }) => !file.path.endsWith('.snap'));
  const stays = (piece: ChangedPiece) =>
    support.includes(piece) ||
    (needsNew && isTests(piece) && !piece.existed && !piece.choosesTests && !isRunByItself(piece.file.path));
  const undone = commit === claim.head ? pieces.filter((piece) => !stays(piece)) : [];
  return tryOut({
    name: 'the tests that the plan keeps',
    commit,
    overlay: [...undone.map(({ asBefore }) => asBefore), ...without],
    checks: 'tests',
    timeoutSeconds: 4 * timeLimitFor(passed),
  });
}

/** A failure counts only if the same tests pass on the base's code, which shows that they can run by themselves. */
async function failuresOfKeptTests(about: ProofCase): Promise<TrialResult[]> {
  const { planned, changing, kept } = splitByPlan(about);
  if (planned.length === 0 || kept.length === 0) return [];
  // Some runners refuse an empty test file, and a script that names each file refuses a missing one.
  for (const text of changing.length > 0 ? [undefined, ''] : [undefined]) {
    const without = changing.map(({ path }) => ({ path, mode: '100644', text }));
    const failures = failuresIn(await tryKeptTests(about, without)).filter(
      (each) => !isNoFailedTest(each) && !each.foundNoTests,
    );
    if (failures.length === 0) return [];
    const onBase = await tryKeptTests(about, without, about.claim.mergeBase);
    const real = failures.filter((each) => hasPassedIn(onBase, each));
    if (real.length > 0) return real;
  }
  return [];
}

/**
 * Where the plan lets the phase rewrite a test, its old version usually fails, and the other tests then have to run
 * without it. Running the two groups apart from the start saves a run of the suite. Undefined where that does not work.
 */
async function tryInTwoParts(about: ProofCase): Promise<TrialResult[] | undefined> {
  const { claim, pieces } = about;
  const { planned, changing, kept } = splitByPlan(about);
  const isOnlyTestFiles = planned.length === changing.length && notExcused(claim, pieces).length === 0;
  if (!isOnlyTestFiles || kept.length === 0 || changing.every(({ removed }) => removed.length === 0)) return undefined;
  const ofKept = await tryKeptTests(
    about,
    changing.map(({ path }) => ({ path, mode: '100644' })),
  );
  if (failuresIn(ofKept).length > 0) return undefined;
  const others = kept.map((path) => ({ path }));
  const ofChanging = await tryUndoing(about, pieces, "the base's version of the changed tests", others);
  return failuresIn(ofChanging).every((each) => isOwnFailure(each, others)) ? [...ofKept, ...ofChanging] : undefined;
}

/** Most of a phase's own `Check:` lines need its new tests. One that runs an old test or script must still pass with the old version. */
function runsWhatWasEdited(line: string, pieces: ChangedPiece[]): boolean {
  const namedTests = pieces.filter((piece) => isTests(piece) && line.includes(piece.file.path));
  if (namedTests.length > 0) return namedTests.every(({ existed }) => existed);
  const script = line.match(/\b(?:run|yarn|pnpm) +(?!run )([\w:.-]+)/)?.[1];
  return pieces.some(
    ({ part, file }) => part === 'settings' && file.removed.some((text) => text.includes(`"${script}":`)),
  );
}

/** The failures that count. If the base has no test files, its test command counts only if it passes there. */
async function realFailures(about: ProofCase, results: TrialResult[]): Promise<TrialResult[]> {
  const { paths, pieces } = about;
  const hadTests =
    paths.base.some((path) => isTest(path) || path.endsWith('.rs')) ||
    pieces.some((piece) => isTests(piece) && piece.existed);
  const failures = failuresIn(results);
  const doubtful = hadTests ? [] : failures.filter(({ runsTests, foundNoTests }) => runsTests || foundNoTests);
  return [...failures.filter((each) => !doubtful.includes(each)), ...(await newFailures(about, doubtful))];
}

function mayChange({ files: planned }: Claim, pieces: ChangedPiece[]): (piece: ChangedPiece) => boolean {
  const isApproved = ({ file, isRunner }: ChangedPiece) => {
    // A plan lists a script that starts tests in order to add some. That does not approve leaving any out.
    if (isRunner) return false;
    // A plan lists a Rust source file for its code, which says nothing of the tests at its end.
    if (file.role === 'source' && file.path.endsWith('.rs')) return false;
    const marks = file.deleted && isRunByItself(file.path) ? '->' : '~->';
    const lines = planned.filter(({ change }) => marks.includes(change));
    return isListed(lines, file);
  };
  const listed = pieces.filter((piece) => isTests(piece) && piece.existed && isApproved(piece));
  const isSnapshotOfListed = ({ file }: ChangedPiece) =>
    listed.some((test) => nameOf(file.path) === `${nameOf(test.file.path)}.snap`);
  return (piece) => listed.includes(piece) || isSnapshotOfListed(piece);
}

/** The pieces that stay as the base has them. A test that the plan changes may need the new files beside it. */
function notExcused(claim: Claim, pieces: ChangedPiece[]): ChangedPiece[] {
  const isPlanned = mayChange(claim, pieces);
  if (!pieces.some(isPlanned)) return pieces;
  const isNewTest = (piece: ChangedPiece) =>
    isTests(piece) && !piece.existed && (!piece.choosesTests || isListed(claim.files, piece.file));
  return pieces.filter((piece) => !isPlanned(piece) && !isNewTest(piece));
}

function oldFilesOf(pieces: ChangedPiece[]): FileEdit[] {
  const old = pieces.filter((piece) => piece.existed || !isTests(piece));
  return filesOf(old.length > 0 ? old : pieces);
}

export function passesOnlyByChanging(files: FileEdit[], failures: TrialResult[]): ProofObjection {
  return {
    outcome: 'once',
    reason: `The checks pass only because of its change to ${named(files)}. Without that change, they fail on the new code.`,
    advice:
      'Undo that change, and fix the code. If the old behaviour really has to go, commit a `Decided:` line that says why, and finish again: a person will then look.',
    evidence: renderFailures(failures).join('\n'),
    about: files.map(({ path }) => path),
  };
}

/** New settings can also hide a new test that fails. Once the new tests are seen to run, those that the plan lists
 * are trusted, and so is a conftest.py, where new tests usually get their fixtures. */
async function hiddenFailures(about: ProofCase, failBefore: boolean): Promise<ProofObjection[]> {
  const { claim, pieces, tryOut } = about;
  const settings = pieces.filter(({ choosesTests }) => choosesTests);
  const tests = newTestsOf({ pieces: pieces.filter(({ choosesTests }) => !choosesTests) });
  const areTrusted = failBefore && settings.every((piece) => isTests(piece) || isListed(claim.files, piece.file));
  if (settings.length === 0 || tests.length === 0 || areTrusted) return [];
  const overlay = settings.map(({ asBefore }) => asBefore);
  const trial = { name: "the base's settings", commit: claim.head, checks: 'tests', bail: true } as const;
  const others = otherTests(about);
  if (others.length > 0 && failuresIn(await tryOut({ ...trial, overlay: [...others, ...overlay] })).length === 0)
    return [];
  const failures = await realFailures(about, await tryOut({ ...trial, overlay }));
  return failures.length > 0 ? [passesOnlyByChanging(filesOf(settings), failures)] : [];
}

function oldTestsOf(claim: Claim, pieces: ChangedPiece[], hold: boolean | undefined): ProofFacts['oldTests'] {
  const old = pieces.filter((piece) => piece.existed || !isTests(piece));
  const isPlanned = mayChange(claim, pieces);
  const some = (planned: boolean) =>
    firstOf(
      old
        .filter((piece) => (isPlanned(piece) || (!isTests(piece) && isListed(claim.files, piece.file))) === planned)
        .map(({ file }) => file.path),
    );
  return old.length > 0 || hold === false ? { planned: some(true), unplanned: some(false), hold } : undefined;
}
