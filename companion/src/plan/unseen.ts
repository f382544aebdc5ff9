// Keeps plan files out of commits: `git add -A`, `git commit -a` and `git status` overlook them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from '../base/files/read.ts';
import { writeAtomically } from '../base/files/write.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { gitLine, gitRecords } from '../base/git/git.ts';
import { BEADS_FOLDER, findBeads } from './beads/folder.ts';

const FOR_THE_RUN = '# Until the yah run stops:';

const excludeFile = ({ commonDir }: Checkout) => join(commonDir, 'info', 'exclude');
const patternOf = (path: string) => `/${path.replace(/[\\*?[\] ]/g, '\\$&')}`;

export function exclude(checkout: Checkout, path: string, { forTheRun = false } = {}): void {
  const text = readIfPresent(excludeFile(checkout)) ?? '';
  if (text.split(/\r?\n/).includes(patternOf(path))) return;
  const lines = [...(forTheRun ? [FOR_THE_RUN] : []), patternOf(path)];
  writeAtomically(excludeFile(checkout), `${text}${/[^\n]$/.test(text) ? '\n' : ''}${lines.join('\n')}\n`);
}

export function dropRunExcludes(checkout: Checkout): void {
  const text = readIfPresent(excludeFile(checkout)) ?? '';
  const without = text.replace(new RegExp(`^${FOR_THE_RUN}\\r?\\n.*\\r?\\n`, 'gm'), '');
  if (without !== text) writeAtomically(excludeFile(checkout), without);
}

export const gitOn = ({ root }: Checkout, args: string[], paths: string[]) =>
  gitLine(root, [...args, '--', ...paths], { env: { GIT_LITERAL_PATHSPECS: '1' } });

/** Those of `paths` that are in the index, and those that a merge left in conflict. */
export async function inIndex(
  checkout: Checkout,
  paths: string[],
): Promise<{ tracked: string[]; conflicted: string[] }> {
  const listed = (await gitOn(checkout, ['ls-files', '--stage', '-z'], paths)).split('\0');
  const atStage = (stage: RegExp) =>
    paths.filter((path) => listed.some((line) => stage.test(line) && line.endsWith(`\t${path}`)));
  return { tracked: atStage(/^\S+ \S+ 0/), conflicted: atStage(/^\S+ \S+ [123]/) };
}

/** The copies of its data that bd keeps for git, and rewrites as beads change. */
export async function trackedExports(checkout: Checkout): Promise<string[]> {
  return findBeads(checkout) ? gitRecords(checkout.root, ['ls-files', '-z', '--', `${BEADS_FOLDER}*.jsonl`]) : [];
}

export async function overlook(checkout: Checkout, paths: string[], on: boolean): Promise<void> {
  const { tracked } = await inIndex(checkout, paths);
  if (tracked.length > 0)
    await gitOn(checkout, ['update-index', on ? '--skip-worktree' : '--no-skip-worktree'], tracked);
}

/** A staged edit would ride along with the next commit. What a merge in progress has staged is its own. */
export async function unstage(checkout: Checkout, paths: string[]): Promise<void> {
  if (paths.length > 0 && !existsSync(join(checkout.gitDir, 'MERGE_HEAD')))
    await gitOn(checkout, ['reset', '--quiet'], paths);
}
