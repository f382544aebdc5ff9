// Tells the uncommitted changes that a run left from a person's. The record sits in the working tree's git folder.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeCache } from '../../base/files/cache.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { type Change, readWorkingState } from '../../base/git/files.ts';
import { planPaths } from '../../plan/store.ts';
import { stampOf, staysUncommitted } from '../../workspace/guard/never-commit.ts';
import { changedInAPause, forgetPauses, pausesPath } from '../../workspace/guard/pauses.ts';

/**
 * `work` is a session's or a merge's. `litter` is a new file that appeared while a check, a lifecycle command or a
 * switch of branch ran, or between a session's tool calls. `foreign` is a person's.
 */
type Origin = 'work' | 'litter' | 'foreign';

/** What each kind of writer's new files count as, and its changes to tracked ones. Absent, they may be a person's. */
const WRITERS = {
  work: { added: 'work', changed: 'work' },
  command: { added: 'litter', changed: 'work' },
  litter: { added: 'litter', changed: undefined },
} as const;
type Writer = keyof typeof WRITERS;

interface Leftovers {
  /** Set while something of the run may be writing. */
  writing?: Writer;
  /** `isStray` is for litter from between a session's tool calls, which no check or command would make again. */
  files: Record<string, { stamp: string; origin: Origin; isStray?: boolean }>;
}

export type Uncommitted = Record<Origin, string[]>;

const recordPath = ({ gitDir }: Checkout) => join(gitDir, 'yah-leftovers.json');
const readRecord = (checkout: Checkout) => (readJsonIfSound(recordPath(checkout)) ?? { files: {} }) as Leftovers;

export async function readUncommitted(checkout: Checkout): Promise<Uncommitted> {
  const { files } = readRecord(checkout);
  const uncommitted: Uncommitted = { work: [], litter: [], foreign: [] };
  for (const { path } of await committableChanges(checkout)) {
    const left = files[path];
    uncommitted[left?.stamp === stampOf(checkout.root, path).stamp ? left.origin : 'foreign'].push(path);
  }
  return uncommitted;
}

/** A report, say, or a person's file. None goes into a commit unless a session writes it again. */
export function litterIn(checkout: Checkout): string[] {
  return Object.entries(readRecord(checkout).files).flatMap(([path, { stamp, origin }]) =>
    origin === 'litter' && stamp === stampOf(checkout.root, path).stamp ? path : [],
  );
}

export function straysIn(checkout: Checkout): string[] {
  const { files } = readRecord(checkout);
  return litterIn(checkout).filter((path) => files[path]?.isStray);
}

/** Something of a run has written here, and what it left is not on record. */
export const isUnrecorded = (checkout: Checkout) => readRecord(checkout).writing !== undefined;

/** What has changed between the tool calls of the session that is going, and so not by its hand. */
export async function othersEdits(checkout: Checkout): Promise<string[]> {
  return inAPause(checkout, await committableChanges(checkout));
}

function inAPause({ gitDir, root }: Checkout, changes: Change[]): string[] {
  const paths = changes.map(({ path }) => path);
  return changedInAPause(pausesPath(gitDir), root, paths);
}

/** Runs `write`, and takes what changes meanwhile for the run's own. If the driver dies, recovery does that. */
export async function asOwnChanges<T>(checkout: Checkout, writer: Writer, write: () => Promise<T>): Promise<T> {
  // A full disk may have kept the last spell from ending.
  await recordLeftovers(checkout);
  forgetPauses(pausesPath(checkout.gitDir));
  // The other writers start only where nothing is foreign. A command such as on_stop runs regardless.
  if (writer === 'command') recordAs(checkout, 'foreign', (await readUncommitted(checkout)).foreign);
  writeCache(recordPath(checkout), { ...readRecord(checkout), writing: writer });
  try {
    return await write();
  } finally {
    await recordLeftovers(checkout);
  }
}

/** Ends a spell of writing. A file touched after `until`, when the run was last seen alive, is a person's. */
export async function recordLeftovers(checkout: Checkout, until = Number.POSITIVE_INFINITY): Promise<void> {
  const { writing, files: before } = readRecord(checkout);
  if (!writing) return;
  const files: Leftovers['files'] = {};
  const changes = await committableChanges(checkout);
  const others = new Set(inAPause(checkout, changes));
  for (const { path, status } of changes) {
    const { stamp, touched } = stampOf(checkout.root, path);
    const earlier = before[path];
    const isNew = status === 'added' && (!others.has(path) || earlier?.origin !== 'work');
    const origin = WRITERS[others.has(path) ? 'litter' : writing][isNew ? 'added' : 'changed'];
    const isStray = origin === 'litter' && (others.has(path) || earlier?.isStray);
    if (earlier?.stamp === stamp) files[path] = earlier;
    else if (origin && touched <= until) files[path] = { stamp, origin, isStray };
  }
  if (Object.keys(files).length > 0) writeCache(recordPath(checkout), { files });
  else rmSync(recordPath(checkout), { force: true });
  forgetPauses(pausesPath(checkout.gitDir));
}

export function recordAs(checkout: Checkout, origin: Origin, paths: string[]): void {
  const { files } = readRecord(checkout);
  for (const path of paths) files[path] = { stamp: stampOf(checkout.root, path).stamp, origin };
  writeCache(recordPath(checkout), { files });
}

/** The uncommitted changes that a commit would take, the plan's files aside. */
export async function committableChanges(checkout: Checkout): Promise<Change[]> {
  const [{ changes }, planFiles] = await Promise.all([readWorkingState(checkout), planPaths(checkout)]);
  return changes.filter((change) => !staysUncommitted(change, planFiles));
}
