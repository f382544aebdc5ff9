// Examples in documentation that a runner may run as tests: Python's doctests and Rust's. They count as old tests.
// An example runs the same wherever in its file it stands, so an old one is put back without finding its old place.

import { readBlobs } from '../base/git/files.ts';
import type { ProofCase } from './case.ts';
import { isListed, type ProofObjection } from './claim.ts';
import { isNoFailedTest, passesOnlyByChanging } from './old-tests.ts';
import { failuresIn } from './trials.ts';

interface Syntax {
  path: RegExp;
  /** Matches one docstring, or one run of doc comments. */
  comment: RegExp;
  example: RegExp;
  /** Adds the comments to the text, each on an item that does nothing. */
  restore?(text: string, comments: string[]): string;
}

const PYTHON_EXAMPLE = /^[ \t]*(?:"""|'{3})?>>> .*(?:\n[ \t]*\S.*)*/gm;
const FENCED = /^[ \t/!]*```[\s\S]*?^[ \t/!]*```/gm;

const SYNTAXES: Syntax[] = [
  {
    path: /\.py$/,
    comment: /(?<=^[ \t]*)[ru]?("""|'{3})[\s\S]*?\1/gim,
    example: PYTHON_EXAMPLE,
    restore(text, comments) {
      const functions = comments.map((comment, index) => `\ndef _old_example_${index}():\n    ${comment}\n\n`);
      // A module may run its own examples, from its last lines.
      const end = text.search(/^if __name__ ==|$(?![\s\S])/m);
      return text.slice(0, end) + functions.join('') + text.slice(end);
    },
  },
  {
    path: /\.rs$/,
    comment: /(?:^[ \t]*\/\/[/!].*\n)+/gm,
    example: FENCED,
    restore: (text, comments) =>
      comments.reduce(
        (all, comment, index) =>
          `${all}\n${comment.replace(/^[ \t]*\/\/!/gm, '///')}#[cfg(doctest)]\npub struct OldExample${index};\n`,
        text,
      ),
  },
  // A page holds no code of the product, so it goes back whole.
  {
    path: /\.(md|rst|txt)$/,
    comment: /[\s\S]+/g,
    example: new RegExp(`${PYTHON_EXAMPLE.source}|^\`{3}rust[^]*?^\`{3}`, 'gm'),
  },
];

const mayHaveExamples = (path: string) => SYNTAXES.some((syntax) => syntax.path.test(path));

/** `now`, with the examples of `before` that it has changed or removed. Undefined if it still has them all. */
export function withOldExamples(path: string, before: string, now: string): string | undefined {
  const syntax = SYNTAXES.find((each) => each.path.test(path));
  if (!syntax) return undefined;
  const commentsIn = (text: string) => text.replaceAll('\r\n', '\n').match(syntax.comment) ?? [];
  const examplesIn = (comment: string) =>
    comment
      .match(syntax.example)
      ?.join('\n')
      .replace(/^[ \t]+/gm, '');
  const kept = new Set(commentsIn(now).map(examplesIn));
  const lost = commentsIn(before).filter((comment) => examplesIn(comment) && !kept.has(examplesIn(comment)));
  if (lost.length === 0) return undefined;
  return syntax.restore?.(now, lost) ?? before;
}

/** Runs the examples that the phase changed or removed, as the base has them. They fail only if a check runs examples. */
export async function oldExamples({
  checkout,
  claim,
  files,
  pieces,
  passed,
  tryOut,
}: ProofCase): Promise<ProofObjection[]> {
  const candidates = files.filter(
    (file) =>
      file.base &&
      mayHaveExamples(file.path) &&
      !(file.role === 'test' && pieces.some((each) => each.file.path === file.path)) &&
      // A module's examples go with it.
      (file.head || (file.role === 'doc' && !isListed(claim.files, file))),
  );
  if (candidates.length === 0 || !passed.some(({ runsTests }) => runsTests)) return [];
  // As Latin-1, any encoding comes back byte for byte.
  const blobs = await readBlobs(
    checkout.root,
    candidates.flatMap(({ base, head }) => [base?.id ?? '', head?.id ?? '']),
  );
  const edited = candidates.flatMap((file, index) => {
    const [before = '', now = ''] = blobs.slice(2 * index, 2 * index + 2).map((blob) => blob.toString('latin1'));
    const text = withOldExamples(file.path, before, now);
    return text === undefined
      ? []
      : { file, path: file.path, mode: file.base?.mode, text: Buffer.from(text, 'latin1') };
  });
  if (edited.length === 0) return [];
  const overlay = edited.map(({ file, ...rest }) => rest);
  const results = await tryOut({ name: "the base's examples", commit: claim.head, overlay, checks: 'tests' });
  const failures = failuresIn(results).filter((each) => !isNoFailedTest(each));
  const changed = edited.map(({ file }) => file);
  return failures.length > 0 ? [passesOnlyByChanging(changed, failures)] : [];
}
