// Checks out a clone's submodules, from the person's copies where they have the commit. None gets a remote.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { commitOf, git, gitLine, gitRecords, tryGit } from '../base/git/git.ts';
import { NO_HOOKS } from './git-folder.ts';

export interface Submodule {
  path: string;
  commit: string;
}

const isRepository = (folder: string) => existsSync(join(folder, '.git'));

export async function listSubmodules(root: string): Promise<Submodule[]> {
  if (!existsSync(join(root, '.gitmodules'))) return [];
  return (await gitRecords(root, ['ls-files', '-z', '--stage'])).flatMap((entry) => {
    const [, commit, path] = entry.match(/^160000 (\S+) 0\t(.*)$/s) ?? [];
    return commit && path ? { path, commit } : [];
  });
}

/** How many commits were made in a submodule of a clone, which are then nowhere else. */
export async function countOwnCommits(folder: string): Promise<number> {
  if (!isRepository(folder)) return 0;
  return Number(await gitLine(folder, ['rev-list', '--count', '--all', '--not', '--remotes']));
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
    if (!isRepository(folder)) await git(folder, ['init', '--quiet', '--template=']);
    if (!(await commitOf(folder, commit)) && !(await fetchSubmodule(theirs, root, { path, commit }))) {
      if (isRepository(source)) missing.push({ path, commit });
      continue;
    }
    const head = await commitOf(folder, 'HEAD');
    if (head && head !== commit && (await countOwnCommits(folder)) > 0)
      await git(folder, ['branch', '--force', `kept-${head.slice(0, 12)}`, head]);
    await git(folder, [...NO_HOOKS, 'checkout', '--quiet', '--detach', ...(discardsEdits ? ['--force'] : []), commit]);
    const inner = await updateSubmodules(source, folder, discardsEdits);
    missing.push(...inner.map((each) => ({ ...each, path: `${path}/${each.path}` })));
  }
  return missing;
}

async function fetchSubmodule(theirs: string, root: string, { path, commit }: Submodule): Promise<boolean> {
  const fetch = async (from: string, env?: NodeJS.ProcessEnv) => {
    const args = [
      'fetch',
      '--quiet',
      '--no-tags',
      '--update-shallow',
      '--',
      from,
      `${commit}:refs/remotes/copy/${commit}`,
    ];
    return (await tryGit(join(root, path), ['-c', 'protocol.version=2', ...args], { env })).exitCode === 0;
  };
  if (isRepository(join(theirs, path)) && (await fetch(join(theirs, path)))) return true;
  // `submodule init` resolves a relative URL against origin's, which the clone does not have.
  const origin = existsSync(theirs) ? await gitLine(theirs, ['config', 'remote.origin.url'], { accept: [1] }) : '';
  await tryGit(root, ['-c', `remote.origin.url=${origin || theirs}`, 'submodule', 'init', '--', path]);
  const names = await gitRecords(root, ['config', '-z', '-f', '.gitmodules', '--get-regexp', '\\.path$'], {
    accept: [1],
  });
  const key = names.find((entry) => entry.endsWith(`\n${path}`))?.replace(/path\n.*$/s, 'url');
  const url = key && (await gitLine(root, ['config', '--get', key], { accept: [1] }));
  // A session may have written the URL, so it gets no more trust than git gives any submodule's.
  return Boolean(url) && fetch(url ?? '', { GIT_TERMINAL_PROMPT: '0', GIT_PROTOCOL_FROM_USER: '0' });
}
