// Git will not switch or merge over a changed file, so the commands that do either in a person's checkout first move the
// plan's changed files into the git folder. yah reads and edits them there, so a process killed half-way loses nothing.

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
import { Refusal } from '../base/errors.ts';
import { withLock } from '../base/files/lock.ts';
import { lstatIfPresent } from '../base/files/read.ts';
import { writeAtomically } from '../base/files/write.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { git, gitBytes, gitRecords } from '../base/git/git.ts';
import { BEADS_FOLDER, findBeads } from './beads/folder.ts';
import { asidePath, lockPath } from './paths.ts';

const UNMERGED = /U|AA|DD/;
const busy = new Set<string>();

const gitOn = ({ root }: Checkout, args: string[], paths: string[]) =>
  git(root, ['--literal-pathspecs', ...args, '--', ...paths]);

/** Runs `work`, which may switch and merge branches, and then puts the plan files back as they were. */
export async function withPlanFilesAside<T>(
  checkout: Checkout,
  planPaths: string[],
  work: () => Promise<T>,
): Promise<T> {
  if (busy.has(checkout.root)) return work();
  busy.add(checkout.root);
  try {
    await withLock(lockPath(checkout), () => setAside(checkout, planPaths));
    return await work();
  } finally {
    busy.delete(checkout.root);
    await withLock(lockPath(checkout), () => putBack(checkout));
  }
}

async function setAside(checkout: Checkout, planPaths: string[]): Promise<void> {
  const { root, gitDir } = checkout;
  await putBack(checkout);
  // bd keeps copies of its data for git, and rewrites them as beads change.
  const exports = findBeads(checkout) ? await gitRecords(root, ['ls-files', '-z', '--', `${BEADS_FOLDER}*.jsonl`]) : [];
  const present = [...planPaths, ...exports].filter(
    (path) => lstatIfPresent(join(root, path))?.isFile() && !existsSync(asidePath(checkout, path)),
  );
  const changes = present.length > 0 ? await changesOf(checkout, present) : new Map<string, string>();
  const paths = [...changes].flatMap(([path, status]) => (UNMERGED.test(status) ? [] : path));
  if (paths.length === 0) return;

  for (const path of paths) copyWhole(join(root, path), asidePath(checkout, path), `${asidePath(checkout)}.tmp`);
  // A staged edit would ride along with the next commit. What a merge in progress has staged is its own.
  if (!existsSync(join(gitDir, 'MERGE_HEAD'))) await gitOn(checkout, ['reset', '--quiet'], paths);
  const tracked = (await gitOn(checkout, ['ls-files', '-z'], paths)).split('\0').filter(Boolean);
  if (tracked.length > 0) await gitOn(checkout, ['checkout-index', '--force', '--index'], tracked);
  for (const path of paths) if (!tracked.includes(path)) rmSync(join(root, path));
}

/** Call it under the plan's lock. A file that a merge left in conflict stays aside until the merge is settled. */
export async function putBack(checkout: Checkout): Promise<void> {
  const paths = filesAside(checkout);
  if (paths.length === 0) return;
  const changes = await changesOf(checkout, paths);
  const ready = paths.filter((path) => !UNMERGED.test(changes.get(path) ?? ''));
  for (const path of ready) {
    if (/^.[M?!]/.test(changes.get(path) ?? '')) await absorbEdits(checkout, path);
  }
  for (const path of ready) {
    const target = join(checkout.root, path);
    copyWhole(asidePath(checkout, path), target, `${target}.yah-tmp`);
    rmSync(asidePath(checkout, path));
  }
}

function filesAside(checkout: Checkout): string[] {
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
  const status = ['status', '--porcelain', '-z', '--no-renames', '--ignored=traditional', '-uall'];
  const records = (await gitOn(checkout, status, paths)).split('\0');
  return new Map(
    records.map((record) => [record.slice(3), record.slice(0, 2)] as const).filter(([path]) => paths.includes(path)),
  );
}

/** With its mode, and never half there. */
function copyWhole(from: string, to: string, draft: string): void {
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, draft);
  renameSync(draft, to);
}
