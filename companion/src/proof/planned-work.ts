// Is the planned work there, and how much else is? Pure.
import { coveredBy } from '../../../action/src/map/file-tree.ts';
import { firstOf, type ProofFacts } from '../../../action/src/map/proof.ts';
import { isTestCase } from '../repo/areas.ts';
import { isInside, nameOf } from '../repo/paths.ts';
import type { FileEdit } from './changes.ts';
import { type Claim, isListed, type ProofObjection } from './claim.ts';

export interface Delivery {
  files: FileEdit[];
  /** Every path of the commit. */
  paths: string[];
  /** The `Decided:` lines of the phase's commits. */
  decided: string[];
  brainDir: string;
}

interface Gap {
  /** The file or sub-task. A `Decided:` line that has this in it speaks of the gap. */
  name?: string;
  reason: string;
}

/** Files in which a session only writes about its work. Changing these alone does not finish a phase. */
const NOTE =
  /(^|\/|[-_.])(notes?|todos?|plan|progress|summary|status|state|now|scratch\w*|implementation|handoff|findings|analysis|report|log)([-_][^/]*)?\.(md|txt)$/i;
/** Python marks a package with an empty file. */
const MAY_BE_EMPTY = /(^|\/)__init__\.pyi?$/;
const KINDS_OF_CODE = ['feature', 'fix', 'hotfix'];

export function missingWork(claim: Claim, delivery: Delivery): ProofObjection[] {
  const gaps = [
    ...claim.openTasks.map((task) => ({ name: task, reason: `The sub-task "${task}" is not ticked.` })),
    ...plannedFileGaps(claim, delivery),
  ];
  return (gaps.length > 0 ? gaps : lackOfWork(claim, delivery)).map((gap) => objectionTo(gap, delivery.decided));
}

function plannedFileGaps({ files: planned }: Claim, { files, paths }: Delivery): Gap[] {
  const isThere = (name: string) => paths.some(coveredBy(name));
  const isEmpty = (name: string) => files.some((file) => file.path === name && isPlaceholder(file));
  const gap = (path: string, fault: string) => ({ name: nameOf(path) || path, reason: `The plan ${fault}.` });
  return planned.flatMap(({ change, path, from }): Gap[] => {
    if (change === '~') return [];
    if (change === '-') return isThere(path) ? [gap(path, `removes \`${path}\`, and it is still there`)] : [];
    if (isThere(path)) return isEmpty(path) ? [gap(path, `adds \`${path}\`, and it has no code`)] : [];
    return [gap(path, `${from ? `renames \`${from}\` to` : 'adds'} \`${path}\`, and the commit does not have it`)];
  });
}

/** A new file with no code in it. */
function isPlaceholder({ path, role, base, code, added }: FileEdit): boolean {
  if (base || code.after.length > 0 || MAY_BE_EMPTY.test(path)) return false;
  return isTestCase(path) || (role === 'source' && /^\s*$|todo|placeholder|stub/i.test(added.join('\n')));
}

function lackOfWork({ label, kind, files: planned }: Claim, { files, brainDir }: Delivery): Gap[] {
  if (!label) return [];
  if (planned.length > 0) {
    const work = files.filter((file) => isListed(planned, file));
    // A changelog line does not stand for the code that the plan lists beside it.
    const plansCode = planned.some(
      ({ path }) => /\.(?!mdx?$|rst$|txt$|adoc$)\w+$/.test(path) && !/^docs?\//.test(path),
    );
    if (work.length === 0) return [{ reason: 'It changes none of the files that the plan lists.' }];
    if (!plansCode || files.some((file) => file.role !== 'doc' && (work.includes(file) || !NOTE.test(file.path))))
      return [];
    return [{ reason: 'It changes only documents, and the plan lists code.' }];
  }
  const isNote = ({ path, role }: FileEdit) =>
    isInside(path, brainDir) ||
    (kind !== 'docs' && kind !== 'research' && (role === 'doc' || !path.includes('/')) && NOTE.test(path)) ||
    (role === 'doc' && KINDS_OF_CODE.includes(kind ?? ''));
  if (!files.every(isNote)) return [];
  return [{ reason: files.length > 0 ? 'It changes only notes.' : 'It changes nothing.' }];
}

/** Most `Decided:` lines are about something else, so one that does not name the gap excuses it only after the builder has been told. */
function objectionTo({ name, reason }: Gap, decided: string[]): ProofObjection {
  const given = name && decided.findLast((line) => line.toLowerCase().includes(name.toLowerCase()));
  if (given) return { outcome: 'needs-look', reason: `${reason} The builder decided: ${given}` };
  const advice = 'Do that work. If the plan is wrong there, commit a `Decided:` line that names it and says why.';
  return { outcome: decided.length > 0 ? 'once' : 'failed', reason, advice, about: [reason] };
}

export function scopeOf(
  { files: planned }: Claim,
  { files, brainDir }: Delivery,
): Pick<ProofFacts, 'size' | 'unplanned'> {
  const toRead = files.filter(({ role }) => role !== 'lockfile');
  const total = (side: 'added' | 'removed') => toRead.reduce((sum, file) => sum + file[side].length, 0);
  const unplanned = toRead.filter((file) => !isListed(planned, file) && !isInside(file.path, brainDir));
  return {
    size: { files: toRead.length, added: total('added'), removed: total('removed') },
    unplanned: planned.length > 0 ? firstOf(unplanned.map(({ path }) => path)) : undefined,
  };
}
