import { applyDrawings, applySteps, type Drawing } from '../github/apply.ts';
import type { GitHub } from '../github/client.ts';
import { readMergeBase, readOldNames } from '../github/details.ts';
import { GitHubError } from '../github/errors.ts';
import { afterStep, foreseenAftermath } from '../rails/effects.ts';
import { statusCommentsOf } from '../rails/memo.ts';
import type { PullOutline } from '../rails/pull-request.ts';
import { type InspectedPull, isOffered } from '../rails/snapshot.ts';
import { dueSteps, type Step } from '../rails/steps.ts';
import { isSameActor } from '../rails/trust.ts';
import { Attempts, lacksPermission, type Task } from './attempts.ts';
import { drawingOf } from './drawing.ts';
import type { Reader } from './reader.ts';
import { describeTask, emptyReport, heldIn, type Report, recordStep } from './report.ts';

/** A check that has not started is invisible, so a new head gets this long to show all of them. */
const SETTLE_SECONDS = 5;
const MOST_IN_ONE_WRITE = 10;
const BATCHED: Step['kind'][] = ['retarget', 'delete', 'read-again'];

/** One pass of read, decide, apply, repeated until nothing is left that this run can do. */
export class Run {
  private readonly attempts = new Attempts();
  private readonly report: Report;
  private readonly settled = new Set<string>();
  private readonly drawn = new Set<number>();
  /** Steps whose reply was lost. The next read tells whether they happened. */
  private unconfirmed: Step[] = [];
  private hasWritten = false;
  /** The last write was a merge, so its children are moved on the read that decided it. */
  private followsMerge = false;

  constructor(
    private readonly client: GitHub,
    private readonly reader: Reader,
    private readonly dryRun: boolean,
    private readonly clock: () => number,
  ) {
    this.report = emptyReport(reader.snapshot.repository.defaultBranch);
  }

  private get snapshot() {
    return this.reader.snapshot;
  }

  async finish(): Promise<Report> {
    await this.settle([...this.snapshot.outlines.values()]);
    await this.reader.readRest();
    try {
      while ((await this.takeSteps()) || (await this.draw()));
      this.noteWhatIsLeft();
    } catch (error) {
      // What was merged before GitHub stopped answering still has to be reported.
      if (!(error instanceof GitHubError)) throw error;
      this.report.problems.push(`Stopped early: ${error.message}`);
      this.report.unsettled = error.passesWithTime;
    }
    return { ...this.report, held: heldIn(this.snapshot, this.attempts) };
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
    return steps;
  }

  /** False when no step is due. */
  private async takeSteps(): Promise<boolean> {
    const steps = this.nextSteps();
    const [first] = steps;
    if (!first) return false;
    const pulls = steps.map(({ pull }) => pull);
    const wasMerge = this.followsMerge;
    this.followsMerge = false;

    if (first.kind === 'read-again') await this.readAgain(steps);
    else if (first.kind === 'read-renames' || first.kind === 'read-merge-base') await this.readMore(first);
    else if (this.dryRun) for (const step of steps) this.foresee(step);
    else if ((first.kind === 'merge' || first.kind === 'enqueue') && (await this.settle(pulls))) return true;
    else if (pulls.every((pull) => this.reader.isFresh(pull)) || wasMerge) await this.write(steps);
    else await this.reader.readJust(pulls);
    this.drawn.clear();
    return true;
  }

  /** True if it had to wait. */
  private async settle(pulls: PullOutline[]): Promise<boolean> {
    const isNew = (pull: PullOutline) => pull.state === 'open' && isOffered(pull) && !this.settled.has(pull.head.sha);
    const fresh = pulls.filter(isNew);
    const newest = Math.max(...fresh.map(({ pushedAt }) => pushedAt ?? 0));
    const seconds = Math.min(SETTLE_SECONDS, SETTLE_SECONDS - (this.clock() - newest) / 1000);
    if (this.dryRun || !this.snapshot.rules.policy.auto_merge || seconds <= 0) return false;
    for (const { head, pushedAt } of fresh) if (pushedAt) this.settled.add(head.sha);
    await this.client.pause(seconds);
    return true;
  }

  private async readAgain(steps: Step[]): Promise<void> {
    const attempt = Math.min(...steps.map((step) => this.attempts.begin(step)));
    await this.client.pause(2 ** (attempt - 1));
    if (this.dryRun && this.report.merged.length + this.report.retargeted.length > 0) {
      // A read would undo what has been foreseen.
      for (const step of steps) this.attempts.close(step);
    } else await this.reader.readAround(steps.map(({ pull }) => pull));
  }

  private async readMore(step: Step): Promise<void> {
    const { pull } = step;
    this.attempts.begin(step);
    if (step.kind === 'read-renames') this.reader.keep({ ...pull, oldNames: await readOldNames(this.client, pull) });
    else this.reader.keep({ ...pull, mergeBase: await readMergeBase(this.client, pull) });
  }

  private foresee(step: Step): void {
    this.attempts.close(step);
    recordStep(this.report, step);
    this.reader.keep(afterStep(step, this.snapshot));
    for (const pull of this.snapshot.pulls.values()) {
      if (pull.state === 'merged') this.reader.keep({ ...pull, aftermath: foreseenAftermath(pull, this.snapshot) });
    }
  }

  private async write(steps: Step[]): Promise<void> {
    const attempt = Math.max(...steps.map((step) => this.attempts.begin(step)));
    const outcomes = await outcomesOf(steps, () => applySteps(this.client, steps, this.snapshot.repository));
    for (const [step, outcome] of outcomes) {
      if (outcome instanceof GitHubError) {
        this.attempts.fail(step, outcome);
        if (outcome.kind === 'unavailable') this.unconfirmed.push(step);
        continue;
      }
      this.hasWritten = true;
      if (step.kind === 'dispatch') this.attempts.close(step);
      this.unconfirmed = this.unconfirmed.filter(({ kind, pull }) => kind !== step.kind || pull.id !== step.pull.id);
      recordStep(this.report, step);
      this.reader.keep(afterStep(step, this.snapshot, outcome.mergeSha));
    }

    const hasFailed = outcomes.some(([, outcome]) => outcome instanceof GitHubError);
    if (!hasFailed && steps[0]?.kind === 'merge' && this.nextSteps()[0]?.kind === 'retarget') {
      this.followsMerge = true;
      return;
    }
    if (hasFailed && steps.some((step) => this.attempts.mayTry(step))) await this.client.pause(attempt);
    await this.reader.readAround(steps.map(({ pull }) => pull));
    this.confirm();
  }

  private confirm(): void {
    this.unconfirmed = this.unconfirmed.filter((step, index, all) => {
      const now = this.snapshot.pulls.get(step.pull.number);
      if (!now || !this.hasHappened(step, now)) return true;
      const isRepeat = all.slice(0, index).some(({ kind, pull }) => kind === step.kind && pull.id === step.pull.id);
      if (!isRepeat) recordStep(this.report, step);
      return false;
    });
  }

  private hasHappened(step: Step, now: InspectedPull): boolean {
    switch (step.kind) {
      case 'merge':
        return now.head.sha === step.pull.head.sha && isSameActor(now.merge?.by, this.snapshot.repository.viewer);
      case 'retarget':
        return now.base.name === step.to;
      case 'restore':
        return now.state === 'open';
      case 'delete':
        return now.head.tip === undefined;
      case 'enqueue':
        return now.queued !== undefined;
      case 'dispatch':
        return now.aftermath?.dispatched.includes(step.workflow) === true;
      default:
        return false;
    }
  }

  /** False when every map and comment is up to date. */
  private async draw(): Promise<boolean> {
    const drawings: Drawing[] = [];
    for (const pull of this.snapshot.pulls.values()) {
      if (this.drawn.has(pull.number) || !this.attempts.mayTry({ kind: 'draw', pull })) continue;
      const drawing = drawingOf(pull, this.snapshot, this.attempts);
      if (!drawing) this.drawn.add(pull.number);
      else if (drawings.push(drawing) === MOST_IN_ONE_WRITE) break;
    }
    if (drawings.length === 0) return false;

    // The last writer of a body wins, so it is read just before.
    const editing = drawings.filter(({ body, comment }) => body !== undefined || comment);
    if (this.dryRun) for (const { pull } of drawings) this.noteDrawn(pull);
    else if (editing.every(({ pull }) => this.reader.isFresh(pull))) await this.writeDrawings(drawings);
    else await this.reader.readJust(drawings.map(({ pull }) => pull));
    return true;
  }

  private async writeDrawings(drawings: Drawing[]): Promise<void> {
    const attempt = Math.max(...drawings.map(({ pull }) => this.attempts.begin({ kind: 'draw', pull })));
    const failed: InspectedPull[] = [];
    for (const [drawing, outcome] of await outcomesOf(drawings, () => applyDrawings(this.client, drawings))) {
      const task: Task = { kind: 'draw', pull: drawing.pull };
      if (outcome instanceof GitHubError) {
        this.attempts.fail(task, outcome);
        if (this.attempts.mayTry(task)) failed.push(drawing.pull);
        continue;
      }
      this.hasWritten = true;
      const pull = afterDrawing(drawing, outcome);
      this.reader.keep(pull);
      this.noteDrawn(pull);
      if (statusCommentsOf(pull, this.snapshot.access).length > 1) this.drawn.delete(pull.number);
    }
    if (failed.length === 0) return;
    await this.client.pause(attempt);
    await this.reader.readJust(failed);
  }

  private noteDrawn({ number }: InspectedPull): void {
    this.drawn.add(number);
    if (!this.report.drawn.includes(number)) this.report.drawn.push(number);
  }

  /** A failure is a problem only if what failed is still to be done: another run may have done it. */
  private noteWhatIsLeft(): void {
    const { report, attempts } = this;
    const undrawn = [...this.snapshot.pulls.values()].filter(
      (pull) => !this.drawn.has(pull.number) && drawingOf(pull, this.snapshot, attempts),
    );
    const left = [...this.due(), ...undrawn.map((pull): Task => ({ kind: 'draw', pull }))];
    const failures = left.flatMap((task) => {
      const error = attempts.failureOf(task);
      return error ? { task, error } : [];
    });
    report.readOnly = !this.hasWritten && failures.length > 0 && failures.every(({ error }) => lacksPermission(error));
    report.unsettled =
      left.some(({ kind }) => kind === 'read-again') || failures.some(({ error }) => error.passesWithTime);
    const lines = failures.map(({ task, error }) => `Could not ${describeTask(task)}: ${error.message}`);
    (report.readOnly ? report.notes : report.problems).push(...new Set(lines));
  }
}

/** Pairs each item with its outcome. A request that fails as a whole is the outcome of all. */
async function outcomesOf<Item, Result>(items: Item[], send: () => Promise<(Result | GitHubError)[]>) {
  const results = await send().catch((error: unknown) => {
    if (error instanceof GitHubError && error.kind !== 'unauthorized') return items.map(() => error);
    throw error;
  });
  const lost = new GitHubError('unavailable', 'GitHub gave no result.');
  return items.map((item, index): [Item, Result | GitHubError] => [item, results[index] ?? lost]);
}

function afterDrawing({ pull, body, comment, duplicates }: Drawing, added: InspectedPull['comments']): InspectedPull {
  const kept = pull.comments
    .filter(({ id }) => !duplicates.includes(id))
    .map((existing) => (existing.id === comment?.id ? { ...existing, body: comment.body } : existing));
  const news = added.filter(({ id }) => !pull.comments.some((existing) => existing.id === id));
  return { ...pull, body: body ?? pull.body, comments: [...kept, ...news] };
}
