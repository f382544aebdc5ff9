import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isFile } from '../files/stat.ts';
import { gitRecords } from '../git/git.ts';
import { quietly } from '../quietly.ts';

const INCLUDE_FILE = '.worktreeinclude';
const MAY_HOLD_SECRETS = /(^|\/)(\.env[^/]*|\.npmrc|\.mcp\.json|CLAUDE\.local\.md|\.claude\/settings\.local\.json)$/;

const untracked = (root: string, ...flags: string[]) => gitRecords(root, ['ls-files', '-z', '--others', ...flags]);

/** The untracked files that `.worktreeinclude` names. */
export async function includedFiles(root: string): Promise<string[]> {
  return isFile(join(root, INCLUDE_FILE)) ? untracked(root, '--ignored', `--exclude-from=${INCLUDE_FILE}`) : [];
}

/** The untracked files of a working tree that a workspace gets copies of, and that may hold secrets. */
export async function privateFiles(root: string): Promise<string[]> {
  // With --directory a folder such as node_modules is not walked, and only its top is looked at.
  const [usual, included] = await Promise.all([untracked(root, '--directory'), includedFiles(root)]);
  const withEntries = (path: string) =>
    path.endsWith('/') ? (quietly(() => readdirSync(join(root, path))) ?? []).map((name) => path + name) : path;
  const named = usual.flatMap(withEntries).filter((path) => MAY_HOLD_SECRETS.test(path));
  return [...new Set([...named, ...included])].filter((path) => isFile(join(root, path)));
}
