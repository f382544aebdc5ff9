import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readLimits, weekPace } from '../agents/usage/limits.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { counted } from '../base/text/wording.ts';
import type { Appetite, Usage } from './decide/allowance.ts';
import { dollars, planSpend, type Spend } from './records/spend.ts';

/** Counts a run's money, sessions and time. */
export class Meter {
  readonly startedAt = Date.now();
  readonly slices = { count: 0, usd: 0 };
  readonly reviews = { count: 0, usd: 0 };
  readonly closed: string[] = [];
  readonly project: string;
  /** What earlier runs spent on the plan. */
  readonly before: Spend;
  appetite?: Appetite;
  /** Sessions in a row that met an outage. */
  outages = 0;
  private sleptMs = 0;
  private awakeAgainAt = 0;

  constructor(
    checkout: Checkout,
    readonly plan?: string,
  ) {
    this.project = basename(checkout.mainRoot);
    this.before = plan ? planSpend(plan) : { usd: 0, hours: 0 };
  }

  get usd(): number {
    return this.slices.usd + this.reviews.usd;
  }

  /** Sleeping through a limit costs nothing, so it does not use up the appetite's hours. */
  get workedMs(): number {
    return Date.now() - this.startedAt - this.sleptMs;
  }

  usage(): Usage {
    return {
      elapsedMs: Date.now() - this.startedAt,
      slices: this.slices.count,
      closed: this.closed,
      planSpend: { usd: this.before.usd + this.usd, hours: this.before.hours + this.workedMs / 3_600_000 },
      appetite: this.appetite,
      week: weekPace(readLimits()),
    };
  }

  /** In short naps, because a timer stands still while a laptop is suspended. */
  async sleepUntil(time: number, signal: AbortSignal): Promise<void> {
    while (Date.now() < time) {
      const from = Date.now();
      await sleep(Math.min(time - from, 30_000), undefined, { signal });
      // Parallel slices sleep through the same minutes.
      this.sleptMs += Date.now() - Math.max(from, this.awakeAgainAt);
      this.awakeAgainAt = Date.now();
    }
  }

  describeCost(): string {
    const limit = this.appetite?.dollars;
    return limit === undefined ? dollars(this.usd) : `${dollars(this.before.usd + this.usd)} of ${dollars(limit)}`;
  }

  describeTotal(): string {
    const { slices, reviews } = this;
    const built = `Cost ${dollars(slices.usd)} over ${counted(slices.count, 'iteration')}`;
    return reviews.count > 0
      ? `${built}, plus ${dollars(reviews.usd)} over ${counted(reviews.count, 'critic/judge session')}`
      : built;
  }
}
