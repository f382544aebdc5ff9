// The loop: survey the stack, start the steps that can go, wait for one to end.
import { setTimeout as sleep } from 'node:timers/promises';
import { GitHubError } from '../../../action/src/github/errors.ts';
import { GitFailure } from '../base/git/git.ts';
import { followHandEdits } from '../stack/hand-edits.ts';
import { closeFormerPulls } from '../stack/replace.ts';
import type { Run, Survey } from './context.ts';
import { conclude, finalStop } from './decide/conclusion.ts';
import { stopOfWokenRun } from './decide/watching.ts';
import { Merging } from './merging.ts';
import type { StepRunner } from './step-runner.ts';
import type { Stop } from './stop.ts';
import { takeSurvey } from './survey.ts';

const POLL_MS = { first: 500, longest: 30_000 };
const SURVEY_RETRY_SECONDS = [1, 5, 20, 60, 180, 600];

export interface DriveResult {
  stop: Stop;
  survey: Survey;
}

/** Is given each survey before any step starts from it. Answers false if it has to be taken again. */
type BeforeSteps = (survey: Survey) => Promise<boolean>;

export async function drive(run: Run, steps: StepRunner, beforeSteps: BeforeSteps): Promise<DriveResult> {
  const first = await surveyPatiently(run, steps, beforeSteps);
  const merging = new Merging(run, first);
  let pollMs = POLL_MS.first;
  let workedAt = Date.now();
  try {
    for (let survey = first; ; survey = await surveyPatiently(run, steps, beforeSteps)) {
      const moves = steps.start(survey);
      const hasLanded = await merging.keepUp(survey);
      const { stops } = steps.state;
      const isIdle = steps.isIdle && moves.waiting === 0 && !hasLanded;
      const endWith = (otherwise: Stop) => ({ stop: finalStop(stops, otherwise, merging.merges), survey });
      if (isIdle && (stops.length > 0 || !(await merging.isWorthWaiting(survey)))) {
        return endWith(conclude(run.scope, survey, merging.merges));
      }
      if (!steps.isIdle || hasLanded) workedAt = Date.now();
      const backToWaiting = stopOfWokenRun(run, survey, Date.now() - workedAt);
      if (backToWaiting) return endWith(backToWaiting);
      pollMs = moves.started > 0 || hasLanded ? POLL_MS.first : Math.min(POLL_MS.longest, pollMs * 1.4);
      if (!hasLanded) await steps.pause(isIdle || moves.waiting > 0 ? pollMs : undefined);
      steps.collect();
      run.signal.throwIfAborted();
    }
  } finally {
    await steps.drain();
  }
}

/** Tries again for about a quarter of an hour, so that a dropped connection does not end a run. */
async function surveyPatiently(run: Run, steps: StepRunner, beforeSteps: BeforeSteps): Promise<Survey> {
  for (const seconds of SURVEY_RETRY_SECONDS) {
    try {
      return await surveyAndTidy(run, steps, beforeSteps);
    } catch (error) {
      if (!(error instanceof GitFailure || (error instanceof GitHubError && error.passesWithTime))) throw error;
      run.reporter.say(`${error.message.split('\n', 1)[0]} Trying again in ${seconds} s.`);
      await sleep(seconds * 1000, undefined, { signal: run.signal });
    }
  }
  return surveyAndTidy(run, steps, beforeSteps);
}

/** A pull request that a revision took out of the plan belongs to no phase, so no step would close it. */
async function surveyAndTidy(run: Run, steps: StepRunner, beforeSteps: BeforeSteps): Promise<Survey> {
  const state = await run.plan.read();
  const { planTitle } = run.scope.stack;
  for (const line of await followHandEdits(run.project.checkout, state, planTitle)) run.reporter.say(line);
  const survey = await takeSurvey(run, steps.state, state);
  if (!(await beforeSteps(survey))) return surveyAndTidy(run, steps, beforeSteps);
  for (const line of await closeFormerPulls(run.project, planTitle, survey.views)) run.reporter.say(line);
  return survey;
}
