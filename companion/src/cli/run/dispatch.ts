// What each form of `yah run` does. Only the form asked for is loaded.

import { resolve } from 'node:path';
import { finished } from 'node:stream/promises';
import { EXIT, messageOf } from '../../base/errors.ts';
import { expandHome, pathFromTop } from '../../base/files/paths.ts';
import { type Checkout, requireCheckout } from '../../base/git/checkout.ts';
import type { RunFlags, RunOptions } from '../../run/options.ts';
import { readRunStatus } from '../../run/status.ts';
import { nextLine, refused } from '../../run/stop.ts';
import { findProject } from '../../session/where/projects.ts';
import type { CommonOptions } from '../command.ts';
import { notify, report } from '../output.ts';
import { interruption, terminalScreen } from '../screen.ts';

interface Flags extends CommonOptions, Partial<RunFlags> {
  continue?: boolean;
  project?: string;
  dryRun?: boolean;
  detach?: boolean;
  follow?: boolean;
  stop?: boolean;
  spend?: number;
  appetiteHint?: number;
  detachedAs?: string;
  watchdog?: string;
}

/** Answers with the exit code. */
export async function dispatch(target: string | undefined, flags: Flags): Promise<number> {
  if (flags.spend || flags.appetiteHint) return showBooks(flags);
  const checkout = checkoutOf(flags);
  if (flags.watchdog) return clearUpAfter(checkout, flags.watchdog);
  if (flags.follow && !flags.detach)
    return (await import('../../run/background.ts')).follow(checkout, terminalScreen());
  if (flags.dryRun) {
    const { dryRun, renderDryRun } = await import('../../run/dry-run.ts');
    report(flags, await dryRun(checkout, optionsOf(checkout, target, flags)), renderDryRun);
    return EXIT.done;
  }
  if (process.env.YAH_RUN)
    throw refused('A session of a run can neither start nor stop a run. End your slice with `yah wrap`.');
  if (flags.stop) {
    const stopped = await (await import('../../run/background.ts')).stopRun(checkout);
    report(flags, { stopped }, () =>
      stopped
        ? 'The run has ended. Its unfinished work is kept: go on with `yah run --continue`.'
        : 'No run is going here.',
    );
    return EXIT.done;
  }
  if (flags.detach && !flags.detachedAs) {
    const { detach, follow } = await import('../../run/background.ts');
    const { exit, text, isGoing } = await detach(checkout, process.argv.slice(1));
    if (exit === EXIT.refused && !flags.json) notify(text);
    else report(flags, { exit, text }, () => text);
    return isGoing && flags.follow ? follow(checkout, terminalScreen()) : exit;
  }
  return start(checkout, optionsOf(checkout, target, flags), flags);
}

async function start(checkout: Checkout, options: RunOptions, { json, detachedAs }: Flags): Promise<number> {
  const signal = interruption();
  const run = options.watch
    ? (await import('../../run/watch.ts')).watchUntilLanded
    : (await import('../../run/run.ts')).runToItsStop;
  const screen = json
    ? { line: (text: string) => void process.stderr.write(`${text}\n`), status() {} }
    : terminalScreen();
  // Whoever detached it is waiting to hear this, and may have gone.
  const onStarted = () => process.connected && process.send?.('started', () => process.channel?.unref());
  const stop = await run(checkout, options, { screen, signal, stem: detachedAs, onStarted });
  if (json) report({ json }, { exit: stop.exit, reason: stop.reason, next: nextLine(stop) }, () => '');
  else if (process.stdout.isTTY) process.stdout.write('\x07');
  return stop.exit;
}

async function clearUpAfter(checkout: Checkout, id: string): Promise<number> {
  const { recover } = await import('../../run/claim.ts');
  await finished(process.stdin.resume()).catch(() => {});
  await recover(checkout, id, Date.now());
  return EXIT.done;
}

async function showBooks(flags: Flags): Promise<number> {
  const [{ readSpend }, { appetiteHint, renderSpend, spendReport }, { readUsageLog }] = await Promise.all([
    import('../../run/records/spend.ts'),
    import('../../run/reports/spend.ts'),
    import('../../agents/usage/log.ts'),
  ]);
  if (flags.spend) report(flags, spendReport(readSpend(), readUsageLog(), flags.spend), renderSpend);
  else
    report(
      flags,
      appetiteHint(readSpend(), flags.appetiteHint ?? 1),
      ({ usd, hours }) => `appetite: $${usd} and ${hours}h`,
    );
  return EXIT.done;
}

function checkoutOf({ project, cwd }: Flags): Checkout {
  try {
    return requireCheckout(project ? findProject(project).path : cwd);
  } catch (error) {
    throw refused(messageOf(error));
  }
}

function workspaceFolder(checkout: Checkout, folder: string): string {
  if (pathFromTop(checkout, folder) === undefined) return folder;
  throw refused(`${folder} is inside the checkout, where its tools would find the clones. Name a folder outside it.`);
}

function optionsOf(checkout: Checkout, target: string | undefined, flags: Flags): RunOptions {
  const last = flags.continue ? readRunStatus(checkout, 0)?.options : undefined;
  if (flags.continue && !last)
    throw refused('There is no earlier run here to continue. Start one with `yah run --plan`.');
  const { until, watch, mode, jobs, worktree, iterations, budget, agent, model, pluginDir } = flags;
  const given = Object.entries({
    target: target || undefined,
    until,
    watch,
    mode,
    jobs,
    worktree:
      typeof worktree === 'string' ? workspaceFolder(checkout, resolve(flags.cwd, expandHome(worktree))) : worktree,
    iterations,
    budget,
    agent,
    model,
    pluginDir,
  });
  const isWholePlan = Boolean(flags.plan || until || last?.plan || (!target && !last && (mode || jobs || watch)));
  const defaults: RunOptions = { plan: false, mode: 'auto', jobs: 1 };
  return {
    ...defaults,
    ...last,
    // A model's name means nothing to the other program.
    ...(agent && agent !== last?.agent && { model: undefined }),
    ...Object.fromEntries(given.filter(([, value]) => value !== undefined)),
    plan: isWholePlan,
  };
}
