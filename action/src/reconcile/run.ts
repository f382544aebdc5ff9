import { applySteps } from '../github/apply.ts';
import type { GitHub } from '../github/client.ts';
import { GitHubError, isFailure } from '../github/errors.ts';
import { afterStep, foreseenAftermath, hasHappened } from '../rails/effects.ts';
import { standingRefusal } from '../rails/mergeability.ts';
import { AUTO_MERGE_LABEL } from '../rails/names.ts';
import { hasLabel, type PullOutline } from '../rails/pull-request.ts';
import { PHASE_CONTEXT, statusOf } from '../rails/statuses.ts';
import { dueSteps, type Step } from '../rails/steps.ts';
import { Attempts, lacksPermission, MOST_IN_ONE_WRITE, mergeTask, outcomesOf } from './attempts.ts';
import { readExtra } from './extras.ts';
import { Painter } from './painter.ts';
import type { Reader } from './reader.ts';
import { describeTask, emptyReport, heldIn, type Report, recordStep } from './report.ts';

/** A check that has not started is invisible, so a new head gets this long to show all of them. */
const SETTLE_SECONDS = 5;
const BATCHED: Step['kind'][] = ['retarget', 'delete', 'read-again'];

const isLanding = (step: Step | undefined) => step?.kind === 'merge' || step?.kind === 'enqueue';

/** Read, decide, apply, repeated until nothing is left that this run can do. */
export class Run {
  private readonly attempts = new Attempts();
  private readonly painter: Painter;
  private readonly report: Report;
  private readonly settledHeads = new Set<string>();
  /** Steps whose reply was lost. The next read tells whether they happened. */
  private readonly unconfirmed = new Map<string, Step>();
  private hasChanged = false;

  constructor(
    private readonly client: GitHub,
    private readonly reader: Reader,
    private readonly dryRun: boolean,
    private readonly clock: () => number,
  ) {
    this.painter = new Painter(client, reader, this.attempts, dryRun);
    this.report = emptyReport(reader.snapshot.repository.defaultBranch);
  }

  private get snapshot() {
    return this.reader.snapshot;
  }

  async finish(): Promise<Report> {
    await this.settle([...this.snapshot.outlines.values()]);
    await this.reader.readRest();
    try {
      while ((await this.takeSteps()) || (await this.painter.paintSome()));
      this.noteWhatIsLeft();
    } catch (error) {
      // What was merged before GitHub stopped answering still has to be reported.
      if (!(error instanceof GitHubError)) throw error;
      this.report.problems.push(`Stopped early: ${error.message}`);
      this.report.unsettled = error.passesWithTime;
    }
    const drawn = [...this.painter.painted].sort((a, b) => a - b);
    return { ...this.report, drawn, held: heldIn(this.snapshot, this.attempts) };
  }

  private due(): Iterable<Step> {
    return dueSteps(this.snapshot, new Set(this.report.merged.map(({ number }) => number)));
  }

  private nextSteps(): Step[] {
    const steps: Step[] = [];
    for (const step of this.due()) {
      if (!this.attempts.mayTry(step)) continue;
      if (steps[0] && steps[0].kind !== step.kind) break;
      steps.push(step);
      if (!BATCHED.includes(step.kind) || steps.length === MOST_IN_ONE_WRITE) break;
    }
    if (!steps[0] || !isLanding(steps[0]) || this.reader.isFresh(steps[0].pull) || this.dryRun) return steps;
    // Each merge makes GitHub forget the mergeability of all the others. The one just asked about is ready soonest.
    const asked = [...this.due()].find(
      (step) => step.kind === 'read-again' && this.reader.isFresh(step.pull) && this.attempts.isNew(step),
    );
    return asked ? [asked] : steps;
  }

  /** False when no step is due. */
  private async takeSteps(): Promise<boolean> {
    const steps = this.nextSteps();
    const [first] = steps;
    if (!first) return false;
    const pulls = steps.map(({ pull }) => pull);
    this.painter.forget();

    if (first.kind === 'read-again') await this.readAgain(steps);
    else if (first.kind.startsWith('read-')) await this.readMore(first);
    else if (this.dryRun) for (const step of steps) this.foresee(step);
    else {
      if (isLanding(first)) await this.settle(pulls);
      if (pulls.every((pull) => this.reader.isFresh(pull))) await this.writeAndRead(steps);
      else await this.reader.readJust(pulls);
    }
    return true;
  }

  private async settle(pulls: PullOutline[]): Promise<void> {
    if (this.dryRun || !this.snapshot.rules.policy.auto_merge) return;
    const mayLand = (pull: PullOutline) => hasLabel(pull, AUTO_MERGE_LABEL) || statusOf(pull, PHASE_CONTEXT);
    const unsettled = pulls.filter(
      (pull) => pull.state === 'open' && mayLand(pull) && pull.pushedAt && !this.settledHeads.has(pull.head.sha),
    );
    const age = (this.clock() - Math.max(0, ...unsettled.map(({ pushedAt = 0 }) => pushedAt))) / 1000;
    for (const { head } of unsettled) this.settledHeads.add(head.sha);
    if (age < SETTLE_SECONDS) await this.client.pause(SETTLE_SECONDS - Math.max(0, age));
  }

  private async readAgain(steps: Step[]): Promise<void> {
    if (this.dryRun && this.hasChanged) {
      // A read would undo what has been foreseen.
      for (const step of steps) this.attempts.close(step);
      return;
    }
    const attempt = Math.min(...steps.map((step) => this.attempts.begin(step)));
    await this.client.pause(2 ** (attempt - 1));
    await this.reader.readAround(steps.map(({ pull }) => pull));
  }

  private async readMore(step: Step): Promise<void> {
    this.attempts.begin(step);
    try {
      this.reader.keep({ ...step.pull, ...(await readExtra(this.client, this.reader, step)) });
    } catch (error) {
      // What cannot be read of one pull request holds that one, and no other.
      if (!(error instanceof GitHubError) || isFailure(error, 'unauthorized', 'rate-limited')) throw error;
      this.attempts.fail(step, error);
      this.attempts.close(step);
    }
  }

  private foresee(step: Step): void {
    this.attempts.close(step);
    this.record(step);
    this.reader.keep(afterStep(step, this.snapshot));
    for (const pull of this.snapshot.pulls.values()) {
      if (pull.state === 'merged') this.reader.keep({ ...pull, aftermath: foreseenAftermath(pull, this.snapshot) });
    }
  }

  private async writeAndRead(steps: Step[]): Promise<void> {
    const touched = steps.map(({ pull }) => pull);
    for (const { head, aftermath } of steps[0]?.kind === 'delete' ? touched : []) {
      this.snapshot.closedBeforeDeletion.set(head.name, aftermath?.closedOnBranch ?? []);
    }
    if ((await this.write(steps)) && isLanding(steps[0])) {
      // The read that decided the merge listed its children too, so they move at once.
      const next = this.nextSteps();
      if (next[0]?.kind === 'retarget') await this.write(next);
      touched.push(...next.map(({ pull }) => pull));
    }
    await this.reader.readAround(touched);
    for (const step of this.unconfirmed.values()) if (hasHappened(step, this.snapshot)) this.record(step);
  }

  /** True if all of them went through. */
  private async write(steps: Step[]): Promise<boolean> {
    const attempt = Math.max(...steps.map((step) => this.attempts.begin(step)));
    const outcomes = await outcomesOf(steps, () => applySteps(this.client, steps, this.snapshot.repository));
    const failed: Step[] = [];
    for (const [step, outcome] of outcomes) {
      if (outcome instanceof GitHubError) {
        failed.push(step);
        this.attempts.fail(step, outcome);
        if (outcome.kind === 'unavailable') this.unconfirmed.set(describeTask(step), step);
        continue;
      }
      const { number, base } = step.pull;
      const { into = base.name, mergeSha } = outcome;
      if (into !== base.name) {
        this.report.problems.push(`#${number} merged into \`${into}\`: its base was changed at that very moment.`);
      }
      const taken = { ...step, pull: { ...step.pull, base: { ...base, name: into } } };
      this.record(taken);
      this.reader.keep(afterStep(taken, this.snapshot, mergeSha));
    }
    if (failed.some((step) => this.attempts.mayTry(step))) await this.client.pause(attempt);
    return failed.length === 0;
  }

  private record(step: Step): void {
    this.hasChanged = true;
    this.unconfirmed.delete(describeTask(step));
    // The run that a dispatch starts takes a moment to show, and must not be started again meanwhile.
    if (step.kind === 'dispatch') this.attempts.close(step);
    recordStep(this.report, step);
  }

  /** A failure is a problem only if what failed is still to be done: another run may have done it. */
  private noteWhatIsLeft(): void {
    const { report } = this;
    // A merge that GitHub denied is no longer due once the status comment says so.
    const denied = [...this.snapshot.pulls.values()]
      .filter((pull) => pull.state === 'open' && standingRefusal(pull, this.snapshot))
      .map(mergeTask);
    const left = [...this.due(), ...denied, ...this.painter.left()];
    const failures = left.flatMap((task) => {
      const error = this.attempts.failureOf(task);
      return error ? { error, line: `Could not ${describeTask(task)}: ${error.message}` } : [];
    });
    const hasWritten = this.hasChanged || this.painter.painted.size > 0;
    report.readOnly = !hasWritten && failures.length > 0 && failures.every(({ error }) => lacksPermission(error));
    report.unsettled =
      left.some(({ kind }) => kind === 'read-again') || failures.some(({ error }) => error.passesWithTime);
    (report.readOnly ? report.notes : report.problems).push(...new Set(failures.map(({ line }) => line)));
  }
}
