// GitHub is asked by a process of its own, which outlives whoever started it. So nobody has to wait for the answer.
import type { ChildProcess } from 'node:child_process';
import { spawn } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeCache } from '../../base/files/cache.ts';
import { readIfPresent, readJsonIfSound } from '../../base/files/read.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import { type PullCache, pullCachePath, readPullCache } from './pull-cache.ts';

const AT_MOST_EVERY_MS = 60_000;
/** A view waits this long. A command that acts on the answer waits until the refresh itself gives up. */
export const VIEW_PATIENCE_MS = 3_000;
const FULL_PATIENCE_MS = 30_000;

const STILL_WAITING = 'GitHub has not answered yet, so pull requests may have changed. Run yah where again.';

const lastTryPath = (checkout: Checkout) => `${pullCachePath(checkout)}.tried`;

/** Starts a refresh, unless one was started for this branch within the last minute. */
export function refreshInBackground(checkout: Checkout, now: number): void {
  const last = readJsonIfSound(lastTryPath(checkout)) as { at: number; branch?: string } | undefined;
  if (last && last.branch === currentBranch(checkout) && Math.abs(now - last.at) < AT_MOST_EVERY_MS) return;
  startRefresh(checkout, now)?.unref();
}

/** Waits for GitHub, then settles for what is cached while the refresh goes on. */
export async function freshPulls(checkout: Checkout, patienceMs = FULL_PATIENCE_MS): Promise<PullCache | undefined> {
  const child = startRefresh(checkout, Date.now());
  if (!child) return undefined;
  const answered = await new Promise((resolve) => {
    // Unlike 'exit', this also comes when the process could not be started.
    child.on('close', () => resolve(true));
    setTimeout(resolve, patienceMs, false).unref();
  });
  child.unref();
  const cache = readPullCache(checkout);
  return answered ? cache : { v: 1, pulls: [], asked: [], ...cache, problem: STILL_WAITING };
}

function startRefresh(checkout: Checkout, now: number): ChildProcess | undefined {
  // An origin that is a folder is not GitHub, and that much is known without starting anything.
  const config = readIfPresent(join(checkout.commonDir, 'config')) ?? '';
  if (
    !process.env.GITHUB_REPOSITORY &&
    !/\[remote "origin"\][^[]*?\burl\s*=\s*(?![/.]|[a-z]:[\\/]|file:)\S/i.test(config)
  )
    return undefined;
  try {
    writeCache(lastTryPath(checkout), { at: now, branch: currentBranch(checkout) });
  } catch {
    // With nowhere to keep the answer, there is no point in asking.
    return undefined;
  }
  return startDetached('yah.cjs', ['where', '--refresh', '--cwd', checkout.root]);
}

/** Starts one of the plugin's bundles as a process that outlives this one. It only fills caches, so it may fail. */
export function startDetached(bundle: string, args: string[]): ChildProcess {
  // Not in the checkout, since Windows will not remove a folder that a process is in.
  const options = { cwd: tmpdir(), detached: true, stdio: 'ignore', windowsHide: true } as const;
  return spawn(process.execPath, [pluginPath('dist', bundle), ...args], options).on('error', () => {});
}
