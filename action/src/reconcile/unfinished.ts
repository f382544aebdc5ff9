// What a run's report says about the things that it could not do.

import { rememberedRefusal } from '../rails/mergeability.ts';
import type { Snapshot } from '../rails/snapshot.ts';
import { freshContentOf } from '../rails/stack-gate.ts';
import { type Attempts, lacksNativeStacks, lacksPermission, mergeTask, type PullTask } from './attempts.ts';
import { describeTask, type Report } from './report.ts';

interface RunEnd {
  /** The tasks that are still due. */
  due: PullTask[];
  hasWritten: boolean;
  dryRun: boolean;
  hasGit: boolean;
}

/** A failure is a problem only if what failed is still to be done: another run may have done it. */
export function noteUnfinished(report: Report, snapshot: Snapshot, attempts: Attempts, ending: RunEnd): void {
  const open = [...snapshot.pulls.values()].filter(({ state }) => state === 'open');
  // A merge that GitHub denied is no longer due once the status comment says so.
  const denied = open.filter((pull) => rememberedRefusal(pull, snapshot)).map(mergeTask);
  const tasks = [...ending.due, ...denied].map((task) => ({ task, error: attempts.failureOf(task) }));
  const left = tasks.filter(({ task, error }) => !lacksNativeStacks(task, error));
  if (left.length < tasks.length) report.notes.push('`native_stacks` is on, but this repository does not have them.');

  const unchecked = open.flatMap((pull) => {
    const failure = ending.hasGit && freshContentOf(pull, snapshot)?.failure;
    return failure ? `Could not check #${pull.number} with git: ${failure}` : [];
  });
  report.problems.push(...unchecked);

  const failures = left.flatMap(({ task, error }) => (error ? { task, error } : []));
  report.readOnly = !ending.hasWritten && failures.length > 0 && failures.every(({ error }) => lacksPermission(error));
  const lines = failures.map(({ task, error }) => `Could not ${describeTask(task)}: ${error.message}`);
  (report.readOnly ? report.notes : report.problems).push(...new Set(lines));

  // A step that is still due and has not failed was overtaken by a change, or GitHub does not show it yet.
  const isUnderWay = ({ kind }: PullTask) =>
    ending.dryRun ? kind === 'read-again' : kind !== 'draw' && kind !== 'dispatch';
  report.unsettled =
    unchecked.length > 0 || left.some(({ task, error }) => (error ? error.passesWithTime : isUnderWay(task)));
}
