// What a phase's commits change, line by line, and what part each file plays.

import type { Policy } from '../../../action/src/rails/policy.ts';
import { gitBytes, gitRecords } from '../git/direct.ts';
import { areasOf, isDoc } from '../repo/areas.ts';
import { kindOf } from '../repo/context/index/kind.ts';
import { isLockfile } from '../repo/map/manifest-names.ts';

export interface ChangedFile {
  path: string;
  /** Its path on the base, where it was renamed. */
  from?: string;
  deleted: boolean;
  role: 'source' | 'test' | 'doc' | 'lockfile' | 'other';
  added: string[];
  removed: string[];
}

export interface Span {
  mergeBase: string;
  head: string;
}

const DIFF = ['diff', '--find-renames', '--no-ext-diff', '--no-textconv', '--no-color', '--submodule=short'];

export function roleOf(policy: Pick<Policy, 'areas'>): (path: string) => ChangedFile['role'] {
  const areas = areasOf(policy);
  return (path) => {
    if (isDoc(path)) return 'doc';
    if (areas(path).includes('test')) return 'test';
    if (isLockfile(path)) return 'lockfile';
    return kindOf(path) === 'source' ? 'source' : 'other';
  };
}

export async function readChangedFiles(
  root: string,
  { mergeBase, head }: Span,
  policy: Pick<Policy, 'areas'>,
): Promise<ChangedFile[]> {
  const [records, patch] = await Promise.all([
    gitRecords(root, [...DIFF, '--name-status', '-z', mergeBase, head, '--']),
    gitBytes(root, [...DIFF, '--unified=0', mergeBase, head, '--']),
  ]);
  // Both list the files in one order, which spares reading git's quoted paths.
  const patches = `\n${patch}`.split('\ndiff --git ').slice(1);
  const role = roleOf(policy);
  const files: ChangedFile[] = [];
  while (records.length > 0) {
    const status = records.shift() ?? '';
    const from = status.startsWith('R') ? records.shift() : undefined;
    const path = records.shift() ?? '';
    // A file that became a link is shown as a removal and an addition.
    const lines = patches.splice(0, status === 'T' ? 2 : 1).flatMap(hunkLines);
    const marked = (mark: string) => lines.filter((line) => line[0] === mark).map((line) => line.slice(1));
    files.push({ path, from, deleted: status === 'D', role: role(path), added: marked('+'), removed: marked('-') });
  }
  return files;
}

function hunkLines(patch: string): string[] {
  const start = patch.indexOf('\n@@');
  return start < 0 ? [] : patch.slice(start).split('\n');
}
