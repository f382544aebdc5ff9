// Caches take no lock. Each file is replaced in one step and carries the key that it was built for,
// so a reader sees a whole answer to its own question or none, and a lost race only costs a rebuild.

import { join } from 'node:path';
import { quietly } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { buildStamp } from '../base/plugin-files.ts';

/** In the working tree's own git folder, which `git status` never sees and `git worktree remove` clears. */
export function cachePath({ gitDir }: Checkout, name: string): string {
  return join(gitDir, 'yah', 'cache', name);
}

/** The value stored under `key` by this build of yah. */
export function readRepoCache<T>(checkout: Checkout, name: string, key = ''): T | undefined {
  const stored = readJsonIfSound(cachePath(checkout, name)) as { key?: string; value?: T } | null | undefined;
  return stored?.key === withBuild(key) ? stored.value : undefined;
}

/** A read-only checkout works without a cache. */
export function writeRepoCache(checkout: Checkout, name: string, value: unknown, key = ''): void {
  quietly(() => writeCache(cachePath(checkout, name), { key: withBuild(key), value }));
}

/** The value stored under `key`, or else a new one, which is then stored. */
export async function cachedOr<T>(
  checkout: Checkout,
  name: string,
  key: string,
  compute: () => Promise<T>,
): Promise<T> {
  const cached = readRepoCache<T>(checkout, name, key);
  if (cached) return cached;
  const value = await compute();
  writeRepoCache(checkout, name, value, key);
  return value;
}

/** What another version of yah worked out may be wrong or have another shape. */
function withBuild(key: string): string {
  return `${buildStamp()} ${key}`;
}
