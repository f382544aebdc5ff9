// What a phase's commits change, line by line, and what part each file plays.

import type { Policy } from '../../../action/src/rails/policy.ts';
import { readBlobs } from '../base/git/files.ts';
import { gitBytes, gitLine, gitRecords } from '../base/git/git.ts';
import { someOf } from '../base/text/wording.ts';
import { areasOf, isDoc } from '../repo/areas.ts';
import { kindOf } from '../repo/context/index/kind.ts';
import { isLockfile } from '../repo/map/manifest-names.ts';
import { codeLines } from './code-lines.ts';

/** A file as a tree holds it. */
interface TreeEntry {
  mode: string;
  id: string;
}

/** Where a hunk is on one side: how many lines come before it, and how many it has. */
interface Lines {
  after: number;
  count: number;
}

export interface FileEdit {
  path: string;
  /** Its path on the base, where it was renamed. */
  from?: string;
  deleted: boolean;
  role: 'source' | 'test' | 'doc' | 'lockfile' | 'other';
  added: string[];
  removed: string[];
  /** Its lines less comments, on the base and on the head. */
  code: { before: string[]; after: string[] };
  /** Absent on the side that lacks the file. */
  base?: TreeEntry;
  head?: TreeEntry;
  hunks: { base: Lines; head: Lines }[];
}

export interface CommitRange {
  mergeBase: string;
  head: string;
}

const DIFF = [
  'diff',
  '--find-renames',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--submodule=short',
  '--ignore-submodules=none',
];
const REVERT = /^(\w+) [\s\S]*?This reverts commit ([0-9a-f]+)(?:, reversing\s+changes made to ([0-9a-f]+))?/;
/** What a command runs, such as the `check.sh` of `sh ./check.sh`. */
const SCRIPT = /(?:^|[;&|])\s*(?:(?:(?:ba|z)?sh|node|tsx|python3?|ruby|perl|php)\s+)?(?:\.\/)?([^\s;&|]+)/g;
const PROGRAM = /(^|\/)s?bin\/[^./]+$/;

type Roles = Pick<Policy, 'areas' | 'commands'>;

export function roleOf(policy: Roles): (path: string) => FileEdit['role'] {
  const areas = areasOf(policy);
  const runAsTest = [...(policy.commands.test ?? '').matchAll(SCRIPT)].map(([, path]) => path);
  return (path) => {
    if (isDoc(path)) return 'doc';
    if (areas(path).includes('test')) return 'test';
    if (isLockfile(path)) return 'lockfile';
    const kind = kindOf(path);
    if (runAsTest.includes(path) || (kind === 'test' && !policy.areas.test)) return 'test';
    return kind === 'source' || PROGRAM.test(path) ? 'source' : 'other';
  };
}

export async function readChangedFiles(
  root: string,
  { mergeBase, head }: CommitRange,
  policy: Roles,
  { renames = true } = {},
): Promise<FileEdit[]> {
  const diff = renames ? DIFF : [...DIFF, '--no-renames'];
  const [records, patch] = await Promise.all([
    gitRecords(root, [...diff, '--raw', '--no-abbrev', '-z', mergeBase, head, '--']),
    gitBytes(root, [...diff, '--unified=0', '--inter-hunk-context=2', mergeBase, head, '--']),
  ]);
  // Both list the files in one order, which spares reading git's quoted paths.
  const patches = `\n${patch}`.split('\ndiff --git ').slice(1);
  const role = roleOf(policy);
  const files: Omit<FileEdit, 'code'>[] = [];
  while (records.length > 0) {
    const [baseMode, headMode, baseId, headId, status = ''] = (records.shift() ?? '').slice(1).split(' ');
    const from = status.startsWith('R') ? records.shift() : undefined;
    const path = records.shift() ?? '';
    // A file that became a link is shown as a removal and an addition.
    const lines = patches.splice(0, status === 'T' ? 2 : 1).flatMap(hunkLines);
    const marked = (mark: string) => lines.filter((line) => line[0] === mark).map((line) => line.slice(1));
    files.push({
      path,
      from,
      deleted: status === 'D',
      role: role(path),
      added: marked('+'),
      removed: marked('-'),
      base: entryOf(baseMode, baseId),
      head: entryOf(headMode, headId),
      hunks: lines.flatMap(hunkAt),
    });
  }
  const blobs = await readBlobs(
    root,
    files.flatMap((file) => [file.base?.id ?? '', file.head?.id ?? '']),
  );
  return files.map((file, index) => {
    const codeOf = (side: number) => codeLines(file.path, `${blobs[2 * index + side] ?? ''}`);
    return { ...file, code: { before: codeOf(0), after: codeOf(1) } };
  });
}

export const changesCode = ({ code }: FileEdit) => code.before.join('\n') !== code.after.join('\n');

export const named = (files: FileEdit[]) => someOf(files.map(({ path }) => path));

/** Its path, and its old one where it was renamed. */
export const pathsOf = ({ path, from }: FileEdit) => (from ? [from, path] : [path]);

const entryOf = (mode = '', id = '') => (Number(mode) === 0 ? undefined : { mode, id });

function hunkAt(line: string): FileEdit['hunks'] {
  const [, baseStart, baseCount, headStart, headCount] =
    line.match(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/) ?? [];
  // git numbers an empty side by the line before it.
  const side = (start = '', count = '1') => ({ after: Number(start) - (count === '0' ? 0 : 1), count: Number(count) });
  return baseStart ? [{ base: side(baseStart, baseCount), head: side(headStart, headCount) }] : [];
}

/** Whether the commits only revert others. It reads their changes, because an amended revert keeps its message. */
export async function onlyReverts(root: string, { mergeBase, head }: CommitRange): Promise<boolean> {
  const log = ['log', '-z', '--no-merges', '--no-show-signature', '--format=%H %b', `${mergeBase}..${head}`];
  const commits = await gitRecords(root, log);
  const change = async (from: string, to: string) => {
    const patch = await gitLine(root, [...DIFF, '--unified=0', from, to, '--'], { accept: [128] });
    return patch.replace(/^(@@|index) .*/gm, '');
  };
  for (const commit of commits) {
    const [, own, undone, parent] = commit.match(REVERT) ?? [];
    if (!own || !undone) return false;
    if ((await change(`${own}^`, own)) !== (await change(undone, parent ?? `${undone}^`))) return false;
  }
  return commits.length > 0;
}

function hunkLines(patch: string): string[] {
  const start = patch.indexOf('\n@@');
  return start < 0 ? [] : patch.slice(start).split('\n');
}
