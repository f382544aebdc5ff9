// What yah knows of each clone. The records are in the person's git folder, where no session writes.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { uptime } from 'node:os';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { writeCache } from '../base/files/cache.ts';
import { withLock } from '../base/files/lock.ts';
import { ifPresent, readIfPresent, readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import { isAlive } from '../base/processes.ts';

const recordSchema = z.object({
  name: z.string(),
  kind: z.enum(['build', 'proof']),
  path: z.string(),
  /** The process that is using it. */
  holder: z.number().optional(),
  heldSince: z.number().optional(),
  /** The commit that the driver last checked out there or took from there. Absent until the first checkout has finished. */
  commit: z.string().optional(),
  /** The phase's branch, in a build clone. */
  branch: z.string().optional(),
  /** How long its HEAD's reflog was after the driver's last checkout. What follows is a session's doing. */
  reflogLength: z.number().optional(),
  /** The refs that the driver wrote there. */
  refs: z.array(z.string()).default([]),
  /** The hash of each file that was copied from the person's checkout. */
  given: z.record(z.string(), z.string()).default({}),
  /** The files and folders that setup made, and what it made them from. */
  installed: z.array(z.string()).default([]),
  installedFrom: z.string().optional(),
  /** Its `.git/config` as the driver and setup left it. */
  gitConfig: z.string().optional(),
  /** What is no phase's work: the new files that lifecycle commands wrote, and submodules that the project has dropped. */
  byProducts: z.array(z.string()).default([]),
  /** The submodules that were checked out in a build clone. */
  submodules: z.array(z.string()).default([]),
  /** The files and folders that checks have written in a proof clone. */
  checkOutput: z.array(z.string()).default([]),
});

export type CloneRecord = z.infer<typeof recordSchema>;

const recordsFolder = (checkout: Checkout) => repoData(checkout, 'clones');
const recordPath = (checkout: Checkout, name: string) => join(recordsFolder(checkout), `${name}.json`);

/** Beside the repository, where its test runners and linters do not look. */
export const usualFolder = ({ mainRoot }: Checkout) => `${mainRoot}.worktrees`;

export function cloneAt({ path }: Pick<CloneRecord, 'path'>): Checkout {
  const gitDir = join(path, '.git');
  return { root: path, mainRoot: path, gitDir, commonDir: gitDir };
}

export const alternatesPath = ({ gitDir }: Checkout) => join(gitDir, 'objects', 'info', 'alternates');

export function readRecords(checkout: Checkout): CloneRecord[] {
  const names = ifPresent(() => readdirSync(recordsFolder(checkout))) ?? [];
  return names
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => recordSchema.safeParse(readJsonIfSound(join(recordsFolder(checkout), name))).data ?? [])
    .filter((record) => claimClone(checkout, record));
}

/** Whether the clone is this repository's. A copied repository has the original's records; a moved one keeps its clones. */
function claimClone({ commonDir }: Checkout, record: CloneRecord): boolean {
  const [path, objects] = [alternatesPath(cloneAt(record)), join(commonDir, 'objects')];
  const lender = readIfPresent(path)?.trim() ?? objects;
  if (lender === objects) return true;
  if (existsSync(lender)) return false;
  writeCache(path, `${objects}\n`);
  return true;
}

export const isWhole = (record: CloneRecord) => record.commit !== undefined && existsSync(cloneAt(record).gitDir);

/** A session deleted the git folder, so nothing says which of the files there are its work. */
export const hasLostGitFolder = (record: CloneRecord) =>
  record.kind === 'build' && record.commit !== undefined && existsSync(record.path) && !isWhole(record);

/** A hold from before the machine last started does not count, since another process may have that id by now. */
export function isInUse({ holder, heldSince = Date.now() }: CloneRecord): boolean {
  return holder !== undefined && heldSince > Date.now() - uptime() * 1000 && isAlive(holder);
}

export function saveRecord(checkout: Checkout, record: CloneRecord): void {
  writeCache(recordPath(checkout, record.name), record);
}

export function forgetRecord(checkout: Checkout, { name }: CloneRecord): void {
  rmSync(recordPath(checkout, name), { force: true });
}

/** Has each clone set up afresh when it is next used. */
export function forgetSetup(checkout: Checkout): Promise<void> {
  return withLock(recordsFolder(checkout), async () => {
    for (const record of readRecords(checkout))
      if (!isInUse(record)) saveRecord(checkout, { ...record, installedFrom: undefined });
  });
}

interface WantedClone {
  kind: CloneRecord['kind'];
  folder?: string;
  /** Picks among the clones of that kind that nobody is using. With none picked, a new one is named. */
  choose(free: CloneRecord[]): Promise<CloneRecord | undefined>;
}

/** Marks a clone as this process's, until `release`. */
export function reserve(checkout: Checkout, { kind, folder, choose }: WantedClone): Promise<CloneRecord> {
  return withLock(recordsFolder(checkout), async () => {
    // One whose folder is gone may name a place that is no longer beside the repository, or cannot be made.
    const all = readRecords(checkout).filter((record) => isInUse(record) || existsSync(record.path));
    const chosen = await choose(all.filter((record) => record.kind === kind && !isInUse(record)));
    const hold = { holder: process.pid, heldSince: Date.now() };
    const record = { ...(chosen ?? newRecord(checkout, kind, all, folder)), ...hold };
    saveRecord(checkout, record);
    return record;
  });
}

export function release(checkout: Checkout, record: CloneRecord): void {
  saveRecord(checkout, { ...record, holder: undefined });
}

function newRecord(checkout: Checkout, kind: CloneRecord['kind'], all: CloneRecord[], folder?: string): CloneRecord {
  for (let number = 1; ; number++) {
    const name = `${kind}-${number}`;
    // A folder that the person names may serve several repositories.
    const path = folder ? join(folder, `${basename(checkout.mainRoot)}-${name}`) : join(usualFolder(checkout), name);
    if (!all.some((record) => record.name === name) && !existsSync(path))
      return recordSchema.parse({ name, kind, path });
  }
}
