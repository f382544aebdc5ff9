// What git would find where a command runs: the repository on disk, as changed by the command's earlier steps.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readIfPresent } from '../../../base/files/read.ts';
import { type Checkout, currentBranch, findCheckout } from '../../../base/git/checkout.ts';
import { askGit, recordsIn } from '../../../base/git/git.ts';
import { hasBranch } from '../../../base/git/trunk.ts';
import { splitAt } from '../shell/options.ts';
import { isKnown, UNKNOWN } from '../shell/unknown.ts';
import { note, variable, type World } from '../shell/world.ts';

export const DETACHED = '';

export interface Repository {
  /** The folder that git runs in. */
  cwd: string;
  /** Names the working tree in the world's facts. UNKNOWN outside any. */
  key: string;
  /** Absent for a clone or a working tree that this command has yet to make. */
  checkout?: Checkout;
}

export type Setting = [key: string, value: string];

export function repositoryAt(world: World, cwd: string, gitDir?: string): Repository {
  const start = gitDir ?? cwd;
  if (!isKnown(start)) return { cwd, key: UNKNOWN };
  if (gitDir && existsSync(join(gitDir, 'commondir'))) {
    return repositoryAt(world, dirname(readIfPresent(join(gitDir, 'gitdir'))?.trim() ?? UNKNOWN));
  }
  for (let folder = start; ; folder = dirname(folder)) {
    if (existsSync(folder) && !world.disk.has(`made ${folder}`)) {
      const checkout = findCheckout(folder);
      return { cwd, key: checkout?.root ?? UNKNOWN, checkout };
    }
    if (world.disk.has(`made ${folder}`) || dirname(folder) === folder) return { cwd, key: folder };
  }
}

/** Notes a new clone or working tree. */
export function addRepository(world: World, folder: string, branch: string): World {
  return note(note(world, 'disk', `made ${folder}`, 'yes'), 'disk', `head ${folder}`, branch);
}

/** The checked-out branch, DETACHED or UNKNOWN. */
export function headOf(world: World, { key, checkout }: Repository): string {
  const moved = world.disk.get(`head ${key}`);
  if (moved !== undefined || !checkout) return moved ?? UNKNOWN;
  return currentBranch(checkout) ?? DETACHED;
}

/** The branch that `git switch -` goes to. */
export function previousHeadOf(world: World, { key, checkout }: Repository): string {
  const moved = world.disk.get(`previous ${key}`);
  if (moved !== undefined || !checkout) return moved ?? UNKNOWN;
  const reflog = readIfPresent(join(checkout.gitDir, 'logs', 'HEAD')) ?? '';
  return [...reflog.matchAll(/\tcheckout: moving from (\S+) to /g)].at(-1)?.[1] ?? UNKNOWN;
}

export function moveHead(world: World, repository: Repository, branch: string): World {
  const left = note(world, 'disk', `previous ${repository.key}`, headOf(world, repository));
  return addBranch(note(left, 'disk', `head ${repository.key}`, branch), branch);
}

export const addBranch = (world: World, branch: string) => note(world, 'disk', `branch ${branch}`, 'yes');

export function knowsBranch(world: World, { checkout }: Repository, branch: string): boolean {
  return world.disk.get(`branch ${branch}`) === 'yes' || Boolean(checkout && hasBranch(checkout, branch));
}

/** Section and name are not case-sensitive, and the part between them is. */
export const settingKey = (key: string) => key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase());

export function configure(world: World, key: string, value: string): World {
  return note(world, 'disk', `config ${settingKey(key)}`, value);
}

export function configuredSettings(world: World): Setting[] {
  return [...world.disk].flatMap(([fact, value]): Setting[] =>
    fact.startsWith('config ') ? [[fact.slice(7), value]] : [],
  );
}

export function storedSettings({ checkout }: Repository): Setting[] {
  const records = recordsIn(askGit(checkout?.root ?? '.', ['config', '--list', '-z']));
  return records.map((record) => splitAt(record, '\n')).map(([key, value = 'true']) => [key, value]);
}

/** A look at the usual config files, to spare most pushes the process that `storedSettings` starts. */
export function configMayMatch(world: World, { checkout }: Repository, pattern: RegExp): boolean {
  const home = variable(world, 'HOME') ?? '';
  const { GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, XDG_CONFIG_HOME } = process.env;
  // Apple's, Homebrew's and Windows' builds of git each keep the system's file in a place of their own.
  if (!GIT_CONFIG_SYSTEM && process.platform !== 'linux') return true;
  const files = [
    GIT_CONFIG_SYSTEM ?? '/etc/gitconfig',
    GIT_CONFIG_GLOBAL ?? join(home, '.gitconfig'),
    join(XDG_CONFIG_HOME ?? join(home, '.config'), 'git', 'config'),
    ...(checkout ? [join(checkout.commonDir, 'config'), join(checkout.gitDir, 'config.worktree')] : []),
  ];
  return files.some((file) => existsSync(file) && pattern.test(readIfPresent(file) ?? ''));
}
