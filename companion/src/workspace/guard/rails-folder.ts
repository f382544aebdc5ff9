// The files through which the driver and the git hooks of one working tree talk. They are files, and not variables,
// because a script may start git with an environment of its own.
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeCache } from '../../base/files/cache.ts';
import { readIfPresent } from '../../base/files/read.ts';

export const RAILS_FOLDER = 'yah-rails';

export interface Rules {
  protectedBranches: string[];
  neverCommit: string[];
  /** Each path with its stamp. */
  litter: [string, string][];
  /** The repository and those of its remotes that are folders, as real paths. Any other folder is scratch. */
  ownFolders: string[];
}

export const refusalsPath = (folder: string) => join(folder, 'refused');

export function saveRules(folder: string, rules: Rules): void {
  writeCache(join(folder, 'rules.json'), rules);
}

export function loadRules(folder: string): Rules {
  return JSON.parse(readFileSync(join(folder, 'rules.json'), 'utf8'));
}

export function recordRefusal(folder: string, reason: string): void {
  appendFileSync(refusalsPath(folder), `${reason}\n`);
}

export function takeRefusals(folder: string): string[] {
  const reasons = readIfPresent(refusalsPath(folder))?.split('\n').filter(Boolean) ?? [];
  rmSync(refusalsPath(folder), { force: true });
  return reasons;
}
