// The lines of a run's closing report that say what each phase cost.
import { formatTokens } from '../../agents/usage/marks.ts';
import { contextOf } from '../../agents/usage/transcript.ts';
import { groupBy } from '../../base/collections.ts';
import { counted } from '../../base/text/wording.ts';
import { dollars, type SessionEntry, sum } from './spend.ts';

export function describePhaseCosts(sessions: SessionEntry[]): string[] {
  return [...groupBy(sessions, ({ phase }) => phase)].map(([phase, own]) => {
    const sent = sum(own.map(({ tokens }) => tokens && contextOf(tokens)));
    const cached = sum(own.map(({ tokens }) => tokens?.cacheRead));
    const share = `; ${Math.round((100 * cached) / sent)}% of ${formatTokens(sent)} input tokens came from the cache`;
    const usd = dollars(sum(own.map((session) => session.usd)));
    return `${phase} cost ${usd} in ${counted(own.length, 'session')}${sent > 0 ? share : ''}.`;
  });
}
