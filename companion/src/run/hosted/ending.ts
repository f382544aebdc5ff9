// How a runner's stop goes into the ledger, which decides whether another runner follows. Pure.

import { EXIT } from '../../base/errors.ts';
import type { Spend } from '../records/spend.ts';
import type { Entry } from './entry.ts';

export interface RunnerEnding {
  /** Absent when the driver was killed. */
  exit?: number;
  spent: Spend;
  share: Spend;
  /** Its question is on its pull request. */
  asks: boolean;
  hasMerged: boolean;
  /** What the next runner could not know, and so must not pass over. */
  trouble?: string;
}

export function stateAfter({ exit, spent, share, asks, hasMerged, trouble }: RunnerEnding): Entry['state'] {
  if (trouble) return 'stuck';
  if (exit === EXIT.done || exit === EXIT.merged || (exit === EXIT.pullEnded && hasMerged)) return 'done';
  if (asks && exit === EXIT.needsYou) return 'asks';
  const isUsedUp = spent.usd >= share.usd || spent.hours >= share.hours;
  return exit === undefined || exit === EXIT.interrupted || exit === EXIT.appetite || isUsedUp ? 'cut' : 'stuck';
}
