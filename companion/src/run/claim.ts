// Which processes are using a repository. One run works at a time, since all its working trees share one plan and one set of
// branches. Beside it, each plan may have one run that only waits for reviews.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { endProcesses, identify, isRunning, type ProcessId, waitThenEnd } from '../agents/processes.ts';
import { writeCache } from '../base/files/cache.ts';
import { withLock } from '../base/files/lock.ts';
import { ifPresent, readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import { pluginPath } from '../base/plugin-files.ts';
import { pidSpace } from '../base/processes.ts';
import { fnv1a } from '../base/text/hash.ts';
import { removeReviewCopies } from '../proof/judge/review-copy.ts';
import { takeLeftCommits } from '../workspace/branches.ts';
import { settleSpend } from './records/spend.ts';
import { startHeartbeat } from './status.ts';
import { refused } from './stop.ts';

const processSchema = z.object({ pid: z.number(), started: z.string() });
const claimSchema = z.object({
  id: z.string(),
  root: z.string(),
  driver: processSchema,
  watchdog: processSchema.optional(),
  pidSpace: z.string(),
  /** `--watch` started it. Such a run is usually short, so another run waits for it before refusing. */
  isResumed: z.boolean().optional(),
});
export type RunClaim = z.infer<typeof claimSchema>;

const HEARTBEAT_MS = 1_000;
const LONGEST_SILENCE_MS = 30_000;
const RESUMED_PATIENCE_MS = 30_000;
const GIT_PATIENCE_MS = 20_000;

const claimPath = (checkout: Checkout) => repoData(checkout, 'run.json');
const readClaim = (checkout: Checkout) => claimSchema.safeParse(readJsonIfSound(claimPath(checkout))).data;

const lastHeartbeat = (checkout: Checkout) => statSync(claimPath(checkout), { throwIfNoEntry: false })?.mtimeMs ?? 0;

export async function liveClaim(checkout: Checkout): Promise<RunClaim | undefined> {
  const claim = readClaim(checkout);
  if (!claim) return undefined;
  const isLive = isOutOfSight(claim)
    ? Date.now() - lastHeartbeat(checkout) < LONGEST_SILENCE_MS
    : await isRunning(claim.driver);
  return isLive ? claim : undefined;
}

/** Its processes are in a container or outside this one, so only its heartbeat shows that it is alive. */
export const isOutOfSight = (claim: RunClaim) => claim.pidSpace !== pidSpace();

/** Takes the repository for this process, after clearing up behind a run that died. */
export async function claimRepository(
  checkout: Checkout,
  { isResumed = false } = {},
): Promise<{ id: string; release(): Promise<void> }> {
  const deadline = Date.now() + RESUMED_PATIENCE_MS;
  while (Date.now() < deadline && (await liveClaim(checkout))?.isResumed) await sleep(250);
  return withLock(claimPath(checkout), async () => {
    const other = await liveClaim(checkout);
    if (other) {
      throw refused(
        `A run is already going in ${other.root}. Watch it with \`yah run --follow\`, or end it with \`yah run --stop\`.`,
      );
    }
    await clearUpDeadRun(checkout);

    const id = randomUUID();
    // It learns of the driver's death, however sudden, when its stdin closes.
    const watchdog = spawn(process.execPath, [pluginPath('dist', 'yah.cjs'), 'run', '--watchdog', id], {
      cwd: checkout.root,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      windowsHide: true,
    });
    // Without this, a run that fails to write its claim could not exit: it and its watchdog would wait for each other.
    watchdog.unref();
    const [driver, watching] = await Promise.all([identify(process.pid), identify(watchdog.pid)]);
    const processes = { driver, watchdog: watching, pidSpace: pidSpace() };
    writeCache(claimPath(checkout), { id, root: checkout.root, ...processes, isResumed });
    process.env.YAH_DRIVER = id;
    const heartbeat = startHeartbeat(claimPath(checkout), HEARTBEAT_MS);
    return {
      id,
      async release() {
        // A check or a lifecycle command can start something that leaves its process group.
        await endProcesses({ mark: `YAH_RUN=${id}` });
        clearInterval(heartbeat);
        rmSync(claimPath(checkout), { force: true });
        watchdog.kill('SIGKILL');
      },
    };
  });
}

/** Waits for a dead run's watchdog, and does its job if it died too. */
export async function clearUpDeadRun(checkout: Checkout): Promise<void> {
  const dead = readClaim(checkout);
  if (!dead) return;
  const deadline = Date.now() + 2 * GIT_PATIENCE_MS;
  while (dead.watchdog && Date.now() < deadline && (await isRunning(dead.watchdog))) await sleep(25);
  await recover(checkout, dead.id, lastHeartbeat(checkout));
}

/** Ends a dead run's agents, takes what they committed, and counts what they spent. */
export async function recover(checkout: Checkout, id: string, lastSeen: number): Promise<void> {
  const hadAgents = await endProcesses({ mark: `YAH_RUN=${id}` });
  // The driver's own git commands are left to finish, since a killed one could leave a clone half checked out.
  const hadCommands = await waitThenEnd({ mark: `YAH_DRIVER=${id}` }, GIT_PATIENCE_MS);
  if (readClaim(checkout)?.id !== id) return;
  const until = hadAgents || hadCommands ? Date.now() : lastSeen;
  await removeReviewCopies(checkout);
  settleSpend(id, until);
  await takeLeftCommits(checkout);
  rmSync(claimPath(checkout), { force: true });
}

const readWatcher = (path: string) => processSchema.safeParse(readJsonIfSound(path)).data;

const watcherPath = (checkout: Checkout, plan: string) => repoData(checkout, 'watchers', `${fnv1a(plan) >>> 0}.json`);

/** What follows an edit of a plan: a run takes it up by itself, or the person starts one with `command`. */
export async function howThePlanGoesOn(checkout: Checkout, plan: string, command: string): Promise<string> {
  const watcher = readWatcher(watcherPath(checkout, plan));
  if (watcher && (await isRunning(watcher))) return 'The run of this plan takes this up by itself.';
  if (await liveClaim(checkout))
    return `A run is going, so start no other. If it ends without this, use \`${command}\`.`;
  return `No run is going or waiting here. Go on with \`${command}\`.`;
}

export async function registerWatcher(checkout: Checkout, plan: string) {
  const path = watcherPath(checkout, plan);
  writeCache(path, (await identify(process.pid)) ?? { pid: process.pid, started: '' });
  const isReplaced = () => readWatcher(path)?.pid !== process.pid;
  return { isReplaced, leave: () => isReplaced() || rmSync(path, { force: true }) };
}

/** Removes the record of every waiting run, which ends even one that no signal reaches. Answers with those still alive. */
export async function dismissWatchers(checkout: Checkout): Promise<ProcessId[]> {
  const folder = repoData(checkout, 'watchers');
  const watchers = (ifPresent(() => readdirSync(folder)) ?? []).flatMap(
    (name) => readWatcher(join(folder, name)) ?? [],
  );
  rmSync(folder, { recursive: true, force: true });
  const alive = await Promise.all(watchers.map(isRunning));
  return watchers.filter((_, index) => alive[index]);
}
