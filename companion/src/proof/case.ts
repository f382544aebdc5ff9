// The commit under proof, as the questions that run checks see it, and how to run only the phase's own tests.

import type { ProofFacts } from '../../../action/src/map/proof.ts';
import type { Policy } from '../../../action/src/rails/policy.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { isSameCommand } from '../repo/checks/check.ts';
import { stemOf } from '../repo/paths.ts';
import type { FileEdit } from './changes.ts';
import type { Claim, ProofObjection } from './claim.ts';
import { type ChangedPiece, isRunByItself } from './parts.ts';
import { failuresIn, type Overlay, type RunTrial, secondsOf, type TrialResult } from './trials.ts';

/** What can be read without running anything. */
export interface Reading {
  checkout: Checkout;
  claim: Claim;
  trunk: string;
  policy: Policy;
  files: FileEdit[];
  paths: { base: string[]; head: string[] };
}

export interface ProofCase extends Reading {
  pieces: ChangedPiece[];
  /** Of the trunk's checks and the `Check:` lines on the commit, all of which passed. */
  passed: TrialResult[];
  tryOut: RunTrial;
}

/** The answer to one or more of the questions. */
export interface Findings {
  objections: ProofObjection[];
  facts?: Partial<ProofFacts>;
}

/** The files with tests that the phase wrote or changed. */
export const newTestsOf = ({ pieces }: Pick<ProofCase, 'pieces'>) =>
  pieces.filter(({ part, file }) => part === 'test' && !file.deleted).map(({ file }) => file);

/** The `Check:` lines that name one of those files. The project's own command may list its tests, and so never load a new one. */
export const linesNamingTests = (about: ProofCase) =>
  about.claim.checkLines.filter((line) => newTestsOf(about).some(({ path }) => line.includes(stemOf(path))));

/** Long enough for a machine that is busy, and short enough that code which hangs is soon given up on. */
export const timeLimitFor = (passed: TrialResult[]) => Math.ceil(30 + 5 * secondsOf(passed));

/** Takes out the test files that the phase did not touch, so that the project's own command runs only the phase's tests. */
export function otherTests({ pieces, paths }: ProofCase): Overlay[] {
  const own = newTestsOf({ pieces });
  if (!own.some(({ path, role }) => isRunByItself(path) || role === 'source')) return [];
  const isOwn = new Set(own.map(({ path }) => path));
  return paths.head.filter((path) => isRunByItself(path) && !isOwn.has(path)).map((path) => ({ path }));
}

/** As `otherTests`, but empty if the checks cannot run without those files, as when a script names each one. */
export async function withoutOtherTests(about: ProofCase): Promise<Overlay[]> {
  const { claim, passed, tryOut } = about;
  const overlay = otherTests(about);
  if (overlay.length === 0) return [];
  const results = await tryOut({
    name: "the phase's tests alone",
    commit: claim.head,
    overlay,
    checks: 'tests',
    lines: linesNamingTests(about),
    bail: true,
    timeoutSeconds: timeLimitFor(passed),
    keep: 'any',
  });
  const ranSome = results.some(({ runsTests, foundNoTests }) => runsTests && !foundNoTests);
  return ranSome && failuresIn(results).length === 0 ? overlay : [];
}

/** Those of the failures whose command passes on the base, so that it is the phase that broke it. */
export async function newFailures({ claim, tryOut }: ProofCase, failures: TrialResult[]): Promise<TrialResult[]> {
  if (failures.length === 0) return [];
  const before = await tryOut({ name: 'before the phase', commit: claim.mergeBase, checks: 'tests', keep: 'any' });
  return failures.filter((each) => hasPassedIn(before, each));
}

export const hasPassedIn = (results: TrialResult[], check: TrialResult) =>
  results.some((each) => each.status === 'passed' && isSameCommand(each, check));

/** Tests ran and failed, and not for lack of a file that was taken out. */
export const isOwnFailure = ({ tally, evidence }: TrialResult, takenOut: Overlay[]) =>
  evidence !== undefined && Boolean(tally?.failed) && !takenOut.some(({ path }) => evidence.includes(stemOf(path)));
