// A throwaway clone in which tests run on other code than the checked-out one. The repository keeps no record of it,
// and nothing in it links back, so neither a test nor a kill can touch a person's files.
import { constants, existsSync, mkdtempSync, readdirSync, realpathSync } from 'node:fs';
import { cp, lstat, mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { isAlive } from '../processes.ts';
import type { Checkout } from './checkout.ts';
import { gitLine, gitRecords } from './git.ts';

export interface TrialCopy {
  root: string;
  git(args: string[], input?: string): Promise<string>;
  /** Copies in those of the checkout's ignored files and folders that match. */
  bringIgnored(wanted: (path: string) => boolean): Promise<void>;
}

const PREFIX = 'yah-trial-';

/** Where package managers put what they install. */
export const isInstalled = (path: string) =>
  /(^|\/)(node_modules|\.?venv|vendor|deps|\.bundle|\.yarn|\.pnp\.[\w.]+)(\/|$)/.test(path);

export async function withTrialCopy<T>(checkout: Checkout, work: (copy: TrialCopy) => Promise<T>): Promise<T> {
  await removeAbandonedCopies();
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), `${PREFIX}${process.pid}-`)));
  const root = join(scratch, 'copy');
  const inert = ['-c', `core.hooksPath=${join(scratch, 'no-hooks')}`, '--literal-pathspecs'];
  const git = (args: string[], input?: string) =>
    gitLine(root, [...inert, ...args], { input, env: { GIT_LFS_SKIP_SMUDGE: '1' } });
  try {
    await gitLine(scratch, ['clone', '--quiet', '--shared', '--no-checkout', '--origin=origin', checkout.root, root]);
    await git(['remote', 'remove', 'origin']);
    return await work({ root, git, bringIgnored: (wanted) => bringIgnored(checkout.root, root, wanted) });
  } finally {
    await remove(scratch);
  }
}

/** Those whose process was killed. */
export async function removeAbandonedCopies(): Promise<void> {
  for (const name of readdirSync(tmpdir())) {
    const pid = name.startsWith(PREFIX) ? Number.parseInt(name.slice(PREFIX.length), 10) : 0;
    if (pid > 0 && !isAlive(pid)) await remove(join(tmpdir(), name));
  }
}

/** What cannot be removed, such as another user's, is only litter. */
const remove = (folder: string) => rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});

async function bringIgnored(from: string, to: string, wanted: (path: string) => boolean): Promise<void> {
  const listed = await gitRecords(from, [
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--exclude-standard',
    '--directory',
  ]);
  // A workspace's links must lead to the copy's packages, or the base's tests would load the fixed code.
  const relink = async (link: string, copy: string) => {
    const target = resolve(dirname(link), await readlink(link));
    const inside = relative(from, target);
    const isOutside = isAbsolute(inside) || inside.split(sep)[0] === '..';
    await mkdir(dirname(copy), { recursive: true });
    await rm(copy, { force: true });
    await symlink(isOutside ? target : join(to, inside), copy, 'junction');
  };
  const filter = async (source: string, copy: string) => {
    const stats = await lstat(source);
    if (stats.isSymbolicLink()) await relink(source, copy);
    return stats.isFile() || stats.isDirectory();
  };
  for (const path of listed.map((each) => each.replace(/\/$/, '')).filter(wanted)) {
    if (existsSync(join(from, path, '.git'))) continue;
    await cp(join(from, path), join(to, path), {
      recursive: true,
      force: false,
      mode: constants.COPYFILE_FICLONE,
      filter,
    });
  }
}
