import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { type Change, parseNameStatus } from '../../base/git/files.ts';
import { askGit, recordsIn } from '../../base/git/git.ts';
import { Refusal } from '../../base/refusal.ts';
import { isEnvFile, isEnvTemplate } from '../../base/secrets/names.ts';

/** They go on git's command line. */
const MOST_PATHSPECS = 200;

/**
 * Whether a run leaves this change out of every commit. A template that the project already tracks is source code,
 * and taking an `.env` out of the repository leaks nothing.
 */
export function staysUncommitted({ path, status }: Change, neverCommit: string[]): boolean {
  if (neverCommit.some((each) => (each.endsWith('/') ? path.startsWith(each) : path === each))) return true;
  if (!isEnvFile(path) || status === 'deleted') return false;
  return !(status === 'modified' && isEnvTemplate(path));
}

/** Pathspecs that cover every path for which `staysUncommitted` can be true. */
export function candidatePathspecs(neverCommit: string[]): string[] {
  if (neverCommit.length > MOST_PATHSPECS) return [':/'];
  const envFiles = ['**/.env*', '**/.env*/**'].map((glob) => `:(top,glob,icase)${glob}`);
  return [...envFiles, ...neverCommit.map((path) => `:(top,literal)${path}`)];
}

/** Takes what must stay uncommitted out of the index, and returns those paths. The working copy is not touched. */
export function unstageForbidden(root: string, neverCommit: string[]): string[] {
  const listed = new Set(neverCommit);
  const forbidden = changesIn(root, ['--cached'], neverCommit).filter(
    (each) => listed.has(each.path) || staysUncommitted(each, []),
  );
  if (forbidden.length === 0) return [];
  const incoming = new Set(incomingChanges(root, neverCommit).map(({ path }) => path));
  const paths = forbidden.map(({ path }) => path).filter((path) => !incoming.has(path));
  if (paths.length === 0) return [];
  const pathspecs = paths.map((path) => `:(top,literal)${path}\0`).join('');
  if (
    askGit(root, ['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'], {
      input: pathspecs,
      env: process.env,
    }) === undefined
  ) {
    throw new Refusal(`Could not unstage ${paths.join(', ')}, which a run never commits.`);
  }
  return paths;
}

/** Changes whenever the file is written. */
export function stampOf(root: string, path: string): { stamp: string; touched: number } {
  try {
    const { size, mtimeMs } = lstatSync(join(root, path));
    return { stamp: `${size} ${mtimeMs}`, touched: mtimeMs };
  } catch {
    return { stamp: 'gone', touched: 0 };
  }
}

/** What a merge, pick or revert under way brings in. It is committed already, and leaving it out would undo it. */
function incomingChanges(root: string, neverCommit: string[]): Change[] {
  const ranges = {
    MERGE_HEAD: 'HEAD...MERGE_HEAD',
    CHERRY_PICK_HEAD: 'CHERRY_PICK_HEAD^!',
    REVERT_HEAD: 'REVERT_HEAD^!',
    REBASE_HEAD: 'REBASE_HEAD^!',
  };
  const underWay = Object.entries(ranges).find(([head]) => askGit(root, ['rev-parse', '--quiet', '--verify', head]));
  return underWay ? changesIn(root, [underWay[1]], neverCommit) : [];
}

function changesIn(root: string, range: string[], neverCommit: string[]): Change[] {
  const diff = ['diff', '--name-status', '--no-renames', '--no-relative', '-z', ...range];
  return parseNameStatus(
    recordsIn(askGit(root, [...diff, '--', ...candidatePathspecs(neverCommit)], { env: process.env })),
  );
}
