// What git knows that recall needs. Recall only informs, so a git that fails or is slow counts as knowing nothing.

import { join } from 'node:path';
import { quietly } from '../base/errors.ts';
import { statIfPresent } from '../base/files/read.ts';
import { USUAL_TRUNKS } from '../base/git/checkout.ts';
import { parseStatus, STATUS_ARGUMENTS } from '../base/git/files.ts';
import { askGit, recordsIn } from '../base/git/git.ts';
import { readRepoCache, writeRepoCache } from '../repo/cache.ts';
import type { Brain } from './folder.ts';
import { coverageOf } from './globs.ts';
import type { Note } from './note.ts';

export interface BranchChanges {
  /** Undefined before the first commit, and when git did not answer. */
  head?: string;
  uncommitted: string[];
  /** In this branch's own commits. */
  committed: string[];
}

type Watching = Pick<Note, 'slug' | 'paths'>;

interface LoggedCommit {
  header: string;
  files: string[];
}

const GIT_TIMEOUT_MS = 2_000;
const BRANCH_COMMITS = 300;
// A record that starts with a slash cannot be a file. The flags override what a user's git config could change.
const LOG = ['log', '-z', '--name-only', '--no-renames', '--no-show-signature', '--no-follow', '--root'];
const DIFF_PAIRS = ['diff-tree', '--stdin', '-r', '-z', '--name-only', '--format=/%H'];
const BRANCH_CACHE = 'brain-branch.json';
/** A file for each note, so that a recall reads only its own few. */
const noteCache = ({ slug }: Watching) => `brain-changes/${slug}.json`;

export function readChanges({ checkout }: Brain, base = ''): BranchChanges {
  const status = ask(checkout.root, [...STATUS_ARGUMENTS, '--ignore-submodules']);
  const { head, changes } = parseStatus(status ?? []);
  const uncommitted = changes.map(({ path }) => path);
  if (!head) return { uncommitted, committed: [] };
  const key = `${head} ${base}`;
  const kept = readRepoCache<string[]>(checkout, BRANCH_CACHE, key);
  const committed = kept ?? filesOfBranch(checkout.root, base);
  if (committed && !kept) writeRepoCache(checkout, BRANCH_CACHE, committed, key);
  return { head, uncommitted, committed: committed ?? [] };
}

/** By slug, the files under each note's `paths` that changed after it was written. */
export function changedSinceWritten(brain: Brain, notes: Watching[], changes: BranchChanges) {
  const { head, uncommitted } = changes;
  const watching = head ? notes.filter(({ paths }) => paths.length > 0) : [];
  const inHistory = committedSince(brain, watching, changes);
  const changed = watching.map((note) => {
    const file = fileOf(brain, note);
    const committed = inHistory.get(note);
    const files = committed ? [...committed, ...uncommitted] : filesSavedAfter(brain.checkout.root, file, uncommitted);
    const covered = coverageOf([...new Set(files)])(note.paths);
    return [note.slug, covered.filter((each) => !each.startsWith(`${brain.dir}/`))] as const;
  });
  return new Map(changed);
}

function filesOfBranch(root: string, base: string): string[] | undefined {
  const bases = [base, 'origin/HEAD', ...USUAL_TRUNKS]
    .filter(Boolean)
    .flatMap((name) => [`^${name}`, `^origin/${name}`]);
  const range = ['--ignore-missing', '--boundary', `--max-count=${BRANCH_COMMITS}`, 'HEAD', ...bases, '--'];
  const log = ask(root, [...LOG, '--format=/%m', ...range]);
  if (!log) return undefined;
  const commits = commitsIn(log);
  const own = commits.filter(({ header }) => header !== '-');
  // Without a boundary, or with too long a way to one, the branch has no base and these are all of its history.
  const hasBase = own.length < commits.length && own.length < BRANCH_COMMITS;
  return hasBase ? [...new Set(own.flatMap(({ files }) => files))] : [];
}

/** For each note that is committed as it stands, what of its `paths` differs between its last commit and `head`. */
export function committedSince(brain: Brain, notes: Watching[], { head, uncommitted }: BranchChanges) {
  const { checkout } = brain;
  const settled = head ? notes.filter((note) => !uncommitted.includes(fileOf(brain, note))) : [];
  // False for a note that git ignores.
  const known = new Map(
    settled.map((note) => [note, readRepoCache<string[] | false>(checkout, noteCache(note), head)]),
  );
  const unknown = settled.filter((note) => known.get(note) === undefined);
  const files = unknown.map((note) => fileOf(brain, note));
  if (files.length === 0) return known;
  // --remove-empty ends the walk where the oldest of the files began, however long the history is.
  const log = ask(checkout.root, ['--literal-pathspecs', ...LOG, '--format=/%H', '--remove-empty', '--', ...files]);
  const history = commitsIn(log ?? []);
  const written = files.map((file) => history.find((commit) => commit.files.includes(file))?.header);
  // Each line compares a commit with the one after it, as if that were its parent.
  const pairs = [...new Set(written)].flatMap((commit) => (commit && commit !== head ? `${commit} ${head}\n` : []));
  const diffs = pairs.length === 0 ? [] : ask(checkout.root, DIFF_PAIRS, pairs.join(''));
  const changedAfter = new Map(commitsIn(diffs ?? []).map(({ header, files }) => [header, coverageOf(files)]));
  unknown.forEach((note, at) => {
    const commit = written[at];
    known.set(note, commit ? (changedAfter.get(commit)?.(note.paths) ?? []) : false);
    if (log && diffs) writeRepoCache(checkout, noteCache(note), known.get(note), head);
  });
  return known;
}

/** A note that is in no commit yet has only the time it was saved. */
function filesSavedAfter(root: string, note: string, uncommitted: string[]): string[] {
  const savedAt = (file: string) => statIfPresent(join(root, file))?.mtimeMs;
  const written = savedAt(note) ?? Date.now();
  const since = commitsIn(ask(root, [...LOG, '--format=/%H', `--max-age=${Math.floor(written / 1000)}`]) ?? []);
  const files = [...uncommitted, ...since.flatMap((commit) => commit.files)];
  return files.filter((file) => (savedAt(file) ?? 0) > written);
}

function commitsIn(records: string[]): LoggedCommit[] {
  const commits: LoggedCommit[] = [];
  for (const record of records) {
    if (record[0] === '/') commits.push({ header: record.slice(1), files: [] });
    else commits.at(-1)?.files.push(record.replace(/^\n/, ''));
  }
  return commits;
}

function fileOf({ dir }: Brain, { slug }: Watching): string {
  return `${dir}/${slug}.md`;
}

function ask(root: string, args: string[], input?: string): string[] | undefined {
  return quietly(() => recordsIn(askGit(root, args, { input, timeout: GIT_TIMEOUT_MS })));
}
