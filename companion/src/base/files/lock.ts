import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { Refusal } from '../errors.ts';

// Waits longer than a dead holder's lock takes to go stale.
const patience = { stale: 10_000, retries: { retries: 400, minTimeout: 10, maxTimeout: 100, randomize: true } };

/** Runs `work` while no other process holds the lock named by `path`, which need not exist. */
export async function withLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  const release = await lock(path, { ...patience, realpath: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ELOCKED') throw error;
    throw new Refusal(`Another yah process still holds ${path}.lock. Try again when it has finished.`);
  });
  try {
    return await work();
  } finally {
    await release();
  }
}
