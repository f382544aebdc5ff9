// What the questions that run something have to go on.
import { isTestCase } from '../repo/areas.ts';
import type { ChangedFile } from './changes.ts';
import type { Claim } from './claim.ts';
import type { Piece } from './parts.ts';
import { failuresIn, type Overlay, type Result, secondsOf, type Try } from './trials.ts';

export interface Case {
  claim: Claim;
  files: ChangedFile[];
  pieces: Piece[];
  paths: { base: string[]; head: string[] };
  /** Of the trunk's checks and the `Check:` lines on the commit, all of which passed. */
  passed: Result[];
  tryOut: Try;
}

/** Runners such as mocha and Cargo take every file at the top of a test folder. */
const IN_TEST_FOLDER =
  /(^|\/)(tests?|specs?|__tests__)\/(?!helper|util|common|setup|support|index|mod\.|_|conftest)[^/]+\.([cm]?[jt]sx?|rs)$/;

export const isRunByItself = (path: string) => isTestCase(path) || IN_TEST_FOLDER.test(path);

/** The files with tests that the phase wrote or changed. */
export const newTestsOf = ({ pieces }: Pick<Case, 'pieces'>) =>
  pieces.filter(({ part, file }) => part === 'test' && !file.deleted).map(({ file }) => file);

/** Long enough for a machine that is busy, and short enough that code which hangs is soon given up on. */
export const patienceFor = (passed: Result[]) => Math.ceil(30 + 5 * secondsOf(passed));

/** Takes out the test files that the phase did not touch, so that the project's own command runs only the phase's tests. */
export function otherTests({ pieces, paths }: Case): Overlay[] {
  const own = newTestsOf({ pieces });
  if (!own.some(({ path, role }) => isRunByItself(path) || role === 'source')) return [];
  const isOwn = new Set(own.map(({ path }) => path));
  return paths.head.filter((path) => isRunByItself(path) && !isOwn.has(path)).map((path) => ({ path }));
}

/** The same, but empty where the rest then fails on the commit itself, as when a script names each file. */
export async function withoutOtherTests(about: Case): Promise<Overlay[]> {
  const { claim, passed, tryOut } = about;
  const overlay = otherTests(about);
  if (overlay.length === 0) return [];
  const results = await tryOut({
    name: "the phase's tests alone",
    commit: claim.head,
    overlay,
    checks: 'tests',
    bail: true,
    timeoutSeconds: patienceFor(passed),
    keep: 'any',
  });
  const ranSome = results.some(({ runsTests, foundNoTests }) => runsTests && !foundNoTests);
  return ranSome && failuresIn(results).length === 0 ? overlay : [];
}
