// What each kind of work demands of a diff. A rule answers with how it is broken, or with nothing. Pure.

import { counted } from '../../base/text/wording.ts';
import type { Kind } from '../../plan/state.ts';
import { nameOf, subjectOf } from '../../repo/context/index/kind.ts';
import { changesCode, type FileEdit, named } from '../changes.ts';

export interface PhaseDiff {
  files: FileEdit[];
  /** Each of its commits undoes another, and does no more. */
  isRevert: boolean;
  brainDir: string;
}

const SIZE_LIMITS = { quick: { files: 3, lines: 60 }, hotfix: { files: 5, lines: 150 } };

const INLINE_TEST = /^\s*#\[(\w+::)*(test|rstest)\b/;
const STYLESHEET = /\.(s?css|less)$/;
const ASSERTION = /\b(assert|expect|should|require\.|refute|t\.(Error|Fatal))/i;

/** A fix and a spike are not here, since a diff cannot show either. */
export const DIFF_RULES: Record<Exclude<Kind, 'fix' | 'spike'>, (work: PhaseDiff) => string | undefined> = {
  feature: testsComeWithBehaviour,
  quick: (work) => staysSmall(work, SIZE_LIMITS.quick),
  hotfix: (work) =>
    work.isRevert ? undefined : (staysSmall(work, SIZE_LIMITS.hotfix) ?? testsComeWithBehaviour(work)),
  docs: changesNoCode,
  research: (work) => changesNoCode(work) ?? leavesFindings(work),
  chore: losesNoAssertion,
};

/** Rust keeps unit tests in the file that they test. */
const addsInlineTest = ({ path, added }: FileEdit) =>
  path.endsWith('.rs') && added.some((line) => INLINE_TEST.test(line));

function testsComeWithBehaviour({ files }: PhaseDiff): string | undefined {
  const behaviour = files.filter(
    (file) => file.role === 'source' && !file.deleted && !STYLESHEET.test(file.path) && changesCode(file),
  );
  const isTested = files.some((file) => addsInlineTest(file) || (file.role === 'test' && gainsCode(file)));
  if (behaviour.length === 0 || isTested) return undefined;
  return `${named(behaviour)} changed, and no test did. Add a test of the new behaviour.`;
}

function staysSmall({ files }: PhaseDiff, most: { files: number; lines: number }): string | undefined {
  const counting = files.filter(({ role }) => role === 'source' || role === 'other');
  const lines = counting.reduce((sum, { added, removed }) => sum + Math.max(added.length, removed.length), 0);
  const size = `${counted(lines, 'line')} in ${counted(counting.length, 'file')}`;
  if (counting.length <= most.files && lines <= most.lines) return undefined;
  return `It changes ${size}, and the limit is ${most.lines} lines in ${most.files} files, tests and documents aside. Make it smaller, or ask for the phase to become a feature or a fix.`;
}

function changesNoCode({ files }: PhaseDiff): string | undefined {
  const isProse = (file: FileEdit) =>
    file.role === 'doc' ||
    /^(docs?|documentation)\//.test(file.path) ||
    (file.added.length + file.removed.length > 0 && !file.from && !changesCode(file));
  const code = files.filter((file) => !isProse(file));
  if (code.length === 0) return undefined;
  return `It may change only documents and comments, and it changes ${named(code)}. Undo that part.`;
}

function leavesFindings({ files, brainDir }: PhaseDiff): string | undefined {
  const isFinding = ({ role, path, added }: FileEdit) =>
    role === 'doc' && added.length > 0 && !path.startsWith(`${brainDir}/`);
  if (files.some(isFinding)) return undefined;
  return 'It leaves no findings. Write them in a page of the documentation, with their sources.';
}

function losesNoAssertion({ files }: PhaseDiff): string | undefined {
  const gone = files.filter(({ role, deleted }) => role === 'source' && deleted).map(({ path }) => nameOf(path));
  const goesWithItsCode = ({ deleted, path }: FileEdit) => deleted && gone.includes(subjectOf(nameOf(path)));
  const tests = files.filter((file) => (file.role === 'test' || file.path.endsWith('.rs')) && !goesWithItsCode(file));
  const assertionsIn = (lines: string[]) => lines.filter((line) => ASSERTION.test(line)).length;
  const lostIn = ({ code }: FileEdit) => assertionsIn(code.before) - assertionsIn(code.after);
  const lost = tests.reduce((sum, file) => sum + lostIn(file), 0);
  if (lost <= 0) return undefined;
  const where = named(tests.filter((file) => lostIn(file) > 0));
  return `It takes ${counted(lost, 'assertion')} out of ${where}, and a chore changes no behaviour. Restore them.`;
}

function gainsCode({ code: { before, after } }: FileEdit): boolean {
  const known = new Set(before);
  return after.length > before.length || after.some((line) => !known.has(line));
}
