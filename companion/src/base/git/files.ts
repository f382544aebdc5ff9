import type { Checkout } from './checkout.ts';
import { askGit, gitBytes, gitRecords, recordsIn } from './git.ts';

export interface RepoFile {
  /** From the top of the checkout, with forward slashes. */
  path: string;
  /** Absent when the file is edited or untracked, so that only the disk has its content. */
  blob?: string;
}

export interface Change {
  path: string;
  status: 'added' | 'modified' | 'deleted';
}

export interface WorkingState {
  /** Absent before the first commit. */
  head?: string;
  /** What differs from HEAD, staged or not, untracked files included. A rename is a deletion and an addition. */
  changes: Change[];
}

const REGULAR_FILE = '100';

/** The regular files of the working tree that git does not ignore. `blocking` saves the cost of streams. */
export async function listFiles({ root }: Checkout, { blocking = false } = {}): Promise<RepoFile[]> {
  const listing = ['ls-files', '-z', '-t', '--stage', '--modified', '--deleted', '--others', '--exclude-standard'];
  const files: RepoFile[] = [];
  let deleted: string | undefined;
  for (const record of blocking ? recordsIn(askGit(root, listing)) : await gitRecords(root, listing)) {
    const tag = record[0];
    if (tag === '?') {
      // A nested repository is listed as a folder.
      if (!record.endsWith('/')) files.push({ path: record.slice(2) });
    } else if (record.startsWith(REGULAR_FILE, 2)) {
      // One path's records are adjacent: its index entry, then R if it is deleted, then C if it differs.
      const tab = record.indexOf('\t');
      const path = record.slice(tab + 1);
      if (files.at(-1)?.path === path) files.pop();
      if (tag === 'R') deleted = path;
      if (path !== deleted)
        files.push(tag === 'H' || tag === 'S' ? { path, blob: record.slice(9, tab - 2) } : { path });
    }
  }
  return files;
}

/** The regular files of a commit. */
export async function listFilesAt({ root }: Checkout, commit: string): Promise<Required<RepoFile>[]> {
  return (await gitRecords(root, ['ls-tree', '-r', '-z', commit]))
    .filter((record) => record.startsWith(REGULAR_FILE))
    .map((record) => {
      const tab = record.indexOf('\t');
      return { path: record.slice(tab + 1), blob: record.slice('100644 blob '.length, tab) };
    });
}

export const STATUS_ARGUMENTS = ['status', '--porcelain=v2', '-zb', '--no-ahead-behind', '--no-renames', '-uall'];

export async function readWorkingState(checkout: Checkout): Promise<WorkingState> {
  return parseStatus(await gitRecords(checkout.root, STATUS_ARGUMENTS));
}

/** What git does not track, ignored or not. A folder with nothing tracked in it is one entry, which ends in a slash. */
export const listUntracked = ({ root }: Pick<Checkout, 'root'>, ...flags: string[]) =>
  gitRecords(root, ['ls-files', '-z', '--others', '--directory', '--no-empty-directory', ...flags]);

/** The ignore rule that decides each path, whether it exists or not. A path that no rule matches is left out. */
export async function matchIgnoreRules(root: string, paths: string[], gitOptions: string[] = []) {
  const input = paths.map((path) => `./${path}\0`).join('');
  const check = ['check-ignore', '--no-index', '--verbose', '-z', '--stdin'];
  const fields = await gitRecords(root, [...gitOptions, ...check], { input, accept: [1] });
  return Array.from({ length: fields.length / 4 }, (_, at) => {
    const [source = '', , pattern = '', path = ''] = fields.slice(4 * at, 4 * at + 4);
    return { source, pattern, path: path.slice('./'.length) };
  });
}

export function parseStatus(records: string[]): WorkingState {
  const changes = new Map<string, Change>();
  let head: string | undefined;
  for (const record of records) {
    const [kind, code = '', ...fields] = record.split(' ');
    if (kind === '#') {
      if (code === 'branch.oid' && fields[0] !== '(initial)') head = fields[0];
    } else if (kind === '?') {
      // A file that was dropped from the index but kept on disk is listed twice.
      const path = record.slice(2);
      if (!path.endsWith('/')) changes.set(path, { path, status: changes.has(path) ? 'modified' : 'added' });
    } else {
      const path = fields.slice(kind === 'u' ? 8 : 6).join(' ');
      changes.set(path, { path, status: kind === 'u' ? 'modified' : statusOf(code) });
    }
  }
  return { head, changes: [...changes.values()] };
}

/** Reads the records of `git diff --name-status --no-renames -z`: a status, then its path. */
export function parseNameStatus(records: string[]): Change[] {
  return records.flatMap((path, index) => (index % 2 ? [{ path, status: statusOf(records[index - 1] ?? '') }] : []));
}

function statusOf(letters: string): Change['status'] {
  if (letters.includes('D')) return 'deleted';
  return letters.includes('A') ? 'added' : 'modified';
}

/** The contents of blobs, in the order asked. One that git does not have is empty. */
export async function readBlobs(root: string, ids: string[]): Promise<Buffer[]> {
  if (ids.length === 0) return [];
  const reply = await gitBytes(root, ['cat-file', '--batch', '--buffer'], { input: `${ids.join('\n')}\n` });
  let offset = 0;
  return ids.map(() => {
    const start = reply.indexOf('\n', offset) + 1;
    const size = reply.toString('latin1', offset, start).match(/ (\d+)\n$/)?.[1];
    offset = size === undefined ? start : start + Number(size) + 1;
    return reply.subarray(start, start + Number(size ?? 0));
  });
}
