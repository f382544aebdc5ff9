// Which changes would no test miss? One hunk at a time is undone and the tests are run, for as long as the time box lasts.
import type { CodePlace, ProofFacts } from '../../../action/src/map/proof.ts';
import { readBlobs } from '../base/git/files.ts';
import { linesNamingTests, type ProofCase, withoutOtherTests } from './case.ts';
import { changesCode, type FileEdit } from './changes.ts';
import { codeLines } from './code-lines.ts';
import { withTestsOf } from './rust-tests.ts';
import { failuresIn, type Overlay, secondsOf } from './trials.ts';

interface UndoableHunk extends CodePlace {
  size: number;
  /** Its file with it undone. Undefined where that changes only comments. */
  undone(): Promise<Overlay | undefined>;
}

const MOST_PLACES = 8;
/** Tests seldom cover these files, so their hunks would all be reported and crowd out those in real code. */
const UNTESTED = /\.(s?css|less|d\.ts|pyi)$/;

export async function unnoticedHunks(about: ProofCase, boxSeconds: number): Promise<ProofFacts['hunks']> {
  const { checkout, claim, files, pieces, passed, tryOut } = about;
  const isCode = (file: FileEdit) =>
    file.role === 'source' &&
    !UNTESTED.test(file.path) &&
    changesCode(file) &&
    !pieces.some((piece) => piece.file.path === file.path && !file.path.endsWith('.rs'));
  const hunks = files
    .filter(isCode)
    .flatMap((file) => hunksOf(checkout.root, file))
    .sort((a, b) => b.size - a.size);
  if (boxSeconds === 0 || hunks.length === 0 || !passed.some(({ runsTests }) => runsTests)) return undefined;

  const suiteSeconds = secondsOf(passed.filter(({ runsTests }) => runsTests));
  const deadline = performance.now() + boxSeconds * 1000;
  const others = await withoutOtherTests(about);
  const secondsLeft = () => (deadline - performance.now()) / 1000;
  // Undoing a hunk can make a loop endless. That is a test that fails, unless it was the time box that ended it.
  const patience = 5 + 3 * suiteSeconds;
  const isNoticed = async (hunk: UndoableHunk, overlay: Overlay[]) => {
    const timeoutSeconds = Math.min(patience, secondsLeft());
    const name = `without ${hunk.path}:${hunk.from}`;
    const trial = { name, commit: claim.head, overlay, lines: linesNamingTests(about), timeoutSeconds, bail: true };
    const [failure] = failuresIn(await tryOut({ ...trial, checks: 'tests', keep: 'none' }));
    return failure?.status === 'cannot-run' && timeoutSeconds < patience ? undefined : failure !== undefined;
  };

  let [total, tried] = [hunks.length, 0];
  const unnoticed: CodePlace[] = [];
  for (const hunk of hunks) {
    if (secondsLeft() <= (others.length > 0 ? 0 : suiteSeconds)) break;
    const undone = await hunk.undone();
    if (!undone) {
      total--;
      continue;
    }
    const byOwnTests = await isNoticed(hunk, [...others, undone]);
    if (byOwnTests === undefined) break;
    tried++;
    if (byOwnTests) continue;
    const suiteFits = others.length > 0 && secondsLeft() > 2 * suiteSeconds;
    if (!suiteFits || !(await isNoticed(hunk, [undone])))
      unnoticed.push({ path: hunk.path, from: hunk.from, to: hunk.to });
  }
  return { total, tried, unnoticed: unnoticed.length, first: unnoticed.slice(0, MOST_PLACES) };
}

function hunksOf(root: string, { path, base, head, hunks }: FileEdit): UndoableHunk[] {
  if (!head?.mode.startsWith('100')) return [];
  return hunks.map((hunk) => ({
    path,
    from: Math.max(1, hunk.head.after + Math.min(1, hunk.head.count)),
    to: Math.max(1, hunk.head.after + hunk.head.count),
    size: Math.max(hunk.base.count, hunk.head.count),
    async undone() {
      if (!base) return { path };
      // As Latin-1, any encoding comes back byte for byte.
      const [before = [], now = []] = (await readBlobs(root, [base.id, head.id])).map((blob) =>
        blob.toString('latin1').split(/(?<=\n)/),
      );
      const old = before.slice(hunk.base.after, hunk.base.after + hunk.base.count);
      const text = now.toSpliced(hunk.head.after, hunk.head.count, ...old).join('');
      const productOf = (whole: string) =>
        codeLines(path, path.endsWith('.rs') ? withTestsOf(whole, '') : whole).join('\n');
      return productOf(text) === productOf(now.join(''))
        ? undefined
        : { path, mode: head.mode, text: Buffer.from(text, 'latin1') };
    },
  }));
}
