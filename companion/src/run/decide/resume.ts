// Whether a fix goes back to the session that built the phase, or to a new one. Pure.
import type { Conversation } from '../../agents/agent.ts';
import type { SliceKind } from '../records/progress.ts';

/** The phase's last slice, when it ended with an answer. */
export interface LastSlice extends Conversation {
  endedAt: number;
  /** Stands for its folder, model and system prompt. A session cannot be resumed with others. */
  setup: string;
  /** The sections of its brief that it has been given. */
  given: string[];
}

const FIXES: SliceKind[] = ['fix-verify', 'fix-checks', 'fix-findings'];

/** The API's prices for a token, as multiples of one that is sent with no cache, for Sonnet and Opus 5.6. */
const CACHE_READ = 0.05;
const CACHES = {
  none: { write: 1, read: 1, lastsMs: 0 },
  '5m': { write: 1.25, read: CACHE_READ, lastsMs: 5 * 60_000 },
  '1h': { write: 2, read: CACHE_READ, lastsMs: 60 * 60_000 },
};
/** The cache's clock starts with the last request, and the next session takes a moment to start. */
const MARGIN_MS = 60_000;

/** Estimates: the turns that a fix takes, and the most that a new session would read to catch up. */
const FIX_TURNS = 10;
const CATCH_UP_TOKENS = 15_000;

export function isWorthResuming(
  last: LastSlice,
  next: { kind: SliceKind; setup: string; at: number; mostTokens: number },
): boolean {
  if (!FIXES.includes(next.kind) || last.setup !== next.setup || last.contextTokens >= next.mostTokens) return false;
  const { write, read, lastsMs } = CACHES[last.cache];
  const isCached = next.at - last.endedAt < lastsMs - MARGIN_MS;
  const costOf = (tokens: number, firstTurn: number) => tokens * (firstTurn + read * (FIX_TURNS - 1));
  const caughtUp = Math.min(last.contextTokens, last.openingTokens + CATCH_UP_TOKENS);
  // At the same price the old session wins, since it need not spend turns on reading.
  return costOf(last.contextTokens, isCached ? read : write) <= costOf(caughtUp, write);
}
