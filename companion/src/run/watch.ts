// `yah run --watch`: an ordinary run, and then another each time that something happens to its stack. In between it holds
// nothing, so the machine may sleep, and the person may work on the stack by hand or run another plan.
import { setTimeout as sleep } from 'node:timers/promises';
import { BUILD_WORKFLOW_FILE } from '../../../action/src/rails/names.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { counted } from '../base/text/wording.ts';
import { approvedPlansPath, stampOf, stateSources } from '../plan/paths.ts';
import { readPlanFile } from '../plan/plan-file.ts';
import { nextFor, planOf, type State } from '../plan/state.ts';
import { discussionsOf } from '../stack/view.ts';
import { liveClaim, registerWatcher } from './claim.ts';
import type { Run, Survey } from './context.ts';
import { canWait, hasPullsToWatch, stopOfWait } from './decide/watching.ts';
import { isBuiltByRunners } from './hosted/turns.ts';
import type { RunOptions } from './options.ts';
import { PullWatcher } from './pull-watcher.ts';
import { appendLine } from './records/log.ts';
import { type Ended, type Host, runToItsStop } from './run.ts';
import { nextLine, type Stop, stopFor } from './stop.ts';

const LOOK_MS = 2_000;

export async function watchUntilLanded(checkout: Checkout, options: RunOptions, host: Host): Promise<Stop> {
  let last = await runToItsStop(checkout, options, host);
  const { run } = last;
  const { github } = run.project;
  let open = openPulls(last) ?? [];
  if (!github || !hasPullsToWatch(run, last.survey) || !canWait(last)) return last;
  const say = (text: string) => {
    host.screen.line(`[yah] ${text}`);
    appendLine(`${run.stem}.log`, `[yah] ${text}`);
  };
  const announced = (stop: Stop) => {
    say(`stop, exit ${stop.exit}: ${stop.reason}`);
    say(nextLine(stop));
    return stop;
  };
  // The Action starts runners for the same events.
  if (await isBuiltByRunners(run)) {
    say(`${BUILD_WORKFLOW_FILE} answers reviews of this plan from here on, so this run does not wait.`);
    return last;
  }

  const [days, since] = [run.config.run_watch_days, Date.now()];
  const watcher = await registerWatcher(checkout, run.scope.stack.planTitle ?? run.scope.name);
  const [pulls, plan] = [new PullWatcher(github), watchPlan(run)];
  say(`Waiting for reviews and merges, for at most ${counted(days, 'day')}. \`yah run --stop\` ends that.`);

  /** Answers with a stop if the wait ends some other way. */
  async function untilChanged(): Promise<Stop | undefined> {
    await plan.startFrom(last.survey);
    for (let isDue = false; ; await sleep(LOOK_MS, undefined, { signal: host.signal })) {
      if (watcher.isReplaced()) return last;
      isDue ||= (await plan.hasChanged()) || (await pulls.hasChanged(open));
      const stop = stopOfWait(run, Date.now() - since, plan.isGone());
      if (stop) return stop;
      if (isDue && !(await liveClaim(checkout))) return undefined;
    }
  }

  try {
    while (open.length > 0 && canWait(last)) {
      if (!last.survey || last.endsByTheClock) pulls.tryAgainLater();
      const stop = await untilChanged();
      if (stop) return stop === last ? stop : announced(stop);
      last = await runToItsStop(checkout, options, { ...host, stem: run.stem, after: last }).catch((error) => {
        // Another run got in first, or GitHub is out of reach.
        host.signal.throwIfAborted();
        const stop = stopFor(error);
        if (stop.reason !== last.reason) say(stop.reason);
        return { ...stop, run: last.run, state: last.state };
      });
      open = openPulls(last) ?? open;
    }
    return last;
  } catch (error) {
    return announced(stopFor(host.signal.reason ?? error));
  } finally {
    watcher.leave();
  }
}

/** With those that they replaced, where a reviewer may still write. */
const openPulls = ({ survey }: Ended) =>
  survey?.views.flatMap((view) => (view.pull?.state === 'open' ? discussionsOf(view).map(({ number }) => number) : []));

/** Of one plan alone, so that starting another wakes nothing. */
function watchPlan({ project: { checkout }, scope, plan: source }: Run) {
  const title = scope.plan?.title;
  let stamp: string | undefined;
  let summary: string | undefined = '';
  function summaryOf(state: State, planText: string | undefined) {
    const plan = title === undefined ? undefined : planOf(state, title);
    const phases = plan?.phases.map((phase) => [phase.branch, phase.status, nextFor(state, phase)?.text]);
    return plan && JSON.stringify([phases, planText]);
  }
  async function hasChanged(): Promise<boolean> {
    const now = stampOf([...stateSources(checkout), approvedPlansPath(checkout)]);
    if (title === undefined || now === stamp) return false;
    stamp = now;
    const [before, state] = [summary, await source.read()];
    summary = summaryOf(state, readPlanFile(checkout, planOf(state, title))?.text);
    return summary !== before;
  }
  return {
    isGone: () => summary === undefined,
    hasChanged,
    /** From what the last run saw, since the plan may have been revised while that run was ending. */
    async startFrom(survey?: Survey): Promise<void> {
      if (!survey) await hasChanged();
      else if (title !== undefined) [stamp, summary] = [undefined, summaryOf(survey.state, survey.planFile?.text)];
    },
  };
}
