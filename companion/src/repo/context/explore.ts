// How much searching is still worth doing. Naming files proves nothing, so the level follows from the evidence.
import { folderOf } from '../paths.ts';
import type { Ranking } from './rank/rank.ts';
import type { Choice } from './slots.ts';

export interface Explore {
  level: 'none' | 'targeted' | 'semantic';
  reason: string;
  /** The folders to search first. */
  scope: string[];
  /** Exploring agents at a time. */
  agents: number;
}

const ASKS_FOR_MEANING =
  /^\s*(why|how|where|who)\b|\b(investigate|root cause|dead code|all (usages|callers|call sites)|find (all|out))\b/i;
/** The chance that the named source files must hold between them, and that the first must hold alone. */
const SURE_OF_ALL = 0.88;
const SURE_OF_FIRST = 0.3;

export function exploreFor(task: string, ranking: Ranking, chosen: Choice[]): Explore {
  const scope = [...new Set(chosen.slice(0, 5).map(({ match }) => folderOf(match.record.path)))].slice(0, 3);
  const search = (level: Explore['level'], reason: string) => ({ level, reason, scope, agents: 1 });
  const enough = (why: string): Explore => ({
    level: 'none',
    reason: `${why}; search only if they prove wrong`,
    scope: [],
    agents: 0,
  });
  const [first] = chosen;
  if (!first) return search('semantic', 'no file has the words of the task; reword it or pass --paths');
  if (ASKS_FOR_MEANING.test(task)) return search('semantic', 'the task asks about meaning, which words cannot settle');
  if (first.pin === 'planned') return enough('the plan names the files');

  const { terms } = ranking.evidence.query;
  const parts = terms.flatMap(({ shape, weight }, index) => (shape === 'part' ? [{ index, weight }] : []));
  const shareOf = (holds: (index: number) => boolean) =>
    parts.reduce((sum, { index, weight }) => (holds(index) ? sum + weight : sum), 0) /
    parts.reduce((sum, { weight }) => sum + weight, 0);
  const inFirst = new Set(first.match.hits.filter((_, place) => place % 2 === 0));
  if (!(shareOf((index) => inFirst.has(index) || (ranking.evidence.text.holders[index] ?? 0) > 0) >= 0.5)) {
    return search('semantic', 'most words of the task are not in the code');
  }
  if (shareOf((index) => inFirst.has(index)) < 0.6)
    return search('targeted', 'the best file has only part of the task');

  const held = chosen.reduce((sum, { match, chance }) => (match.record.kind === 'source' ? sum + chance : sum), 0);
  return held >= SURE_OF_ALL && first.chance >= SURE_OF_FIRST
    ? enough('a few files stand out')
    : search('targeted', 'many files match about equally');
}
