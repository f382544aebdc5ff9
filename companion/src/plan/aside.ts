// Git will not switch or merge over a changed file, so plan files step aside. Readers and writers follow them there,
// which is why a process killed half-way loses nothing.

import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { withLock } from '../base/files/lock.ts';
import { lstatIfPresent } from '../base/files/stat.ts';
import { writeAtomically } from '../base/files/write.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { gitBytes } from '../base/git/git.ts';
import { Refusal } from '../base/refusal.ts';
import { readLive } from './home.ts';
import { asidePath, lockPath } from './places.ts';
import { keepPlanFile, planPathsOf } from './plan-file-copy.ts';
import { readState } from './read-state.ts';
import { gitOn, inIndex, overlook, trackedExports, unstage } from './unseen.ts';

const busy = new Set<string>();

export const moverPidPath = ({ gitDir }: Checkout) => join(gitDir, 'yah', 'aside.pid');

/** Runs `work`, which may switch and merge branches, and then puts the plan files back as they were. */
export async function withPlanFilesAside<T>(checkout: Checkout, work: () => Promise<T>): Promise<T> {
  if (busy.has(checkout.root)) return work();
  busy.add(checkout.root);
  try {
    await withLock(lockPath(checkout), () => setAside(checkout));
    return await work();
  } finally {
    busy.delete(checkout.root);
    await withLock(lockPath(checkout), () => putBack(checkout));
  }
}

async function setAside(checkout: Checkout): Promise<void> {
  await putBack(checkout);
  const state = await readState(checkout);
  keepPlanFile(checkout, state.plan?.file);
  const hidden = hiddenIn(checkout);
  const present = (hidden ?? [...planPathsOf(checkout, state), ...(await trackedExports(checkout))]).filter(
    (path) => lstatIfPresent(join(checkout.root, path))?.isFile() && !existsSync(asidePath(checkout, path)),
  );
  if (present.length === 0) return;
  // During a run unchanged files go too, so that the plan does not change with the branch.
  const paths = hidden ? present : [...(await changesOf(checkout, present)).keys()];
  if (paths.length === 0) return;

  mkdirSync(asidePath(checkout), { recursive: true });
  writeFileSync(moverPidPath(checkout), String(process.pid));
  for (const path of paths)
    copyWhole(join(checkout.root, path), asidePath(checkout, path), `${asidePath(checkout)}.tmp`);
  if (hidden) await overlook(checkout, paths, false);
  else await unstage(checkout, paths);
  await revert(checkout, paths);
}

/** Makes the working copy what the index has, which is no file at all where it has none. */
export async function revert(checkout: Checkout, paths: string[]): Promise<void> {
  const { tracked, conflicted } = await inIndex(checkout, paths);
  if (tracked.length > 0) await gitOn(checkout, ['checkout-index', '--force', '--index'], tracked);
  for (const path of paths) {
    if (!tracked.includes(path) && !conflicted.includes(path)) rmSync(join(checkout.root, path), { force: true });
  }
}

/** Call it under the plan's lock. A file that a merge left in conflict stays aside until the merge is settled. */
export async function putBack(checkout: Checkout): Promise<void> {
  const paths = filesAside(checkout);
  if (paths.length === 0) return;
  const changes = await changesOf(checkout, paths);
  const ready = paths.filter((path) => !/U|AA|DD/.test(changes.get(path) ?? ''));
  for (const path of ready) {
    if (/^.[M?!]/.test(changes.get(path) ?? '')) await absorbEdits(checkout, path);
  }
  if (hiddenIn(checkout) && ready.length > 0) await overlook(checkout, ready, true);
  for (const path of ready) {
    const target = join(checkout.root, path);
    copyWhole(asidePath(checkout, path), target, `${target}.yah-tmp`);
    rmSync(asidePath(checkout, path));
  }
}

export function filesAside(checkout: Checkout): string[] {
  const folder = asidePath(checkout);
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'));
}

/** Someone saved the file while their copy was aside: keep both sets of lines. */
async function absorbEdits(checkout: Checkout, path: string): Promise<void> {
  const [aside, working, base] = [asidePath(checkout, path), join(checkout.root, path), `${asidePath(checkout)}.base`];
  if (readFileSync(aside).equals(readFileSync(working))) return;
  writeFileSync(base, await gitBytes(checkout.root, ['cat-file', '--filters', `:0:${path}`], { accept: [128] }));
  try {
    // git would merge in place, and the copy aside is the only one.
    writeAtomically(aside, await gitBytes(checkout.root, ['merge-file', '--union', '--stdout', aside, base, working]));
  } catch {
    throw new Refusal(`${path} changed while your copy waited in ${aside}. Merge the two, then remove that copy.`);
  } finally {
    rmSync(base);
  }
}

/** Git's two status letters for each path that is changed, untracked or ignored. */
async function changesOf(checkout: Checkout, paths: string[]): Promise<Map<string, string>> {
  const args = [
    'status',
    '--porcelain',
    '-z',
    '--branch',
    '--no-renames',
    '--ignored=traditional',
    '--untracked-files=all',
  ];
  const records = (await gitOn(checkout, args, paths)).split('\0');
  return new Map(
    records.map((record) => [record.slice(3), record.slice(0, 2)] as const).filter(([path]) => paths.includes(path)),
  );
}

function hiddenIn(checkout: Checkout): string[] | undefined {
  const live = readLive(checkout);
  return live && [live.owner.root, live.runsIn.root].includes(checkout.root) ? live.hidden : undefined;
}

/** With its mode, and never half there. */
function copyWhole(from: string, to: string, draft: string): void {
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, draft);
  renameSync(draft, to);
}
