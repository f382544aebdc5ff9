import type { GitHub } from '../github/client.ts';
import { readDetails } from '../github/details.ts';
import { isFailure } from '../github/errors.ts';
import { readOverview } from '../github/overview.ts';
import { covers, type Questions, questionsAbout } from '../rails/questions.ts';
import { type RuleOptions, rulesOf } from '../rails/rules.ts';
import type { InspectedPull, Snapshot } from '../rails/snapshot.ts';
import { openChildrenOf } from '../rails/stack.ts';
import { watchedIn } from '../rails/supervision.ts';
import { accessOfApps, isBotLogin } from '../rails/trust.ts';

/** Open pull requests in one query. With the ended ones beside them, that is a quarter of GitHub's node limit. */
const BATCH = 25;
const MOST_ROUNDS = 5;

/** Keeps the snapshot, and knows which pull requests were read by the very last request. */
export class SnapshotReader {
  private readonly readAt = new Map<number, number>();
  private batch = BATCH;

  private constructor(
    private readonly client: GitHub,
    private readonly options: RuleOptions,
    readonly snapshot: Snapshot,
  ) {}

  static async open(client: GitHub, options: RuleOptions, now: number): Promise<SnapshotReader> {
    const { repository, outlines } = await readOverview(client);
    return new SnapshotReader(client, options, {
      now,
      repository,
      rules: rulesOf(repository, options),
      outlines: new Map(outlines.map((pull) => [pull.number, pull])),
      pulls: new Map(),
      lastMerged: [],
      access: new Map(),
      workflows: new Map(),
      searched: new Set(),
      closedBeforeDeletion: new Map(),
    });
  }

  /** Whether nothing has been sent or waited for since it was read. */
  isFresh({ number }: { number: number }): boolean {
    return this.readAt.get(number) === this.client.activityCount();
  }

  keep(pull: InspectedPull): void {
    this.snapshot.pulls.set(pull.number, pull);
    this.snapshot.outlines.set(pull.number, pull);
  }

  /** Reads each watched pull request that has not been read yet, and any that this brings to light. */
  async readRest(): Promise<void> {
    for (;;) {
      const unread = watchedIn(this.snapshot).filter((number) => !this.snapshot.pulls.has(number));
      if (unread.length === 0 && questionsAbout([], this.snapshot).searches.length === 0) return;
      try {
        await this.read(this.firstBatchOf(unread));
      } catch (error) {
        // GitHub gives a query ten seconds, and the way to need less is to ask for less.
        if (!isFailure(error, 'unavailable') || this.batch < BATCH) throw error;
        this.batch = 5;
      }
    }
  }

  /** After a write: reads what it touched, and everything else too if one request can hold it. */
  async readAround(pulls: InspectedPull[]): Promise<void> {
    const touched = pulls.flatMap((pull) => [pull, ...openChildrenOf(pull, this.snapshot)]).map(({ number }) => number);
    const all = [...new Set([...touched, ...watchedIn(this.snapshot)])];
    const numbers = this.firstBatchOf(all).length === all.length ? all : [...new Set(touched)];
    while (numbers.length > 0) await this.read(numbers.splice(0, this.firstBatchOf(numbers).length));
    await this.readRest();
  }

  /** Before a write: reads only these, so that the write can follow at once. */
  async readJust(pulls: { number: number }[]): Promise<void> {
    await this.read(pulls.map(({ number }) => number));
    // Their later pages are part of the same read.
    for (const { number } of pulls) this.readAt.set(number, this.client.activityCount());
  }

  private firstBatchOf(numbers: number[]): number[] {
    let open = 0;
    const end = numbers.findIndex((number, index) => {
      if (this.snapshot.outlines.get(number)?.state === 'open') open++;
      return open > this.batch || index >= this.batch * 3;
    });
    return end < 0 ? numbers : numbers.slice(0, end);
  }

  /**
   * A reply can raise new questions, such as the access of whoever has just posted a verdict. Then all is read again.
   */
  private async read(numbers: number[]): Promise<void> {
    let answered: Questions | undefined;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const questions = questionsAbout(numbers, this.snapshot);
      if (answered && covers(answered, questions)) return;
      await this.ask(questions);
      answered = questions;
    }
  }

  private async ask(questions: Questions): Promise<void> {
    const { snapshot } = this;
    const { repository, pulls, found, access, workflows, lastMerged, readAt } = await readDetails(
      this.client,
      questions,
      snapshot,
    );
    if (JSON.stringify(repository) !== JSON.stringify(snapshot.repository)) {
      snapshot.repository = repository;
      snapshot.rules = rulesOf(repository, this.options);
    }
    const others = [...snapshot.access].filter(([login]) => !questions.logins.includes(login) && !isBotLogin(login));
    snapshot.access = new Map([...others, ...access, ...accessOfApps(repository.viewer, snapshot.rules.policy.app)]);
    for (const [branch, files] of workflows) snapshot.workflows.set(branch, files);
    snapshot.lastMerged.push(...lastMerged);
    for (const key of questions.searches) snapshot.searched.add(key);
    for (const outline of found)
      if (!snapshot.pulls.has(outline.number)) snapshot.outlines.set(outline.number, outline);
    for (const pull of pulls) {
      this.keep(pull);
      this.readAt.set(pull.number, readAt);
    }
  }
}
