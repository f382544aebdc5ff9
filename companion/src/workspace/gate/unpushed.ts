// What a push would publish. Every commit counts, and no setting or attribute of the repository can hide a file.
import { readBlobs } from '../../base/git/files.ts';
import { gitLine, gitRecords } from '../../base/git/git.ts';

/** One version of a file, and the commit that brought it. */
export interface FileVersion {
  path: string;
  commit: string;
  blob: string;
  bytes: number;
  isNew: boolean;
}

export interface Unpushed {
  /** The oldest first, in both. */
  messages: { commit: string; text: string }[];
  versions: FileVersion[];
  /** The base, and the commits on origin that the unpushed ones stand on. What these hold is public already. */
  published: string[];
}

const BATCH_BYTES = 32 * 2 ** 20;
const RAW_CHANGE = /^\n?:.* (\d{6}) (?:[0-9a-f]{40,} )+?([0-9a-f]{40,}) ([A-Z]+)$/;

export async function readUnpushed(root: string, commit: string, base: string): Promise<Unpushed> {
  const range = ['--topo-order', '--reverse', commit, '--not', base, '--remotes=origin', '--'];
  const log = (...flags: string[]) => gitRecords(root, ['log', '-z', '--no-show-signature', ...flags, ...range]);
  const [messages, records, commits] = await Promise.all([
    log('--format=%h %B'),
    // With -c, a merge shows the files that differ from all of its parents.
    log('--format=%h', '--raw', '-c', '--root', '--no-abbrev', '--no-renames', '--no-relative'),
    gitLine(root, ['rev-list', '--boundary', ...range]),
  ]);

  const changes: Omit<FileVersion, 'bytes'>[] = [];
  for (let at = 0, from = ''; at < records.length; at++) {
    const [, mode, blob, status = ''] = records[at]?.match(RAW_CHANGE) ?? [];
    if (!blob) from = records[at]?.trim().slice(0, 7) || from;
    else {
      const path = records[++at] ?? '';
      // Neither a deletion nor a submodule has content.
      if (!/^(000|160)/.test(mode ?? '')) changes.push({ path, commit: from, blob, isNew: /^A+$/.test(status) });
    }
  }
  const input = changes.map(({ blob }) => `${blob}\n`).join('');
  const sizes = (await gitLine(root, ['cat-file', '--batch-check=%(objectsize)'], { input })).split('\n');
  return {
    messages: messages.map((each) => ({ commit: each.slice(0, 7), text: each.slice(each.indexOf(' ') + 1) })),
    versions: changes.map((change, at) => ({ ...change, bytes: Number(sizes[at]) })),
    published: [base, ...(commits.match(/(?<=^-)\w+/gm) ?? [])],
  };
}

/** Reads a few files at a time, so that a large push need not fit in memory. */
export async function* withContents<File extends Pick<FileVersion, 'blob' | 'bytes'>>(root: string, files: File[]) {
  for (let next = 0; next < files.length; ) {
    const first = next;
    for (let bytes = 0; next < files.length && bytes < BATCH_BYTES; next++) bytes += files[next]?.bytes ?? 0;
    const batch = files.slice(first, next);
    const blobs = batch.map(({ blob }) => blob);
    yield* (await readBlobs(root, blobs)).map((content, at) => ({ ...(batch[at] as File), content }));
  }
}
