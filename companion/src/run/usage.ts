// A run's money and time.

import { readLimits, weekPace } from '../agents/usage/limits.ts';
import { sleptMs } from '../base/clock.ts';
import { counted } from '../base/text/wording.ts';
import type { RunInputs } from './context.ts';
import type { Appetite, Usage } from './decide/allowance.ts';
import type { RunState } from './decide/state.ts';
import { dollars } from './records/spend.ts';

/** The time that the machine was asleep counts toward no limit. */
export const elapsedMs = ({ startedAt }: RunInputs) => Math.max(0, Date.now() - startedAt - sleptMs());

export const workedMs = (run: RunInputs, { slept }: RunState) => Math.max(0, elapsedMs(run) - slept.ms);

export const usdOf = ({ slices, reviews }: RunState) => slices.usd + reviews.usd;

export function usageOf(run: RunInputs, state: RunState, appetite?: Appetite): Usage {
  const { before } = run.books;
  return {
    elapsedMs: elapsedMs(run),
    slices: state.slices.count,
    closed: state.closed,
    planSpend: { usd: before.usd + usdOf(state), hours: before.hours + workedMs(run, state) / 3_600_000 },
    appetite: run.options.mode === 'hosted' ? run.options.share : appetite,
    week: weekPace(readLimits()),
    isClaudeLimited: Date.now() < (state.claudeLimitedUntil ?? 0),
    codexDown: state.codexDown,
  };
}

export function describeCost({ books }: RunInputs, state: RunState, { dollars: limit }: Appetite = {}): string {
  return limit === undefined
    ? dollars(usdOf(state))
    : `${dollars(books.before.usd + usdOf(state))} of ${dollars(limit)}`;
}

export function describeTotal({ slices, reviews }: RunState): string {
  const built = `Cost ${dollars(slices.usd)} over ${counted(slices.count, 'iteration')}`;
  return reviews.count > 0
    ? `${built}, plus ${dollars(reviews.usd)} over ${counted(reviews.count, 'critic/judge session')}`
    : built;
}
