import { setTimeout as sleep } from 'node:timers/promises';
import { GitHubError } from '../../../action/src/github/errors.ts';
import { EXIT } from '../base/exit-codes.ts';
import { GitFailure } from '../base/git/git.ts';
import { Refusal } from '../base/refusal.ts';
import { counted } from '../base/text/wording.ts';
import { plannedPhase, type Run, remember, type Survey, type Turn } from './context.ts';
import { jobsAllowed, outOfTime } from './decide/allowance.ts';
import type { Step } from './decide/next-step.ts';
import { schedule } from './decide/schedule.ts';
import { stopFor } from './failure.ts';
import { runHook } from './lifecycle.ts';
import { askOnPull } from './steps/ask.ts';
import { gatePhase } from './steps/gate.ts';
import { publishPhase } from './steps/publish.ts';
import { critiquePhase, judgePhase } from './steps/review.ts';
import { sealPhase } from './steps/seal.ts';
import { runSlice } from './steps/slice.ts';
import { updatePhase } from './steps/update.ts';
import { verifyPhase } from './steps/verify.ts';
import { RunStop, type Stop } from './stop.ts';
import { railed } from './workspace.ts';

/** GitHub and git can each be a moment behind the other, so a step that fails on that is decided afresh. */
const TRIES_OF_A_STEP = 4;

/** The steps under way, and the phases that can go no further. */
export class Floor {
  readonly stops: Stop[] = [];
  private readonly busy = new Map<string, { ended: Promise<void>; isOver: boolean }>();
  private readonly stuck = new Set<string>();
  private readonly tries = new Map<string, number>();
  private halted = false;
  private jobs = 1;

  constructor(private readonly run: Run) {}

  get isIdle(): boolean {
    return this.busy.size === 0;
  }

  start(survey: Survey): { started: number; waiting: number } {
    const { run } = this;
    const candidates = survey.phases.map((situation) => {
      const { phase, parent } = situation.view;
      const turn = { ...situation, run, survey };
      const files = plannedPhase(turn)?.files.map(({ path }) => path) ?? [];
      const isNew = phase.status !== 'closed' && !situation.memory.started;
      return { label: phase.label, step: situation.step, parent: parent?.phase.label, files, isNew, turn };
    });
    for (const { label, step, turn } of candidates) {
      if (this.busy.has(label)) continue;
      if (step.do !== 'wait') run.reporter.doing(label);
      if (step.do === 'nothing' && step.state === 'ready') turn.memory.finished = true;
    }
    const jobs = this.halted ? 0 : jobsAllowed(run, run.meter.usage(), this.stuck.size);
    if (jobs > 0 && jobs !== this.jobs) run.reporter.say(`up to ${counted(jobs, 'phase')} at once`);
    this.jobs = jobs;
    const chosen = schedule(candidates, { busy: new Set(this.busy.keys()), stuck: this.stuck, jobs });
    let waiting = 0;
    for (const { label, step, turn } of chosen) {
      const late = step.do === 'wait' && outOfTime(run, run.meter.usage());
      if (step.do === 'wait' && !late) {
        if (turn.memory.waiting?.for !== step.for) run.reporter.say(`${label}: waiting for ${step.for}`);
        const since = turn.memory.waiting?.head === turn.view.head ? turn.memory.waiting?.since : undefined;
        turn.memory.waiting = { head: turn.view.head, for: step.for, since: since ?? Date.now() };
        run.reporter.doing(label, `waiting for ${step.for}`);
        waiting++;
      } else this.launch(turn, late ? { do: 'stop', stop: late } : step);
    }
    return { started: chosen.length - waiting, waiting };
  }

  /** Until a step ends, or for at most `ms`. */
  async pause(ms: number | undefined): Promise<void> {
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, this.run.signal]);
    const timer = ms === undefined ? [] : [sleep(ms, undefined, { signal }).catch(() => {})];
    await Promise.race([...timer, ...[...this.busy.values()].map(({ ended }) => ended)]);
    over.abort();
  }

  /** Only before a survey: one that began while a step was going may not show what the step did. */
  collect(): void {
    for (const [label, { isOver }] of this.busy) if (isOver) this.busy.delete(label);
  }

  async drain(): Promise<void> {
    await Promise.all([...this.busy.values()].map(({ ended }) => ended));
  }

  private launch(turn: Turn, step: Step): void {
    const { label } = turn.view.phase;
    turn.memory.waiting = undefined;
    if (turn.progress.stopped) remember(turn, { stopped: undefined });
    this.run.reporter.doing(label, step.do === 'slice' ? `${step.kind} slice ${turn.memory.slices + 1}` : step.do);
    const work = { isOver: false, ended: Promise.resolve() };
    work.ended = this.attempt(turn, step)
      .catch((error) => this.holdUp(turn, step, error))
      .catch((error) => this.halt(error))
      .then(() => {
        work.isOver = true;
      });
    this.busy.set(label, work);
  }

  private async attempt(turn: Turn, step: Step): Promise<void> {
    const { phase, head, pushed, pull } = turn.view;
    // Slices have their own caps. Any other step that leaves everything as it was would go round for ever.
    const key =
      step.do === 'slice'
        ? `${phase.label} slice`
        : [phase.label, step.do, head, pushed, pull?.number, turn.memory.slices].join(' ');
    const tries = (this.tries.get(key) ?? 0) + 1;
    this.tries.set(key, tries);
    if (tries > TRIES_OF_A_STEP) throw new Refusal(`${phase.label}: the ${step.do} step keeps changing nothing.`);
    try {
      await perform(turn, step);
      if (step.do === 'slice') this.tries.delete(key);
    } catch (error) {
      if (tries === TRIES_OF_A_STEP || !(error instanceof GitHubError || error instanceof GitFailure)) throw error;
      this.run.reporter.say(`${phase.label}: ${error.message.split('\n', 1)[0]} Trying again.`);
      await sleep(500 * tries ** 2, undefined, { signal: this.run.signal });
    }
  }

  /** A phase that cannot go on does not hold up those that do not stand on it. */
  private async holdUp(turn: Turn, step: Step, error: unknown): Promise<void> {
    const { view, survey } = turn;
    const { run } = this;
    const { exit, reason } = stopFor(error);
    if (error instanceof RunStop || exit === EXIT.broke) throw error;
    run.signal.throwIfAborted();
    this.stuck.add(view.phase.label);
    const url = view.pull?.url;
    this.stops.push({ exit, reason: url && !reason.includes(url) ? `${reason}\n${view.phase.label}: ${url}` : reason });
    // The plan itself shows why these two stop, and when that is over.
    if (step.do !== 'ask' && step.do !== 'stop') remember(turn, { stopped: run.secrets.mask(reason) });
    if (!survey.policy.hooks.on_blocker || (exit !== EXIT.needsYou && exit !== EXIT.stalled)) return;
    const env = { YAH_PHASE: view.phase.label, YAH_REASON: run.secrets.mask(reason) };
    await runHook(run, survey.policy, 'on_blocker', await railed(run, survey, run.project.checkout, env));
  }

  private halt(error: unknown): void {
    this.halted = true;
    this.stops.unshift(stopFor(error));
  }
}

async function perform(turn: Turn, step: Step): Promise<unknown> {
  if (step.do === 'stop') throw new Refusal(step.stop.reason, step.stop.exit);
  if (step.do === 'slice') return runSlice(turn, step.kind);
  if (step.do === 'ask') return askOnPull(turn, step.question);
  if (step.do === 'wait' || step.do === 'nothing') return undefined;
  const steps = {
    update: updatePhase,
    critique: critiquePhase,
    verify: verifyPhase,
    gate: gatePhase,
    publish: publishPhase,
    seal: sealPhase,
    judge: judgePhase,
  };
  return steps[step.do](turn);
}
