// A session can work for an hour, and meanwhile a person may merge or close its pull request, or drop its phase.
import { setTimeout as sleep } from 'node:timers/promises';
import { readPulls } from '../../../action/src/github/pulls.ts';
import { readBranchRecords, recordsOfPlan } from '../plan/branch-records.ts';
import type { StepContext } from './context.ts';
import { PullWatcher } from './pull-watcher.ts';

const LOOK_MS = 5_000;

/** Waits until the phase's work is no longer wanted, and answers with why. Rejects when `signal` ends the wait. */
export async function untilUnwanted({ run, view }: StepContext, signal: AbortSignal): Promise<string> {
  const { checkout, github } = run.project;
  const watcher = github && new PullWatcher(github);

  async function whyUnwanted(): Promise<string | undefined> {
    const records = recordsOfPlan(readBranchRecords(checkout), run.scope.stack.planTitle);
    const isDropped = records.some(({ branch, isDropped }) => branch === view.phase.branch && isDropped);
    if (isDropped && !view.record?.isDropped) return 'it was dropped from the plan';
    const numbers = view.pull ? [view.pull.number] : [];
    if (!github || numbers.length === 0 || !(await watcher?.hasChanged(numbers))) return undefined;
    const [pull] = await readPulls(github, { numbers });
    // GitHub also closes a pull request whose base is deleted, and the Action then restores it.
    const hasEnded = pull?.state === 'merged' || (pull?.state === 'closed' && pull.base.tip);
    return hasEnded ? `#${pull.number} was ${pull.state}` : undefined;
  }

  for (;;) {
    await sleep(LOOK_MS, undefined, { signal });
    // A failed look must not end a session that has been paid for.
    const why = await whyUnwanted().catch(() => watcher?.tryAgainLater());
    signal.throwIfAborted();
    if (why) return why;
  }
}
