// Tells when something has happened on some pull requests, for at most one counted request a minute.
import { type Activity, readActivity, readTag } from '../../../action/src/github/activity.ts';
import type { GitHub } from '../../../action/src/github/client.ts';
import { GitHubError } from '../../../action/src/github/errors.ts';

const ASK_EVERY_MS = 20_000;
/** The results of checks do not change a pull request's ETag, so everything is read this often anyway. */
const READ_EVERY_MS = { idle: 5 * 60_000, expecting: 61_000 };
const RETRY_MS = 10 * 60_000;

export class PullWatcher {
  private readonly tags = new Map<number, string | undefined>();
  private readonly seen = new Map<number, Activity>();
  private askedAt = Number.NEGATIVE_INFINITY;
  private readAt = Number.NEGATIVE_INFINITY;
  private retryAt = Number.POSITIVE_INFINITY;

  constructor(
    private readonly github: GitHub,
    private readonly now = Date.now,
  ) {}

  /** Whether any has changed since the last call. One that is read for the first time counts as changed. */
  async hasChanged(numbers: number[]): Promise<boolean> {
    if (this.now() - this.askedAt < ASK_EVERY_MS) return false;
    this.askedAt = this.now();
    if (this.now() >= this.retryAt) {
      this.retryAt = Number.POSITIVE_INFINITY;
      return true;
    }
    try {
      if (await this.haveTagsChanged(numbers)) this.readAt = Number.NEGATIVE_INFINITY;
      const tagsTellAll = numbers.every((number) => this.tags.get(number) && !this.seen.get(number)?.hasRunningChecks);
      if (this.now() - this.readAt < READ_EVERY_MS[tagsTellAll ? 'idle' : 'expecting']) return false;
      const activities = await readActivity(this.github, numbers);
      this.readAt = this.now();
      return numbers.map((number, index) => this.note(number, activities[index] as Activity)).includes(true);
    } catch (error) {
      // A laptop that wakes has no network at first.
      if (error instanceof GitHubError && error.passesWithTime) return false;
      throw error;
    }
  }

  /** For a change that could not be acted on. */
  tryAgainLater(): void {
    this.retryAt = this.now() + RETRY_MS;
  }

  private async haveTagsChanged(numbers: number[]): Promise<boolean> {
    let hasChanged = false;
    for (const number of numbers) {
      const known = this.tags.get(number);
      // Without an ETag each request would count against the rate limit, so such a server is not asked again.
      if (this.tags.has(number) && !known) continue;
      this.tags.set(number, await readTag(this.github, number, known));
      if (this.tags.get(number) !== known) hasChanged = true;
    }
    return hasChanged;
  }

  private note(number: number, activity: Activity): boolean {
    const before = this.seen.get(number);
    const mergeState = activity.mergeState ?? before?.mergeState;
    this.seen.set(number, { ...activity, mergeState });
    return before?.summary !== activity.summary || (before.mergeState ?? mergeState) !== mergeState;
  }
}
