// What git knows that recall needs. Recall only informs, so a git that fails or is slow counts as knowing nothing.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { gitRecordsWithin } from '../git/direct.ts';
import type { Brain } from './folder.ts';
import { coverageOf } from './globs.ts';
import type { Note } from './note.ts';

export interface Changes {
  uncommitted: string[];
  /** In this branch's own commits. */
  committed: string[];
}

interface Commit {
  header: string;
  files: string[];
}

const GIT_TIMEOUT_MS = 2_000;
const BRANCH_COMMITS = 300;
const TRUNKS = ['origin/HEAD', 'main', 'master', 'develop', 'dev'];
// A record that starts with a slash cannot be a file. The flags override what a user's git config could change.
const LOG = ['log', '-z', '--name-only', '--no-renames', '--no-show-signature', '--no-follow', '--root'];

export function readChanges({ checkout: { root } }: Brain, base?: string): Changes {
  const status = ask(root, ['status', '--porcelain', '-z', '--no-renames', '-uall', '--ignore-submodules']);
  const bases = [...(base ? [base] : []), ...TRUNKS].flatMap((name) => [`^${name}`, `^origin/${name}`]);
  const range = ['--ignore-missing', '--boundary', `--max-count=${BRANCH_COMMITS}`, 'HEAD', ...bases, '--'];
  const commits = commitsIn(ask(root, [...LOG, '--format=/%m', ...range]));
  const own = commits.filter(({ header }) => header !== '-');
  // Without a boundary, or with too long a way to one, the branch has no base and these are all of its history.
  const hasBase = own.length < commits.length && own.length < BRANCH_COMMITS;
  return {
    uncommitted: status.map((record) => record.slice(3)),
    committed: hasBase ? [...new Set(own.flatMap(({ files }) => files))] : [],
  };
}

/** For each note, the files under its `paths` that changed after it was written. */
export function changedSinceWritten(brain: Brain, notes: Note[], { uncommitted }: Changes): Map<Note, string[]> {
  const { root } = brain.checkout;
  const fileOf = (note: Note) => `${brain.dir}/${note.slug}.md`;
  const watching = notes.filter(({ paths }) => paths.length > 0);
  const settled = watching.map(fileOf).filter((file) => !uncommitted.includes(file));
  const commitOf = lastCommits(root, settled);
  const changedAfter = filesChangedAfter(root, [...new Set(commitOf.values())]);
  return new Map(
    watching.map((note) => {
      const commit = commitOf.get(fileOf(note));
      const files = commit
        ? [...(changedAfter.get(commit) ?? []), ...uncommitted]
        : filesSavedAfter(root, fileOf(note), uncommitted);
      return [note, coverageOf(files)(note.paths).filter((file) => !file.startsWith(`${brain.dir}/`))];
    }),
  );
}

function lastCommits(root: string, files: string[]): Map<string, string> {
  if (files.length === 0) return new Map();
  // --remove-empty ends the walk where the oldest of the files began, however long the history is.
  const log = ['--literal-pathspecs', ...LOG, '--format=/%H', '--remove-empty', '--', ...files];
  const oldestFirst = commitsIn(ask(root, log)).reverse();
  return new Map(oldestFirst.flatMap(({ header, files }) => files.map((file) => [file, header])));
}

function filesChangedAfter(root: string, commits: string[]): Map<string, string[]> {
  const [head] = commits.length > 0 ? ask(root, ['log', '-z', '-1', '--no-show-signature', '--format=%H']) : [];
  if (!head) return new Map();
  // Each line compares a commit with the one after it, as if that were its parent.
  const input = commits.map((commit) => `${commit} ${head}\n`).join('');
  const diffs = commitsIn(ask(root, ['diff-tree', '--stdin', '-r', '-z', '--name-only', '--format=/%H'], input));
  return new Map(diffs.map(({ header, files }) => [header, files]));
}

/** A note that is in no commit yet has only the time it was saved. */
function filesSavedAfter(root: string, note: string, uncommitted: string[]): string[] {
  const savedAt = (file: string) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs;
  const written = savedAt(note) ?? Date.now();
  const since = commitsIn(ask(root, [...LOG, '--format=/', `--max-age=${Math.floor(written / 1000)}`]));
  const files = [...uncommitted, ...since.flatMap((commit) => commit.files)];
  return files.filter((file) => (savedAt(file) ?? 0) > written);
}

function commitsIn(records: string[]): Commit[] {
  const commits: Commit[] = [];
  for (const record of records) {
    if (record[0] === '/') commits.push({ header: record.slice(1), files: [] });
    else commits.at(-1)?.files.push(record.replace(/^\n/, ''));
  }
  return commits;
}

function ask(root: string, args: string[], input?: string): string[] {
  return gitRecordsWithin(GIT_TIMEOUT_MS, root, args, input) ?? [];
}
