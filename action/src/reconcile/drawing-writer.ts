import { applyDrawings, type Drawing } from '../github/apply.ts';
import type { GitHub } from '../github/client.ts';
import { GitHubError } from '../github/errors.ts';
import { statusCommentsOf } from '../rails/memo.ts';
import type { Comment } from '../rails/pull-request.ts';
import type { InspectedPull } from '../rails/snapshot.ts';
import { type Attempts, MOST_IN_ONE_WRITE, outcomesOf, type PullTask } from './attempts.ts';
import { drawingOf, mapMakerFor } from './drawing.ts';
import type { SnapshotReader } from './reader.ts';

const drawTask = (pull: InspectedPull): PullTask => ({ kind: 'draw', pull });

/** Writes the maps and status comments that differ from what they should be. */
export class DrawingWriter {
  /** The pull requests that were written to or, in a dry run, would be. */
  readonly written = new Set<number>();
  private readonly upToDate = new Set<number>();

  constructor(
    private readonly client: GitHub,
    private readonly reader: SnapshotReader,
    private readonly attempts: Attempts,
    private readonly dryRun: boolean,
  ) {}

  /** After a step, any map may be out of date. */
  forget(): void {
    this.upToDate.clear();
  }

  /** Writes as many as fit in one request. False when none is left that may be tried. */
  async writeSome(): Promise<boolean> {
    const drawings: Drawing[] = [];
    for (const drawing of this.due()) {
      if (this.attempts.mayTry(drawTask(drawing.pull))) drawings.push(drawing);
      if (drawings.length === MOST_IN_ONE_WRITE && !this.dryRun) break;
    }
    if (drawings.length === 0) return false;

    // Writing a body replaces all of it, so it is read just before, or an author's edit could be lost.
    const edits = drawings.filter(({ body, comment }) => body !== undefined || comment);
    if (this.dryRun) for (const { pull } of drawings) this.note(pull);
    else if (edits.every(({ pull }) => this.reader.isFresh(pull))) await this.write(drawings);
    else await this.reader.readJust(drawings.map(({ pull }) => pull));
    return true;
  }

  left(): PullTask[] {
    return [...this.due()].map(({ pull }) => drawTask(pull));
  }

  private *due(): Generator<Drawing> {
    const { snapshot } = this.reader;
    const mapOf = mapMakerFor(snapshot);
    for (const pull of snapshot.pulls.values()) {
      const drawing = this.upToDate.has(pull.number) ? undefined : drawingOf(pull, snapshot, this.attempts, mapOf);
      if (drawing) yield drawing;
      else this.upToDate.add(pull.number);
    }
  }

  private async write(drawings: Drawing[]): Promise<void> {
    const attempt = Math.max(...drawings.map(({ pull }) => this.attempts.begin(drawTask(pull))));
    const failed: InspectedPull[] = [];
    for (const [drawing, outcome] of await outcomesOf(drawings, () => applyDrawings(this.client, drawings))) {
      const task = drawTask(drawing.pull);
      if (outcome instanceof GitHubError) {
        this.attempts.fail(task, outcome);
        if (this.attempts.mayTry(task)) failed.push(drawing.pull);
        continue;
      }
      const pull = afterDrawing(drawing, outcome);
      this.reader.keep(pull);
      this.note(pull);
      if (statusCommentsOf(pull, this.reader.snapshot.access).length > 1) this.upToDate.delete(pull.number);
    }
    if (failed.length === 0) return;
    await this.client.pause(attempt);
    await this.reader.readJust(failed);
  }

  private note({ number }: InspectedPull): void {
    this.upToDate.add(number);
    this.written.add(number);
  }
}

function afterDrawing({ pull, body, comment, duplicates }: Drawing, latest: Comment[]): InspectedPull {
  const kept = pull.comments
    .filter(({ id }) => !duplicates.includes(id))
    .map((existing) => (existing.id === comment?.id ? { ...existing, body: comment.body } : existing));
  const added = latest.filter(({ id }) => !pull.comments.some((existing) => existing.id === id));
  return { ...pull, body: body ?? pull.body, comments: [...kept, ...added] };
}
