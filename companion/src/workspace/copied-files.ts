// The files that a clone gets from the person's checkout although git does not track them, and keeping them out of commits.

import { createHash } from 'node:crypto';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join, posix, relative, sep } from 'node:path';
import { writeCache } from '../base/files/cache.ts';
import { ifPresent, isFile, readIfPresent } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import { matchIgnoreRules } from '../base/git/files.ts';
import { isEnvFile, isEnvTemplate } from '../base/secrets/names.ts';
import { findUntrackedFiles, privateFiles } from '../base/secrets/private-files.ts';
import { hiddenPaths } from './guard/credentials.ts';
import { type CloneRecord, cloneAt, isWhole, readRecords } from './records.ts';

const TOOL_SETTINGS =
  /(^|\/)(\.env[^/]*|\.(npm|nvm)rc|\.\w+-versions?|CLAUDE(\.local)?\.md|AGENTS\.md)$|^\.mcp\.json$|^\.claude\/(settings(\.local)?\.json$|(agents|commands|hooks|output-styles|rules|skills)\/)/;

/** Never the work of a phase, whoever writes them. A session can still add one with `git add --force`. */
const NEVER_WORK = [
  '.env',
  '.env.*',
  '.envrc',
  '!.env*example',
  '!.env*sample',
  '!.env*template',
  '!.env*dist',
  '*.log',
  '!**/*fixtures*/**/*.log',
  '!**/test*data/**/*.log',
];

export const asPattern = (path: string) => `/${path.replace(/[\\*?[\] ]/g, '\\$&').replaceAll('\n', '?')}`;

/** Undefined for anything but a file. The person may delete one of theirs at any moment. */
export const hashOf = (path: string) =>
  isFile(path) ? ifPresent(() => createHash('sha256').update(readFileSync(path)).digest('hex')) : undefined;

/** `hooksPath` is git's setting. husky generates the scripts there, and git ignores them. */
export async function findFilesToGive(checkout: Checkout, clone: Checkout, untracked: string[], hooksPath?: string) {
  const hooks = hooksPath && `${posix.normalize(hooksPath)}/`.replace('//', '/');
  const isHook = (path: string) => Boolean(hooks && path.startsWith(hooks));
  const isWanted = (path: string) => isHook(path) || (TOOL_SETTINGS.test(path) && !isEnvTemplate(path));
  const found = await findUntrackedFiles(checkout.root, untracked, isWanted);
  const drafts = await meantToBeCommitted(clone, found);
  // An .env file is needed all the same, and neither a wrap nor a push takes one.
  return found.filter((path) => isEnvFile(path) || !drafts.includes(path));
}

/**
 * The paths that a `!` rule in a .gitignore names. No exclude of yah's outranks that rule, so a copy of such a file, which
 * is the person's uncommitted work, would go into the phase's next commit.
 */
async function meantToBeCommitted({ root }: Checkout, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // Git refuses the question for a path that leads through a link.
  const rules = await matchIgnoreRules(root, paths).catch(() => []);
  return rules.flatMap(({ path, source, pattern }) =>
    pattern.startsWith('!') && posix.basename(source) === '.gitignore' ? path : [],
  );
}

/** Brings the clone's copies up to date. Answers with where it put those that had been changed there. */
export function giveFiles(checkout: Checkout, record: CloneRecord, paths: string[], tracked: Set<string>): string[] {
  const wanted = new Map<string, string>();
  for (const path of paths) {
    const hash = !tracked.has(path) && hashOf(join(checkout.root, path));
    if (hash) wanted.set(path, hash);
  }
  const kept: string[] = [];
  for (const path of new Set([...wanted.keys(), ...Object.keys(record.given)])) {
    const copy = join(record.path, path);
    const found = hashOf(copy);
    if (tracked.has(path) || found === wanted.get(path)) continue;
    if (found && found !== record.given[path]) {
      const aside = repoData(checkout, 'kept', found.slice(0, 12), path);
      cpSync(copy, aside);
      kept.push(relative(checkout.root, aside).replaceAll(sep, '/'));
    }
    rmSync(copy, { force: true });
    if (wanted.has(path)) ifPresent(() => cpSync(join(checkout.root, path), copy, { dereference: true }));
  }
  record.given = Object.fromEntries(wanted);
  return kept;
}

/** In the git folder, so that they stay out of commits when a session rewrites .gitignore. */
export function writeExcludes({ commonDir }: Checkout, record: CloneRecord, patterns: string[]): void {
  const theirs = readIfPresent(join(commonDir, 'info', 'exclude')) ?? '';
  const placed = [...Object.keys(record.given), ...record.installed, ...record.byProducts].map(asPattern);
  const lines = [theirs, ...NEVER_WORK, ...patterns, ...placed];
  writeCache(join(cloneAt(record).gitDir, 'info', 'exclude'), `${lines.join('\n')}\n`);
}

/** What a review's commands may not read: the private files of each working tree and workspace clone, and the person's logins. */
export async function privatePaths(checkout: Checkout): Promise<string[]> {
  const clones = readRecords(checkout)
    .filter(isWhole)
    .map(({ path }) => path);
  const roots = [...new Set([checkout.root, checkout.mainRoot, ...clones])];
  const files = await Promise.all(
    roots.map(async (root) => (await privateFiles(root)).map((path) => join(root, path))),
  );
  return [...files.flat().filter((path) => !isEnvTemplate(path)), ...hiddenPaths(true)];
}
