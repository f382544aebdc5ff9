// A run that outlives its terminal: starting one, watching one, ending one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, createReadStream, existsSync, openSync, readFileSync, rmSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, type ProcessId } from '../agents/processes.ts';
import { EXIT, Refusal } from '../base/errors.ts';
import { withLock } from '../base/files/lock.ts';
import { type Checkout, findCheckout, repoData } from '../base/git/checkout.ts';
import { clearUpDeadRun, dismissWatchers, isOutOfSight, liveClaim } from './claim.ts';
import { newRunStem } from './records/log.ts';
import type { Screen } from './reporter.ts';
import { describeRun, readRunStatus, saveRunStatus } from './status.ts';
import { GO_ON, refused } from './stop.ts';

const FOLLOW_MS = 250;
const STOP_PATIENCE_MS = 15_000;
/** A run that is going to stop at once, on a cap or a question, does so within this. */
const EARLY_STOP_MS = 1_500;
/** Less than the two minutes after which a session's Bash tool ends a command. */
const START_PATIENCE_MS = 90_000;
const HOW_TO_WATCH = 'Watch it with `yah run --follow`, or end it with `yah run --stop`.';

/** Starts this same command again in a session of its own, and answers once that run is under way or has stopped. */
export async function detach(
  checkout: Checkout,
  args: string[],
): Promise<{ exit: number; text: string; isGoing: boolean }> {
  if (process.env.SANDBOX_RUNTIME) {
    throw refused(
      "No run was started. This command is inside Claude Code's sandbox, which ends all that it starts. Run it again with the sandbox off for that one command, or run `yah run --plan --detach` in a terminal.",
    );
  }
  const stem = newRunStem(checkout);
  const output = openSync(`${stem}.out`, 'a', 0o600);
  const child = spawn(process.execPath, [...args, '--detached-as', stem], {
    detached: true,
    stdio: ['ignore', output, output, 'ipc'],
    windowsHide: true,
  });
  closeSync(output);
  let hasStarted = false;
  const started = once(child, 'message').then(() => {
    hasStarted = true;
    return sleep(EARLY_STOP_MS);
  });
  const exited = once(child, 'exit').then(([code]) => Number(code ?? EXIT.broke));
  const exit = await Promise.race([exited, started, sleep(START_PATIENCE_MS, undefined, { ref: false })]);
  if (exit !== undefined) {
    const text = readFileSync(`${stem}.out`, 'utf8').trim();
    // Only the newest runs keep their files, so a refusal must not count as one.
    if (!existsSync(`${stem}.log`)) rmSync(`${stem}.out`);
    return { exit, text, isGoing: false };
  }
  if (child.connected) child.disconnect();
  child.unref();
  const standing = hasStarted
    ? 'The run has started.'
    : "The run is still trying the project's checks on the trunk. It builds nothing unless they pass, and notifies you if not.";
  return { exit: EXIT.done, isGoing: true, text: `${standing} ${HOW_TO_WATCH}\nLog: ${stem}.log` };
}

/** Shows a run's output as it comes, and answers with its exit code. */
export async function follow(here: Checkout, screen: Screen): Promise<number> {
  const checkout = findCheckout((await liveClaim(here))?.root ?? here.root) ?? here;
  let run = readRunStatus(checkout);
  if (!run) throw new Refusal('No run has been started here in the last three days. Start one with `yah run --plan`.');
  let [path, shown] = ['', 0];
  for (; run; run = readRunStatus(checkout)) {
    const detached = run.log.replace(/\.log$/, '.out');
    const source = existsSync(detached) ? detached : run.log;
    if (source !== path) [path, shown] = [source, 0];
    const fresh = existsSync(path) ? await buffer(createReadStream(path, { start: shown })) : Buffer.alloc(0);
    const whole = fresh.subarray(0, fresh.lastIndexOf('\n') + 1);
    shown += whole.length;
    for (const line of whole.toString().split('\n').slice(0, -1)) screen.line(line);
    screen.status(run.state === 'running' ? run.activity : '');
    if (run.state === 'died') screen.line(`[yah] ${describeRun(run)}. ${GO_ON}`);
    if (run.state !== 'running') break;
    await sleep(FOLLOW_MS);
  }
  return run?.exit ?? EXIT.broke;
}

/** Ends the repository's run and all under it, and those that only wait. Answers whether there was one. */
export async function stopRun(here: Checkout): Promise<boolean> {
  const claim = await liveClaim(here);
  if (claim && isOutOfSight(claim)) {
    throw new Refusal(
      'The run was started in another container or sandbox, where no signal from here reaches. Run `yah run --stop` there.',
    );
  }
  if (claim && !(await endDriver(claim.driver, 'SIGTERM'))) await endDriver(claim.driver, 'SIGKILL');
  const watchers = await dismissWatchers(here);
  for (const watcher of watchers) await endDriver(watcher, 'SIGTERM');
  await withLock(repoData(here, 'run.json'), async () => {
    if (await liveClaim(here)) return;
    await clearUpDeadRun(here);
  });
  const checkout = claim && findCheckout(claim.root);
  const run = checkout && readRunStatus(checkout);
  if (checkout && run && run.id === claim.id && (run.exit ?? EXIT.interrupted) === EXIT.interrupted) {
    saveRunStatus(checkout, { ...run, exit: EXIT.interrupted, reason: 'ended by yah run --stop' });
  }
  return claim !== undefined || watchers.length > 0;
}

async function endDriver(driver: ProcessId, signal: NodeJS.Signals): Promise<boolean> {
  if (await isRunning(driver)) process.kill(driver.pid, signal);
  const deadline = Date.now() + STOP_PATIENCE_MS;
  while (await isRunning(driver)) {
    if (Date.now() > deadline) return false;
    await sleep(50);
  }
  return true;
}
