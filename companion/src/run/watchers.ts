// The runs that only wait. Each plan has at most one, the newest.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { identify, isRunning, type ProcessId } from '../agents/processes.ts';
import { writeCache } from '../base/files/cache.ts';
import { ifPresent, readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import { fnv1a } from '../base/text/hash.ts';

const readWatcher = (path: string) =>
  z.object({ pid: z.number(), started: z.string() }).safeParse(readJsonIfSound(path)).data;

export async function registerWatcher(checkout: Checkout, plan: string) {
  const path = repoData(checkout, 'watchers', `${fnv1a(plan) >>> 0}.json`);
  writeCache(path, (await identify(process.pid)) ?? { pid: process.pid, started: '' });
  const isReplaced = () => readWatcher(path)?.pid !== process.pid;
  return { isReplaced, leave: () => isReplaced() || rmSync(path, { force: true }) };
}

/** Strikes them all off, which ends even one that no signal reaches, and answers with those that are alive. */
export async function dismissWatchers(checkout: Checkout): Promise<ProcessId[]> {
  const folder = repoData(checkout, 'watchers');
  const watchers = (ifPresent(() => readdirSync(folder)) ?? []).flatMap(
    (name) => readWatcher(join(folder, name)) ?? [],
  );
  rmSync(folder, { recursive: true, force: true });
  const alive = await Promise.all(watchers.map(isRunning));
  return watchers.filter((_, index) => alive[index]);
}
