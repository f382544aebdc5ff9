// A clone's git folder. It borrows the person's objects, and has their identity, signing and hooks, but no remote.

import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { isFile, readIfPresent } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { git, gitLine, gitRecords, tryGit } from '../base/git/git.ts';
import { readRef } from '../base/git/refs.ts';
import { findTrunk } from '../base/git/trunk.ts';
import { configText } from '../base/text/shell.ts';
import { alternatesPath, type CloneRecord, cloneAt } from './records.ts';

/** For the driver's own checkouts, which should not start the person's post-checkout hook. */
export const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null'];

const SETTINGS_FILE = 'from-checkout.gitconfig';
/** The settings that a clone does not get: any that reaches a remote, holds a credential, or describes the person's own folder. */
const STAYS_BEHIND =
  /^(remote|branch|url|credential|http|github|sendemail|include|includeif|extensions|submodule|maintenance|gc|index)\.|^lfs\.(?!fetch(in|ex)clude$|storage$)|^core\.(bare|worktree|repositoryformatversion|filemode|ignorecase|sparsecheckout.*|fsmonitor|sshcommand|askpass)$/;
/** Git and its filters read these from the git folder. */
const COPIED = ['hooks', 'info/attributes', 'shallow', 'git-crypt'];

export async function createGitFolder(checkout: Checkout, clone: Checkout): Promise<void> {
  const format = await gitLine(checkout.root, ['rev-parse', '--show-object-format']);
  try {
    rmSync(clone.root, { recursive: true, force: true });
    // It will hold copies of the person's secrets.
    mkdirSync(clone.root, { recursive: true, mode: 0o700 });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Refusal(
      `No clone can be made in ${dirname(clone.root)} (${code}). Name another place with \`yah run --worktree=<folder>\`.`,
    );
  }
  const init = ['init', '--quiet', `--object-format=${format}`];
  await git(clone.root, init, { env: { GIT_DEFAULT_REF_FORMAT: 'files' } });
  const own = readIfPresent(join(clone.gitDir, 'config'));
  writeFileSync(
    join(clone.gitDir, 'config'),
    `${own}[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n[include]\n\tpath = ${SETTINGS_FILE}\n`,
  );
}

/** Builds read their version from the tags, so a clone has the person's, as they are now, and no others. */
export async function copyTags(checkout: Checkout, clone: Checkout): Promise<void> {
  const tags = await gitLine(checkout.root, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags']);
  // One file is far quicker to write than a ref for each. A session's `git gc` moves its branches there too.
  const packed = join(clone.gitDir, 'packed-refs');
  const others = readIfPresent(packed)?.match(/^\w+ refs\/(?!tags\/).*\n/gm) ?? [];
  writeCache(packed, others.join('') + (tags && `${tags}\n`));
  rmSync(join(clone.gitDir, 'refs', 'tags'), { recursive: true, force: true });
}

/**
 * Done each time that a clone is used, so that it follows the person's settings. Their global ones are copied too, since
 * an `includeIf` that chose them for the checkout may not match a clone, which has another path and no remote.
 */
export async function copyGitSettings(checkout: Checkout, clone: Checkout): Promise<Map<string, string>> {
  const settings = new Map<string, string>();
  const lines = (await gitRecords(checkout.root, ['config', '--list', '-z'])).flatMap((entry) => {
    const [key = '', ...value] = entry.split('\n');
    const text = value.length > 0 ? value.join('\n') : 'true';
    settings.set(key, text);
    if (STAYS_BEHIND.test(key)) return [];
    // Git LFS reads this path from the git folder.
    return asSetting(key, key === 'lfs.storage' ? resolve(checkout.commonDir, text) : text);
  });
  writeCache(join(clone.gitDir, SETTINGS_FILE), lines.join(''));
  writeCache(alternatesPath(clone), `${join(checkout.commonDir, 'objects')}\n`);
  for (const name of COPIED) {
    const [from, to] = [join(checkout.commonDir, name), join(clone.gitDir, name)];
    rmSync(to, { recursive: true, force: true });
    if (existsSync(from)) cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  }
  return settings;
}

function asSetting(key: string, value: string): string {
  const [section, ...rest] = key.split('.');
  const name = rest.pop();
  return `[${section}${rest.length > 0 ? ` ${configText(rest.join('.'))}` : ''}]\n\t${name} = ${configText(value)}\n`;
}

/** The person's repository may have left large files, or a partial clone's blobs, on origin, which a clone cannot reach. */
export async function downloadContent(
  { root }: Checkout,
  commit: string,
  others: string[],
  settings: Map<string, string>,
) {
  if (!settings.has('remote.origin.url')) return;
  const env = { GIT_TERMINAL_PROMPT: '0' };
  if (settings.has('remote.origin.promisor')) {
    const nothing = await gitLine(root, ['hash-object', '-t', 'tree', '--stdin'], { input: '' });
    await git(root, ['diff', '--shortstat', nothing, commit], { env });
    // A merge reads both sides, and the commit at which they parted.
    for (const range of others.flatMap((other) => [`${other}..${commit}`, `${other}...${commit}`]))
      await tryGit(root, ['diff', '--shortstat', range], { env });
  }
  if (settings.has('lfs.repositoryformatversion'))
    await git(root, ['lfs', 'fetch', 'origin', ...new Set([commit, ...others])], { env });
}

/**
 * Gives the clone the trunk and the branches that the phase stands on, under their usual names. Each commit also gets a
 * ref in the person's repository, or their `git gc` could delete objects that the clone borrows.
 */
export async function writeRefs(
  checkout: Checkout,
  record: CloneRecord,
  commit: string,
  bases: Record<string, string>,
) {
  const clone = cloneAt(record);
  const trunk = await findTrunk(checkout);
  const trunkTip = trunk && readRef(checkout, trunk.ref);
  const tips = { ...(trunkTip && { [trunk.name]: trunkTip }), ...bases };
  const refs = Object.entries(tips).flatMap(([name, tip]) =>
    ['refs/heads', 'refs/remotes/origin'].map((folder): RefChange => [`${folder}/${name}`, tip]),
  );
  const borrowed = [...new Set([commit, ...Object.values(tips)])];
  const held = borrowed.map((tip, index): RefChange => [`${borrowedRefs(record)}/${index}`, tip]);
  const names = refs.map(([name]) => name);
  const outdated = record.refs.filter((ref) => !names.includes(ref));
  // First, since git cannot delete `shop` and make `shop/cart` in one step.
  await deleteRefs(clone, outdated);
  const update = (place: Checkout, wanted: RefChange[]) =>
    updateRefs(
      place,
      wanted.filter(([ref, tip]) => readRef(place, ref) !== tip),
    );
  await Promise.all([update(checkout, held), update(clone, refs)]);
  if (trunk) writeCache(join(clone.gitDir, 'refs/remotes/origin/HEAD'), `ref: refs/remotes/origin/${trunk.name}\n`);
  record.refs = names;
}

export const borrowedRefs = ({ name }: CloneRecord) => `refs/yah/borrowed/${name}`;

/** With no commit, the ref is deleted. */
type RefChange = [ref: string, commit?: string];

/** Makes all of the changes, or none. */
export async function updateRefs({ root }: Checkout, changes: RefChange[]): Promise<void> {
  const input = changes.map(([ref, commit]) => (commit ? `update ${ref} ${commit}\n` : `delete ${ref}\n`)).join('');
  const args = [...NO_HOOKS, 'update-ref', '--create-reflog', '--no-deref', '-m', 'yah run', '--stdin'];
  if (input) await git(root, args, { input });
}

export const deleteRefs = (checkout: Checkout, refs: string[]) =>
  updateRefs(
    checkout,
    refs.map((ref) => [ref]),
  );

/** Copies a commit that was made in a clone to the person's repository, with its large files. */
export async function fetchFromClone(checkout: Checkout, clone: Checkout, commit: string): Promise<void> {
  const quiet = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-maintenance', '--no-recurse-submodules'];
  const local = ['-c', 'protocol.version=2', '-c', 'protocol.file.allow=always'];
  await git(checkout.root, [...NO_HOOKS, ...local, 'fetch', ...quiet, clone.root, commit]);
  const largeFiles = join(clone.gitDir, 'lfs', 'objects');
  // Those that both have are links to one file, which cannot be copied onto itself.
  const filter = (_from: string, to: string) => !isFile(to);
  if (existsSync(largeFiles))
    cpSync(largeFiles, join(checkout.commonDir, 'lfs', 'objects'), { recursive: true, filter });
}
