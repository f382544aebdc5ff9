import { applySteps, type StepOutcome } from '../github/apply.ts';
import type { GitHub } from '../github/client.ts';
import { readOldNames } from '../github/details.ts';
import { GitHubError, isFailure } from '../github/errors.ts';
import { readMergeBase } from '../github/history.ts';
import { readDisabledWorkflows } from '../github/trunk-workflows.ts';
import { afterStep, hasHappened, predictedAfterMerge, predictedContent, predictedRestack } from '../rails/effects.ts';
import { AUTO_MERGE_LABEL } from '../rails/names.ts';
import { hasLabel, type PullOutline } from '../rails/pull-request.ts';
import type { InspectedPull } from '../rails/snapshot.ts';
import { PHASE_CONTEXT, statusOf } from '../rails/statuses.ts';
import { dueSteps, type PullStep } from '../rails/steps.ts';
import type { Objects } from '../restack/objects.ts';
import { publishRestack } from '../restack/publish.ts';
import { Attempts, MOST_IN_ONE_WRITE, outcomesOf } from './attempts.ts';
import { startBuild } from './builds.ts';
import { isFinalRefusal, readContent, withRefusedRestack } from './content.ts';
import { DrawingWriter } from './drawing-writer.ts';
import type { SnapshotReader } from './reader.ts';
import { describeTask, emptyReport, heldIn, type Report, rechecksFor, recordStep } from './report.ts';
import { noteUnfinished } from './unfinished.ts';

/** GitHub does not show a check that has not started, so a new head is not merged until it is this old. */
const SECONDS_FOR_CHECKS_TO_APPEAR = 5;
const LONGEST_PAUSE = 60;
const BATCHED: PullStep['kind'][] = ['retarget', 'delete', 'read-again'];

const isLanding = (step: PullStep | undefined) => step?.kind === 'merge' || step?.kind === 'enqueue';

export interface ReconcileSettings {
  /** Write nothing, and report what a real run would do. */
  dryRun: boolean;
  /** The time in epoch milliseconds. */
  clock: () => number;
  /** Where git can fetch commits. Without it, a pull request whose content is in doubt is held. */
  objects?: Objects;
  /** How long to keep checking a pull request that waits only for something that raises no event. */
  waitSeconds: number;
}

/** Read, decide, apply, repeated until nothing is left that this run can do. */
export class Reconciler {
  private readonly attempts = new Attempts();
  private readonly drawings: DrawingWriter;
  private readonly report: Report;
  private readonly awaitedHeads = new Set<string>();
  /** Steps whose reply was lost. The next read tells whether they happened. */
  private readonly unconfirmed = new Map<string, PullStep>();
  private hasChanged = false;
  private secondsLeft: number;

  constructor(
    private readonly client: GitHub,
    private readonly reader: SnapshotReader,
    private readonly settings: ReconcileSettings,
  ) {
    this.drawings = new DrawingWriter(client, reader, this.attempts, settings.dryRun);
    this.secondsLeft = settings.waitSeconds;
    this.report = emptyReport(reader.snapshot.repository.defaultBranch);
  }

  private get dryRun() {
    return this.settings.dryRun;
  }

  private get snapshot() {
    return this.reader.snapshot;
  }

  async finish(): Promise<Report> {
    await this.waitForChecksToAppear([...this.snapshot.outlines.values()]);
    await this.reader.readRest();
    try {
      while ((await this.takeSteps()) || (await this.draw()) || (await this.lookAgain()));
      noteUnfinished(this.report, this.snapshot, this.attempts, {
        due: [...this.due(), ...this.drawings.left()],
        hasWritten: this.hasChanged || this.drawings.written.size > 0,
        dryRun: this.dryRun,
        hasGit: this.settings.objects !== undefined,
      });
    } catch (error) {
      // What was merged before GitHub stopped answering still has to be reported.
      if (!(error instanceof GitHubError)) throw error;
      this.report.problems.push(`Stopped early: ${error.message}`);
      this.report.unsettled = error.passesWithTime;
    }
    const drawn = [...this.drawings.written].sort((a, b) => a - b);
    const held = heldIn(this.snapshot, this.attempts);
    const rechecks = Math.max(0, ...held.map((each) => rechecksFor(each, this.snapshot)));
    return { ...this.report, drawn, held, rechecks };
  }

  private async draw(): Promise<boolean> {
    await startBuild(this.client, this.snapshot, this.report, this.dryRun);
    return this.drawings.writeSome();
  }

  /** False when there is nothing to wait for, or no time left. */
  private async lookAgain(): Promise<boolean> {
    if (this.secondsLeft <= 0) return false;
    const awaited = heldIn(this.snapshot, this.attempts).filter((held) => rechecksFor(held, this.snapshot) > 0);
    if (awaited.length === 0) return false;
    const seconds = Math.min(LONGEST_PAUSE, this.settings.waitSeconds / 3);
    this.secondsLeft -= seconds;
    await this.client.pause(seconds);
    this.snapshot.now = this.settings.clock();
    await this.reader.readAround(awaited.flatMap(({ number }) => this.snapshot.pulls.get(number) ?? []));
    this.drawings.forget();
    return true;
  }

  private due(): Iterable<PullStep> {
    return dueSteps(this.snapshot, new Set(this.report.merged.map(({ number }) => number)));
  }

  private nextSteps(): PullStep[] {
    const steps: PullStep[] = [];
    for (const step of this.due()) {
      if (!this.attempts.mayTry(step)) continue;
      if (steps[0] && steps[0].kind !== step.kind) break;
      steps.push(step);
      if (!BATCHED.includes(step.kind) || (steps.length === MOST_IN_ONE_WRITE && !this.dryRun)) break;
    }
    if (!steps[0] || !isLanding(steps[0]) || this.reader.isFresh(steps[0].pull) || this.dryRun) return steps;
    // After each merge GitHub works out every mergeability again. Go on with the one that it has already started on.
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
    this.drawings.forget();

    if (first.kind === 'read-again') await this.readAgain(steps);
    else if (first.kind.startsWith('read-')) await this.readMore(first);
    else if (this.dryRun) this.predict(steps);
    else {
      if (isLanding(first)) await this.waitForChecksToAppear(pulls);
      if (pulls.every((pull) => this.reader.isFresh(pull))) await this.writeAndRead(steps);
      else await this.reader.readJust(pulls);
    }
    return true;
  }

  private async waitForChecksToAppear(pulls: PullOutline[]): Promise<void> {
    if (this.dryRun || !this.snapshot.rules.policy.auto_merge) return;
    const mayLand = (pull: PullOutline) => hasLabel(pull, AUTO_MERGE_LABEL) || statusOf(pull, PHASE_CONTEXT);
    const unsettled = pulls.filter(
      (pull) => pull.state === 'open' && mayLand(pull) && pull.pushedAt && !this.awaitedHeads.has(pull.head.sha),
    );
    const age = (this.settings.clock() - Math.max(0, ...unsettled.map(({ pushedAt = 0 }) => pushedAt))) / 1000;
    for (const { head } of unsettled) this.awaitedHeads.add(head.sha);
    if (age < SECONDS_FOR_CHECKS_TO_APPEAR) await this.client.pause(SECONDS_FOR_CHECKS_TO_APPEAR - Math.max(0, age));
  }

  private async readAgain(steps: PullStep[]): Promise<void> {
    if (this.dryRun && this.hasChanged) {
      // A read would overwrite what the dry run has predicted so far.
      for (const step of steps) this.attempts.close(step);
      return;
    }
    const attempt = Math.min(...steps.map((step) => this.attempts.begin(step)));
    await this.client.pause(2 ** (attempt - 1));
    await this.reader.readAround(steps.map(({ pull }) => pull));
  }

  private async readMore(step: PullStep): Promise<void> {
    this.attempts.begin(step);
    try {
      const found = await this.read(step);
      this.reader.keep({ ...(this.snapshot.pulls.get(step.pull.number) ?? step.pull), ...found });
    } catch (error) {
      // What cannot be read of one pull request holds that one, and no other.
      if (!(error instanceof GitHubError) || isFailure(error, 'unauthorized', 'rate-limited')) throw error;
      this.attempts.fail(step, error);
      this.attempts.close(step);
    }
  }

  private async read(step: PullStep): Promise<Partial<InspectedPull>> {
    const { client, snapshot } = this;
    const { pull } = step;
    if (step.kind === 'read-renames') return { oldNames: await readOldNames(client, pull) };
    if (step.kind === 'read-merge-base') return { mergeBase: await readMergeBase(client, pull) };
    if (step.kind !== 'read-content') {
      snapshot.disabledWorkflows = await readDisabledWorkflows(client);
      return {};
    }
    if (this.dryRun && this.report.merged.length + this.report.retargeted.length > 0) {
      // Nothing is pushed, so a restack needs no tree.
      const result = { tree: '', trunk: '' };
      return { content: { ...predictedContent(pull, snapshot), result } };
    }
    return { content: await readContent(client, this.reader, this.settings.objects, step) };
  }

  private predict(steps: PullStep[]): void {
    for (const step of steps) {
      this.attempts.close(step);
      this.record(step);
      this.reader.keep(step.kind === 'restack' ? predictedRestack(step.pull) : afterStep(step, this.snapshot));
    }
    for (const pull of this.snapshot.pulls.values()) {
      if (pull.state === 'merged') this.reader.keep({ ...pull, afterMerge: predictedAfterMerge(pull, this.snapshot) });
    }
  }

  private async writeAndRead(steps: PullStep[]): Promise<void> {
    const touched = steps.map(({ pull }) => pull);
    for (const { head, afterMerge } of steps[0]?.kind === 'delete' ? touched : []) {
      this.snapshot.closedBeforeDeletion.set(head.name, afterMerge?.closedOnBranch ?? []);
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
  private async write(steps: PullStep[]): Promise<boolean> {
    const attempt = Math.max(...steps.map((step) => this.attempts.begin(step)));
    const outcomes = await outcomesOf(steps, () => this.apply(steps));
    const failed: PullStep[] = [];
    for (const [step, outcome] of outcomes) {
      if (outcome instanceof GitHubError) {
        failed.push(step);
        this.attempts.fail(step, outcome);
        if (step.kind === 'restack' && isFinalRefusal(outcome))
          this.reader.keep(withRefusedRestack(step.pull, outcome));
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

  private async apply(steps: PullStep[]): Promise<StepOutcome[]> {
    const [{ objects }, { repository }, [first]] = [this.settings, this.snapshot, steps];
    if (first?.kind !== 'restack' || !objects) return applySteps(this.client, steps, repository);
    await publishRestack(this.client, objects, repository.id, first.pull, first.result);
    return [{}];
  }

  private record(step: PullStep): void {
    this.hasChanged = true;
    this.unconfirmed.delete(describeTask(step));
    // These take a moment to show, and must not be done again meanwhile.
    if (step.kind === 'dispatch' || step.kind === 'restack') this.attempts.close(step);
    recordStep(this.report, step);
  }
}
