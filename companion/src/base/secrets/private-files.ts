import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { quietly } from '../errors.ts';
import { isFile, isFolder } from '../files/read.ts';
import { listUntracked } from '../git/files.ts';
import { gitRecords } from '../git/git.ts';
import { dependencyFolderOf } from './names.ts';

const INCLUDE_FILE = '.worktreeinclude';
/** A copy of one of these could bring the person's folder into a commit, whatever a clone is told to leave out. */
const OUTRANKS_EXCLUDES = ['.git', '.gitignore'];
const MAY_HOLD_SECRETS = /(^|\/)(\.env[^/]*|\.npmrc|\.mcp\.json|CLAUDE\.local\.md|\.claude\/settings\.local\.json)$/;

/**
 * The files that `.worktreeinclude` names, and the wanted ones in `untracked`, which is what `listUntracked` gives. A folder
 * there may be huge, so only its top is looked at, and the folders in it that are wanted themselves.
 */
export async function findUntrackedFiles(root: string, untracked: string[], isWanted: (path: string) => boolean) {
  const filesIn = (folder: string): string[] =>
    (quietly(() => readdirSync(join(root, folder))) ?? [])
      .filter((name) => !OUTRANKS_EXCLUDES.includes(name))
      .flatMap((name) => filesAt(folder + name));
  // Git lists a link to a folder as a file. Skills are often installed as such links, or with `git clone`.
  const filesAt = (path: string) => (isWanted(`${path}/`) && isFolder(join(root, path)) ? filesIn(`${path}/`) : path);
  const isRepository = (path: string) => existsSync(join(root, path, '.git'));
  const usual = untracked.flatMap((path) =>
    !path.endsWith('/') ? filesAt(path) : isRepository(path) && !isWanted(path) ? [] : filesIn(path),
  );
  const included = isFile(join(root, INCLUDE_FILE))
    ? await gitRecords(root, ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${INCLUDE_FILE}`])
    : [];
  return [...new Set([...usual.filter(isWanted), ...included])].filter((path) => isFile(join(root, path)));
}

/** The untracked files of a working tree that a workspace gets copies of, and that may hold secrets. */
export async function privateFiles(root: string): Promise<string[]> {
  const found = await findUntrackedFiles(root, await listUntracked({ root }), (path) => MAY_HOLD_SECRETS.test(path));
  return found.filter((path) => !dependencyFolderOf(path));
}
