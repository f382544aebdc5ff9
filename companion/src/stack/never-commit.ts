// What yah leaves out of the commits that it makes.
import { type Change, parseNameStatus } from '../base/git/files.ts';
import { git, gitRecords, objectId } from '../base/git/git.ts';
import { isEnvFile, isEnvTemplate } from '../base/secrets/names.ts';

/** `neverCommit` has paths, and folders that end in a slash. Taking an `.env` out of the repository leaks nothing. */
export function staysUncommitted({ path, status }: Change, neverCommit: string[]): boolean {
  if (neverCommit.some((each) => (each.endsWith('/') ? path.startsWith(each) : path === each))) return true;
  return isEnvFile(path) && !isEnvTemplate(path) && status !== 'deleted';
}

/** Takes what must stay uncommitted out of the index, and returns those paths. The working copy is not touched. */
export async function unstageForbidden(root: string, neverCommit: string[]): Promise<string[]> {
  const forbiddenIn = async (range: string) =>
    parseNameStatus(
      await gitRecords(root, ['diff', '--name-status', '--no-renames', '--no-relative', '-z', range, '--']),
    )
      .filter((change) => staysUncommitted(change, neverCommit))
      .map(({ path }) => path);
  const staged = await forbiddenIn('--cached');
  if (staged.length === 0) return [];
  // What a merge, pick or revert under way brings in is committed already, and leaving it out would undo it.
  const ranges = {
    MERGE_HEAD: 'HEAD...MERGE_HEAD',
    CHERRY_PICK_HEAD: 'CHERRY_PICK_HEAD^!',
    REVERT_HEAD: 'REVERT_HEAD^!',
    REBASE_HEAD: 'REBASE_HEAD^!',
  };
  const incoming = await Promise.all(
    Object.entries(ranges).map(async ([head, range]) => ((await objectId(root, head)) ? forbiddenIn(range) : [])),
  );
  const paths = staged.filter((path) => !incoming.flat().includes(path));
  const input = paths.map((path) => `:(top,literal)${path}\0`).join('');
  if (input) await git(root, ['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
  return paths;
}
