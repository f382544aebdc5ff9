// Lists a repository's clones, and removes those in which no work would be lost.

import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { listUntracked, readWorkingState } from '../base/git/files.ts';
import { gitLine } from '../base/git/git.ts';
import { dependencyFolderOf, isEnvFile } from '../base/secrets/names.ts';
import { counted, someOf } from '../base/text/wording.ts';
import { hashOf } from './copied-files.ts';
import { borrowedRefs, deleteRefs } from './git-folder.ts';
import { findOwnCommits } from './kept-commits.ts';
import {
  type CloneRecord,
  cloneAt,
  forgetRecord,
  hasLostGitFolder,
  isInUse,
  isWhole,
  readRecords,
  usualFolder,
} from './records.ts';
import { hasEdits, hasOwnCommits, listSubmodules } from './submodules.ts';

export interface ListedClone {
  path: string;
  kind: CloneRecord['kind'];
  branch?: string;
  /** Why it is not removed. Absent when it can go. */
  kept?: string;
}

const CACHE =
  /(^|\/)(\.(\w+[_-])?cache|\.(turbo|next|nuxt|svelte-kit|nyc_output|gradle)|[^/]+\.egg-info)\/$|^coverage\/$|\.(tsbuildinfo|log)$/;

/** All of them, or the one that holds `branch`. With `remove`, those that can go are removed; with `force`, all. */
export async function listClones(
  checkout: Checkout,
  { branch, remove, force }: { branch?: string; remove?: boolean; force?: boolean } = {},
): Promise<ListedClone[]> {
  const records = readRecords(checkout).filter((record) => !branch || record.branch === branch);
  if (branch && records.length === 0) throw new Refusal(`No clone holds ${branch}. \`yah worktrees\` lists them.`);
  const listed: ListedClone[] = [];
  // A listing looks at all clones at once. A removal looks at each just before it goes.
  const found = remove ? [] : await Promise.all(records.map((record) => findOnlyCopies(checkout, record)));
  for (const [index, record] of records.entries()) {
    const onlyCopies = force ? [] : (found[index] ?? (await findOnlyCopies(checkout, record)));
    const kept = isInUse(record) ? 'it is in use' : onlyCopies.join('; ') || undefined;
    if (existsSync(record.path)) listed.push({ path: record.path, kind: record.kind, branch: record.branch, kept });
    if (remove && !kept) await removeClone(checkout, record);
  }
  return listed;
}

/**
 * For the end of a run: a sentence for each build clone that holds the only copy of something. Nothing is removed then,
 * so ignored paths that the checks write too are taken for build output and go unmentioned.
 */
export async function describeOnlyCopies(checkout: Checkout): Promise<string[]> {
  const records = readRecords(checkout);
  const output = records.flatMap(({ checkOutput }) => checkOutput);
  const describe = async (record: CloneRecord) => {
    const found = await findOnlyCopies(checkout, record, output);
    return found.length > 0 ? [`Only ${record.path} has these: ${found.join('; ')}`] : [];
  };
  return (await Promise.all(records.filter(({ kind }) => kind === 'build').map(describe))).flat();
}

/** What would be lost with the clone, apart from the ignored paths in `output`. */
async function findOnlyCopies(checkout: Checkout, record: CloneRecord, output: string[] = []): Promise<string[]> {
  if (!isWhole(record)) return hasLostGitFolder(record) ? ['files whose .git folder was deleted'] : [];
  const clone = cloneAt(record);
  const filesUnder = (path: string): string[] =>
    readdirSync(join(clone.root, path), { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? filesUnder(`${path}${entry.name}/`) : `${path}${entry.name}`,
    );
  const isGiven = (path: string): boolean =>
    path.endsWith('/')
      ? filesUnder(path).every(isGiven)
      : path in record.given && record.given[path] === hashOf(join(clone.root, path));
  const canBeMadeAgain = (path: string) =>
    [...record.installed, ...output].includes(path) || dependencyFolderOf(path) || CACHE.test(path) || isGiven(path);
  const ignored = (await listUntracked(clone, '--ignored', '--exclude-standard')).filter(
    (path) => !canBeMadeAgain(path),
  );
  const named = (what: string, paths: string[]) => (paths.length > 0 ? [`${what}: ${someOf(paths, 5)}`] : []);
  // The rest of a proof clone is what checks wrote.
  if (record.kind === 'proof') return named('ignored by git', ignored.filter(isEnvFile));

  const commits = (await findOwnCommits(checkout, record)).length;
  const uncommitted = new Set((await readWorkingState(clone)).changes.map(({ path }) => path));
  const folders = (await listUntracked(clone, '--exclude-standard')).filter((path) => path.endsWith('/'));
  const repositories: string[] = [];
  for (const path of [...(await listSubmodules(clone.root)).map((each) => each.path), ...folders]) {
    if (await hasOwnCommits(join(clone.root, path))) repositories.push(path);
    if (await hasEdits(join(clone.root, path))) uncommitted.add(path);
  }
  return [
    ...(commits > 0 ? [`${counted(commits, 'commit')} on no branch of yours`] : []),
    ...named('commits that were made inside', repositories),
    ...named('uncommitted', [...uncommitted]),
    ...named('ignored by git', ignored),
  ];
}

async function removeClone(checkout: Checkout, record: CloneRecord): Promise<void> {
  rmSync(record.path, { recursive: true, force: true, maxRetries: 3 });
  const borrowed = await gitLine(checkout.root, ['for-each-ref', '--format=%(refname)', borrowedRefs(record)]);
  await deleteRefs(checkout, borrowed.split('\n').filter(Boolean));
  forgetRecord(checkout, record);
  const folder = dirname(record.path);
  if (folder === usualFolder(checkout) && existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}
