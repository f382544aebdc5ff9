// Checks out a clone's submodules, from the person's copies where they have the commit. None gets a remote.
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { withScratchFolder } from '../base/files/write.ts';
import { commitOf, git, gitLine, gitRecords, tryGit } from '../base/git/git.ts';
import { NO_HOOKS } from './git-folder.ts';
import type { CloneRecord } from './records.ts';

export interface Submodule {
  path: string;
  commit: string;
}

const isRepository = (folder: string) => existsSync(join(folder, '.git'));

export const hasSubmodules = (root: string) => existsSync(join(root, '.gitmodules'));

export async function listSubmodules(root: string): Promise<Submodule[]> {
  if (!hasSubmodules(root)) return [];
  return (await gitRecords(root, ['ls-files', '-z', '--stage'])).flatMap((entry) => {
    const [, commit, path] = entry.match(/^160000 (\S+) 0\t(.*)$/s) ?? [];
    return commit && path ? { path, commit } : [];
  });
}

/** Whether commits were made in a repository inside a clone. They are then nowhere else. */
export async function hasOwnCommits(folder: string): Promise<boolean> {
  return isRepository(folder) && (await gitLine(folder, ['rev-list', '-1', '--all', '--not', '--remotes'])) !== '';
}

/** The submodule itself is asked, since `ignore = dirty` in .gitmodules hides its edits from the project's status. */
export async function hasEdits(folder: string): Promise<boolean> {
  const status = ['status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=none'];
  return isRepository(folder) && (await gitLine(folder, status)) !== '';
}

/**
 * `theirs` is the same folder in the person's checkout. Answers with the submodules that the person uses and whose
 * commit is to be had neither from them nor from the submodule's own URL.
 */
export async function updateSubmodules(theirs: string, root: string, discardsEdits: boolean): Promise<Submodule[]> {
  const missing: Submodule[] = [];
  for (const { path, commit } of await listSubmodules(root)) {
    const [source, folder] = [join(theirs, path), join(root, path)];
    mkdirSync(folder, { recursive: true });
    const isNew = !isRepository(folder);
    if (isNew) await git(folder, ['init', '--quiet']);
    if (!(await commitOf(folder, commit)) && !(await fetchSubmodule(theirs, root, { path, commit }))) {
      // An empty repository would pass for a submodule that is checked out.
      if (isNew) rmSync(join(folder, '.git'), { recursive: true });
      if (isRepository(source)) missing.push({ path, commit });
      continue;
    }
    const head = await commitOf(folder, 'HEAD');
    if (head && head !== commit && (await hasOwnCommits(folder)))
      await git(folder, ['branch', '--force', `kept-${head.slice(0, 12)}`, head]);
    await git(folder, [...NO_HOOKS, 'checkout', '--quiet', '--detach', ...(discardsEdits ? ['--force'] : []), commit]);
    const inner = await updateSubmodules(source, folder, discardsEdits);
    missing.push(...inner.map((each) => ({ ...each, path: `${path}/${each.path}` })));
  }
  return missing;
}

/** Git leaves the folder of a submodule that the project has dropped, and the next `git add` would bring it back. */
export async function removeDroppedSubmodules(record: CloneRecord): Promise<void> {
  const current = (await listSubmodules(record.path)).map(({ path }) => path);
  for (const path of record.submodules.filter((each) => !current.includes(each))) {
    const folder = join(record.path, path);
    if (!isRepository(folder)) continue;
    if ((await hasOwnCommits(folder)) || (await hasEdits(folder))) {
      record.byProducts.push(`${path}/`);
      continue;
    }
    rmSync(folder, { recursive: true });
    // The project may have files of its own there now.
    await tryGit(record.path, [...NO_HOOKS, '--literal-pathspecs', 'checkout', '--quiet', '--', path]);
  }
  record.submodules = current;
}

/** Whether anyone else could check the submodule out. The person's own copy may have a commit that they never pushed. */
export async function isPublished(theirs: string, root: string, submodule: Submodule): Promise<boolean> {
  const copy = join(theirs, submodule.path);
  if (isRepository(copy) && (await commitOf(copy, submodule.commit))) {
    if ((await gitLine(copy, ['rev-list', '-1', submodule.commit, '--not', '--remotes'])) === '') return true;
  }
  // A repository that has the commit would not ask for it.
  return withScratchFolder(async (empty) => {
    await git(empty, ['init', '--quiet']);
    return fetchFromItsUrl(theirs, root, submodule, empty, ['--depth=1']);
  });
}

async function fetchCommit(into: string, from: string, commit: string, flags: string[], env?: NodeJS.ProcessEnv) {
  const args = ['fetch', '--quiet', '--no-tags', ...flags, '--', from, `${commit}:refs/remotes/copy/${commit}`];
  return (await tryGit(into, ['-c', 'protocol.version=2', ...args], { env })).exitCode === 0;
}

async function fetchSubmodule(theirs: string, root: string, submodule: Submodule): Promise<boolean> {
  const [copy, into, flags] = [join(theirs, submodule.path), join(root, submodule.path), ['--update-shallow']];
  if (isRepository(copy) && (await fetchCommit(into, copy, submodule.commit, flags))) return true;
  return fetchFromItsUrl(theirs, root, submodule, into, flags);
}

async function fetchFromItsUrl(theirs: string, root: string, submodule: Submodule, into: string, flags: string[]) {
  const { path, commit } = submodule;
  // `submodule init` resolves a relative URL against origin's, which the clone does not have.
  const origin = existsSync(theirs) ? await gitLine(theirs, ['config', 'remote.origin.url'], { accept: [1] }) : '';
  await tryGit(root, ['-c', `remote.origin.url=${origin || theirs}`, 'submodule', 'init', '--', path]);
  const listPaths = ['config', '-z', '-f', '.gitmodules', '--get-regexp', '\\.path$'];
  const names = await gitRecords(root, listPaths, { accept: [1] });
  const key = names.find((entry) => entry.endsWith(`\n${path}`))?.replace(/path\n.*$/s, 'url');
  const url = key && (await gitLine(root, ['config', '--get', key], { accept: [1] }));
  // A session may have written the URL, so it gets no more trust than git gives any submodule's.
  const env = { GIT_TERMINAL_PROMPT: '0', GIT_PROTOCOL_FROM_USER: '0' };
  return url ? fetchCommit(into, url, commit, flags, env) : false;
}
