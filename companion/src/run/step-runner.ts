// Starts the steps that can go, and folds their events into the run's state.
import { setTimeout as sleep } from 'node:timers/promises';
import { GitHubError } from '../../../action/src/github/errors.ts';
import { EXIT } from '../base/errors.ts';
import { GitFailure } from '../base/git/git.ts';
import { counted } from '../base/text/wording.ts';
import { PhaseDropped } from '../plan/locate.ts';
import { plannedPhase, type Run, type StepContext, type Survey } from './context.ts';
import { jobsAllowed } from './decide/allowance.ts';
import type { RunEvent, StepEvents } from './decide/events.ts';
import type { Step } from './decide/next-step.ts';
import { schedule } from './decide/schedule.ts';
import { fold, phaseState, type RunState } from './decide/state.ts';
import { TRIES_OF_A_STEP } from './decide/stops.ts';
import { runHookInCheckout } from './lifecycle.ts';
import { saveProgress } from './records/progress.ts';
import { recordSetback } from './records/setbacks.ts';
import { waitOutLimitOrOutage } from './sessions.ts';
import { askOnPull } from './steps/ask.ts';
import { provePhase } from './steps/prove.ts';
import { closeAndPostStatus, publishPhase } from './steps/publish.ts';
import { replyToReviewers } from './steps/requests.ts';
import { critiquePhase, judgePhase } from './steps/review.ts';
import { runSlice } from './steps/slice.ts';
import { triageChecks } from './steps/triage.ts';
import { updatePhase } from './steps/update.ts';
import { stopFor } from './stop.ts';

export class StepRunner {
  private readonly busy = new Map<string, { branch: string; ended: Promise<void>; isOver: boolean }>();
  private jobs = 1;

  constructor(
    private readonly run: Run,
    public state: RunState,
  ) {}

  get isIdle(): boolean {
    return this.busy.size === 0;
  }

  start(survey: Survey): { started: number; waiting: number } {
    const { run } = this;
    // Steps are tracked by label. If a revision has moved the labels, nothing starts until the running steps end.
    const branchOf = (label: string) => survey.views.find(({ phase }) => phase.label === label)?.phase.branch;
    if ([...this.busy].some(([label, { branch }]) => branchOf(label) !== branch)) return { started: 0, waiting: 0 };
    const candidates = survey.phases.map((situation) => {
      const { phase, parent } = situation.view;
      const context = { ...situation, run, survey, current: () => this.state };
      const files = plannedPhase(context)?.files.map(({ path }) => path) ?? [];
      const isNew = phase.status !== 'closed' && !situation.memory.started;
      return { label: phase.label, step: situation.step, parent: parent?.phase.label, files, isNew, context };
    });
    for (const { label, step, context } of candidates) {
      if (this.busy.has(label)) continue;
      if (step.do !== 'wait') run.reporter.doing(label);
      if (step.do === 'nothing' && step.state === 'ready') this.apply(context, { type: 'ready' });
    }
    const { stops } = this.state;
    const stuck = new Set(stops.map(({ label }) => label));
    const jobs = stops.some(({ endsRun }) => endsRun) ? 0 : jobsAllowed(run, survey.usage, stuck.size);
    if (jobs > 0 && jobs !== this.jobs) run.reporter.say(`up to ${counted(jobs, 'phase')} at once`);
    this.jobs = jobs;
    const chosen = schedule(candidates, { busy: new Set(this.busy.keys()), stuck, jobs });
    for (const { label, step, context } of chosen) {
      if (step.do === 'wait') {
        if (context.memory.waiting?.for !== step.for) run.reporter.say(`${label}: waiting for ${step.for}`);
        this.apply(context, { type: 'waiting', for: step.for, head: context.view.head, at: context.now });
        run.reporter.doing(label, `waiting for ${step.for}`);
      } else this.launch(context, step);
    }
    const waiting = chosen.filter(({ step }) => step.do === 'wait').length;
    return { started: chosen.length - waiting, waiting };
  }

  /** Waits until a step ends, or for at most `ms`. */
  async pause(ms: number | undefined): Promise<void> {
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, this.run.signal]);
    const timer = ms === undefined ? [] : [sleep(ms, undefined, { signal }).catch(() => {})];
    await Promise.race([...timer, ...[...this.busy.values()].map(({ ended }) => ended)]);
    over.abort();
  }

  /** Forgets the steps that have ended. Call it just before a survey, since an earlier survey may not show their work. */
  collect(): void {
    for (const [label, { isOver }] of this.busy) if (isOver) this.busy.delete(label);
  }

  async drain(): Promise<void> {
    await Promise.all([...this.busy.values()].map(({ ended }) => ended));
  }

  /** The only place where the state changes. Answers whether the event stops the phase. */
  private apply({ view: { phase, pull } }: StepContext, event: RunEvent): boolean {
    const { project, scope, secrets } = this.run;
    const before = this.state;
    this.state = fold(before, { ...phase, url: pull?.url }, event);
    const { progress } = phaseState(this.state, phase.branch);
    if (progress !== phaseState(before, phase.branch).progress && Object.keys(progress).length > 0) {
      const stopped = progress.stopped && secrets.mask(progress.stopped);
      saveProgress(project.checkout, scope.stack.planTitle, phase, { ...progress, stopped });
    }
    if ('cause' in event && event.cause) recordSetback(this.run, phase.branch, event.cause);
    return this.state.stops !== before.stops;
  }

  private launch(context: StepContext, step: Step): void {
    const { label } = context.view.phase;
    this.run.reporter.doing(label, step.do === 'slice' ? `${step.kind} slice ${context.memory.slices + 1}` : step.do);
    const work = { branch: context.view.phase.branch, isOver: false, ended: Promise.resolve() };
    work.ended = this.attempt(context, step)
      .catch((error) => this.apply(context, { type: 'stopped', stop: stopFor(this.run.signal.reason ?? error) }))
      .then(() => this.reportBlocker(context))
      // Saving the stop can fail too, as on a full disk. It is then kept in memory alone, and ends the run.
      .catch((error) => {
        const stop = { ...stopFor(error), endsRun: true };
        this.state = fold(this.state, context.view.phase, { type: 'stopped', stop });
      })
      .then(() => {
        work.isOver = true;
      });
    this.busy.set(label, work);
  }

  private async attempt(context: StepContext, step: Step): Promise<void> {
    const { phase, head, pushed, pull } = context.view;
    const attempt = [step.do, head, pushed, pull?.number, context.memory.slices].join(' ');
    const tries = (context.memory.tries?.[attempt] ?? 0) + 1;
    if (this.apply(context, { type: 'step-started', step: step.do, attempt, tries })) return;
    try {
      for await (const event of perform(context, step)) if (this.apply(context, event)) break;
    } catch (error) {
      if (error instanceof PhaseDropped) return this.run.reporter.say(error.message);
      if (tries === TRIES_OF_A_STEP || !(error instanceof GitHubError || error instanceof GitFailure)) throw error;
      this.run.reporter.say(`${phase.label}: ${error.message.split('\n', 1)[0]} Trying again.`);
      await sleep(500 * tries ** 2, undefined, { signal: this.run.signal });
    }
  }

  private async reportBlocker(context: StepContext): Promise<void> {
    const { label } = context.view.phase;
    const stop = this.state.stops.find((each) => each.label === label);
    if (!stop || stop.endsRun || (stop.exit !== EXIT.needsYou && stop.exit !== EXIT.stalled)) return;
    const env = { YAH_PHASE: label, YAH_REASON: this.run.secrets.mask(stop.reason) };
    const failed = await runHookInCheckout(this.run, context.survey, 'on_blocker', env);
    if (failed) this.apply(context, { type: 'stopped', stop: failed });
  }
}

async function* perform(context: StepContext, step: Step): StepEvents {
  switch (step.do) {
    case 'stop':
      return yield { type: 'stopped', stop: step.stop, isShownInPlan: step.stop.exit === EXIT.needsYou };
    case 'slice':
      return yield* runSlice(context, step.kind);
    case 'sleep':
      return yield* waitOutLimitOrOutage(context, step.until, step.cause);
    case 'ask':
      return yield* askOnPull(context, step.question);
    case 'wait':
    case 'nothing':
      return;
    default:
      yield* STEPS[step.do](context);
  }
}

const STEPS = {
  update: updatePhase,
  triage: triageChecks,
  critique: critiquePhase,
  prove: provePhase,
  publish: publishPhase,
  close: closeAndPostStatus,
  reply: replyToReviewers,
  judge: judgePhase,
};
