// How much searching is still worth doing. Some files are always suggested, so the level depends on how well they match.
import { phrasesIn } from '../../base/text/phrases.ts';
import { folderOf } from '../paths.ts';
import type { Ranking } from './rank/rank.ts';
import { type ChosenFile, isPlannedSource } from './slots.ts';

export interface Explore {
  level: 'none' | 'targeted' | 'semantic';
  reason: string;
  /** The folders to search first. */
  scope: string[];
  /** Exploring agents at a time. */
  agents: number;
}

const QUESTION = /^\s*(why|how|where|who)\b/i;
const ASKS_FOR_MEANING =
  'investigate, root cause, dead code, all usages, all callers, all call sites, find all, find out';
/** The share of the change that the ranges must be expected to hold. docs/performance.md says how often they then do. */
const SURE_SHARE = 0.88;
/** The suggestions are trusted if the source files' chances add up to this, and the first file's reaches `SURE_OF_FIRST`. */
const SURE_OF_FILES = 0.95;
const SURE_OF_FIRST = 0.3;
const SEARCH_INSIDE: Explore = {
  level: 'targeted',
  reason: 'the files are likely right, but the ranges hold only part of them; search inside them',
  scope: [],
  agents: 0,
};

export function exploreFor(task: string, ranking: Ranking, chosen: ChosenFile[], expectedShare: number): Explore {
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
  if (QUESTION.test(task) || phrasesIn(task)(ASKS_FOR_MEANING))
    return search('semantic', 'the task asks about meaning, which words cannot settle');
  if (chosen.some(isPlannedSource)) {
    return expectedShare >= SURE_SHARE
      ? enough('the plan names the files, and these are their likeliest lines')
      : SEARCH_INSIDE;
  }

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

  if (expectedShare >= SURE_SHARE) return enough('a few places stand out');
  const held = chosen.reduce((sum, { match, chance }) => (match.record.kind === 'source' ? sum + chance : sum), 0);
  return held >= SURE_OF_FILES && first.chance >= SURE_OF_FIRST
    ? SEARCH_INSIDE
    : search('targeted', 'many files match about equally');
}
