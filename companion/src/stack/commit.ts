// Committing what a working tree holds, less what must stay out of the repository.
import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { lstatIfPresent } from '../base/files/read.ts';
import { type Checkout, isMerging, repoData } from '../base/git/checkout.ts';
import { type Change, parseNameStatus, readWorkingState } from '../base/git/files.ts';
import { type GitOptions, git, gitLine, gitRecords, objectId, tryGit } from '../base/git/git.ts';
import { isEnvFile, isEnvTemplate } from '../base/secrets/names.ts';

export type Committed = { kind: 'committed' | 'nothing'; leftOut: string[] } | { kind: 'refused'; why: string };

/** Such as `feat(cart): `, `[shop] ` or `SHOP-12 `. */
const SUBJECT_PREFIX = /^((\[[^\]]+\]:?|[^\s:]+:|[A-Z]+-\d+|#\d+) )+/;

/** Commits everything but `.env*` files and `neverCommit`. The repository's own hooks run, and may refuse. */
export async function commitAll(
  checkout: Checkout,
  message: string,
  neverCommit: string[],
  {
    isYahs,
    ...options
  }: GitOptions & { /** The message is yah's own, so it may be reworded to suit a hook. */ isYahs?: boolean } = {},
): Promise<Committed> {
  const why = isMerging(checkout) && (await whyUnsettled(checkout, neverCommit));
  if (why) return { kind: 'refused', why };
  await stageAll(checkout);
  const { leftOut, isEmpty } = await unstageForbidden(checkout, neverCommit);
  if (isEmpty) return { kind: 'nothing', leftOut };
  const failure = await (isYahs ? commitAsYah : commitStaged)(checkout, message, options);
  return failure ? { kind: 'refused', why: failure } : { kind: 'committed', leftOut };
}

/** Answers with why it failed, if it did. */
async function commitStaged({ root }: Checkout, message: string, options?: GitOptions): Promise<string | undefined> {
  const result = await tryGit(root, ['commit', '--cleanup=whitespace', '--file=-'], { ...options, input: message });
  return result.exitCode === 0 ? undefined : `git commit failed:\n${`${result.stdout}\n${result.stderr}`.trim()}`;
}

/** Tries a `chore:` subject first. If a commit-msg hook refuses that, it copies the style of the branch's last commit. */
export async function commitAsYah(
  checkout: Checkout,
  subject: string,
  options?: GitOptions,
): Promise<string | undefined> {
  const { root } = checkout;
  const failure = await commitStaged(checkout, `chore: ${subject}`, options);
  if (!failure || !existsSync(resolve(root, await gitLine(root, ['rev-parse', '--git-path', 'hooks/commit-msg']))))
    return failure;
  const last = await gitLine(root, [
    'log',
    '-1',
    '--no-merges',
    '--first-parent',
    '--no-show-signature',
    '--format=%s%n%(trailers:only)',
  ]);
  const [lastSubject = '', ...trailers] = last.split('\n');
  const prefix = lastSubject.match(SUBJECT_PREFIX)?.[0];
  const ticket = lastSubject.slice(prefix?.length).match(/ \(?(#|[A-Z]+-)\d+\)?$/)?.[0] ?? '';
  const reworded = prefix ? prefix + subject : subject.replace(/^./, (letter) => letter.toUpperCase());
  const kept = trailers.filter((line) => /^(Signed-off-by|Refs?|Ticket|Issue):/i.test(line));
  return commitStaged(checkout, `${reworded}${ticket}\n\n${kept.join('\n')}`, options);
}

/** Restores these files from `commit`. A file that a merge has brought in from `base` is left as it is. */
export async function undoChangesTo({ root }: Checkout, commit: string, paths: string[], base?: string): Promise<void> {
  const changedSince = (other: string, some: string[]) =>
    gitRecords(root, ['--literal-pathspecs', 'diff', '--name-only', '--no-renames', '-z', other, '--', ...some]);
  const since = await changedSince(commit, paths);
  const changed = base && since.length > 0 ? await changedSince(base, since) : since;
  if (changed.length === 0) return;
  const restore = [
    '--literal-pathspecs',
    'restore',
    `--source=${commit}`,
    '--staged',
    '--worktree',
    '--pathspec-from-file=-',
    '--pathspec-file-nul',
  ];
  await git(root, restore, { input: changed.join('\0') });
}

/** Commits these files and leaves all else as it is. No hook runs, since the rest may be half written. */
export async function commitOnly(
  checkout: Checkout,
  paths: string[],
  message: string,
  options?: GitOptions,
): Promise<void> {
  const run = ['--literal-pathspecs', '-c', `core.hooksPath=${repoData(checkout, 'no-hooks')}`];
  const changed = await gitRecords(checkout.root, [
    ...run,
    'diff',
    '--cached',
    '--name-only',
    '--no-renames',
    '-z',
    '--',
    ...paths,
  ]);
  if (changed.length > 0)
    await git(checkout.root, [...run, 'commit', '--quiet', '--message', message, '--', ...changed], options);
}

export function conflictedFiles({ root }: Checkout): Promise<string[]> {
  return gitRecords(root, ['diff', '--name-only', '--diff-filter=U', '-z']);
}

async function whyUnsettled(checkout: Checkout, neverCommit: string[]): Promise<string | undefined> {
  const marked = await withConflictMarkers(checkout);
  if (marked.length > 0) return `Conflict markers remain in ${marked.join(', ')}.`;
  // In a binary file, or one that a side deleted, git marks nothing. Adding it unchecked would drop one side's change.
  const stoppedAt = statSync(join(checkout.gitDir, 'MERGE_HEAD')).ctimeMs;
  const isUntouched = (path: string) => (lstatIfPresent(join(checkout.root, path))?.ctimeMs ?? Infinity) <= stoppedAt;
  const unsettled = (await conflictedFiles(checkout)).filter(
    (path) => !neverCommit.includes(path) && isUntouched(path),
  );
  if (unsettled.length === 0) return undefined;
  return `The conflict in ${unsettled.join(', ')} has no markers, and is not settled. Choose what stays, with \`git add\` or \`git rm\`.`;
}

async function withConflictMarkers({ root }: Checkout): Promise<string[]> {
  const report = await gitLine(root, ['diff', '--check', 'HEAD'], { accept: [2], env: { LC_ALL: 'C' } });
  const marked = [...report.matchAll(/^(.+):\d+: leftover conflict marker$/gm)].map(([, path = '']) => path);
  // A Markdown underline looks like the middle marker, so only a file with the first one counts.
  if (marked.length === 0) return [];
  return gitRecords(root, ['grep', '-lzE', '--no-color', '^<{7,} ', '--', ...new Set(marked)], { accept: [1] });
}

/** For unfinished work, which would pass no hook and may hold conflict markers: commits the index as it is. */
export async function keepStaged(checkout: Checkout, message: string, neverCommit: string[]): Promise<void> {
  if ((await unstageForbidden(checkout, neverCommit)).isEmpty) return;
  const inert = ['-c', `core.hooksPath=${repoData(checkout, 'no-hooks')}`];
  await git(checkout.root, [...inert, 'commit', '--quiet', '--no-gpg-sign', '--message', message]);
}

export async function stageAll({ root }: Checkout): Promise<void> {
  const untracked = await gitRecords(root, ['ls-files', '-z', '--others', '--exclude-standard']);
  const skipped = untracked
    .filter((path) => !isAddable(root, path))
    .map((path) => `:(exclude,literal)${path.replace(/\/$/, '')}`);
  await git(root, ['add', '--all', '--', '.', ...skipped]);
}

/** Git would take a repository inside this one for a submodule, and fails on the devices that a sandbox puts in the tree. */
function isAddable(root: string, path: string): boolean {
  const stats = lstatIfPresent(join(root, path));
  return !stats || stats.isFile() || stats.isSymbolicLink();
}

/** The uncommitted files that a commit would take. */
export async function committableFiles(checkout: Checkout, neverCommit: string[]): Promise<string[]> {
  const { changes } = await readWorkingState(checkout);
  const isTaken = (change: Change) =>
    !staysUncommitted(change, neverCommit) && (change.status !== 'added' || isAddable(checkout.root, change.path));
  return changes.filter(isTaken).map(({ path }) => path);
}

/** `neverCommit` has paths, and folders that end in a slash. Taking an `.env` out of the repository leaks nothing. */
function staysUncommitted({ path, status }: Change, neverCommit: string[]): boolean {
  if (neverCommit.some((each) => (each.endsWith('/') ? path.startsWith(each) : path === each))) return true;
  return isEnvFile(path) && !isEnvTemplate(path) && status !== 'deleted';
}

/** What a merge, pick or revert under way brings in is committed already, and leaving it out would undo it. */
const BROUGHT_IN = {
  MERGE_HEAD: 'HEAD...MERGE_HEAD',
  CHERRY_PICK_HEAD: 'CHERRY_PICK_HEAD^!',
  REVERT_HEAD: 'REVERT_HEAD^!',
  REBASE_HEAD: 'REBASE_HEAD^!',
};

/** Takes what must stay uncommitted out of the index, and says whether that leaves nothing to commit. No file is touched. */
async function unstageForbidden(checkout: Checkout, neverCommit: string[]) {
  const { root } = checkout;
  const changesIn = async (range: string) =>
    parseNameStatus(
      await gitRecords(root, ['diff', '--name-status', '--no-renames', '--no-relative', '-z', range, '--']),
    );
  const forbiddenOf = (changes: Change[]) =>
    changes.filter((change) => staysUncommitted(change, neverCommit)).map(({ path }) => path);
  const staged = await changesIn('--cached');
  let leftOut = forbiddenOf(staged);
  for (const [head, range] of Object.entries(BROUGHT_IN)) {
    const broughtIn = leftOut.length > 0 && (await objectId(root, head)) ? forbiddenOf(await changesIn(range)) : [];
    leftOut = leftOut.filter((path) => !broughtIn.includes(path));
  }
  const input = leftOut.map((path) => `:(top,literal)${path}\0`).join('');
  if (input) await git(root, ['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
  return { leftOut, isEmpty: leftOut.length === staged.length && !isMerging(checkout) };
}
