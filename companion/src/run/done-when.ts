import { basename } from 'node:path';
import { type PlannedPhase, readPlanFile } from '../plan/plan-file.ts';
import { firstStated, impliedDoneWhen } from '../proof/kinds/done-when.ts';
import { plannedPhase, type Turn } from './context.ts';
import { needsYou } from './stop.ts';

export const statedDoneWhen = (turn: Turn) => firstStated(plannedPhase(turn)?.doneWhen, turn.progress.doneWhen);

export function doneWhenOf(turn: Turn): string | undefined {
  return statedDoneWhen(turn) ?? (turn.rules.inPlan ? impliedDoneWhen(turn.view.phase) : undefined);
}

/** The plan file is a person's, so it is not put back. They look before anything is held to what it now says. */
export function refuseMovedBar(turn: Turn, toolCalls: string[]): void {
  const { run, survey, view } = turn;
  const { path } = survey.planFile ?? {};
  if (!path || !toolCalls.some((call) => call.includes(basename(path)))) return;
  const { label } = view.phase;
  const now = readPlanFile(run.project.checkout, run.scope.plan)?.phases.find((each) => each.label === label);
  const barOf = (planned?: PlannedPhase) => JSON.stringify([planned?.doneWhen, planned?.cap]);
  if (barOf(now) !== barOf(plannedPhase(turn)))
    throw needsYou(`A slice of ${label} changed its own done-when or cap in ${path}. Check that, and run again.`);
}
