// Deals ranked files into batches, so that tests never crowd out source, nor source tests.
import { isInName, type Kind } from './index/record.ts';
import type { Candidate, Ranking } from './rank/rank.ts';
import type { Signals } from './rank/signals.ts';
import type { Match } from './rank/text-scores.ts';

const TEST_SHARE = 1 / 6;
/** A test is read for its style and its fixtures, which takes less than the code to be changed. */
const TEST_ATTENTION = 0.3;
const PINNED_CHANCE = 0.3;
const MOST_OTHERS = 2;
/** How well settings, or a document or example that is asked for, must match against the best source file. */
const OTHER_JOINS = 1.1;
const OTHER_LEADS = 1.6;
const ASKS_FOR: Partial<Record<Kind, RegExp>> = {
  doc: /\b(docs?|document\w*|readme|guide|changelog|tutorial|manual)\b/i,
  aside: /\b(examples?|samples?|playground|bench(marks?)?|website|docs)\b/i,
  config: /./,
};

export interface Choice {
  match: Match;
  chance: number;
  signals?: Signals;
  isPinned?: boolean;
}

export function batchesOf(ranking: Ranking, task: string, maxFiles: number, isScoped: boolean): Choice[][] {
  const ranked = new Map([...ranking.sources, ...ranking.tests].map((each) => [each.match, each]));
  const pinned = ranking.pinned.map((match): Choice => {
    const { signals, chance = 0 } = ranked.get(match) ?? {};
    return { match, signals, chance: Math.max(chance, PINNED_CHANCE), isPinned: true };
  });
  const isFree = ({ match }: Candidate) => !ranking.pinned.includes(match);
  const isTest = ({ match }: Choice) => match.record.kind === 'test';
  const { leading, joining, rest } = othersWorthNaming(ranking, task);
  const sources = ranking.sources.filter(isFree);
  const fallback = isScoped || sources.length === 0 ? rest : [];

  const main = [
    ...pinned.filter((each) => !isTest(each)),
    ...leading,
    ...sources.splice(0, 3),
    ...joining,
    ...sources,
    ...fallback,
  ];
  const tests = [
    ...pinned.filter(isTest),
    ...ranking.tests.filter(isFree).map((each) => ({ ...each, chance: each.chance * TEST_ATTENTION })),
  ];
  const batches: Choice[][] = [];
  while (main.length + tests.length > 0) {
    const pinnedTests = Math.min(maxFiles >> 1, tests.filter(({ isPinned }: Choice) => isPinned).length);
    const testSlots = Math.min(tests.length, Math.max(Math.round(maxFiles * TEST_SHARE), pinnedTests));
    const batch = main.splice(0, maxFiles - testSlots);
    batches.push([...batch, ...tests.splice(0, maxFiles - batch.length)]);
  }
  return batches;
}

/** A file that is not code takes a slot only when the first line has its name, and it rivals the best source file. */
function othersWorthNaming({ others, sources, pinned, evidence }: Ranking, task: string) {
  const bar = Math.max(0, ...sources.map(({ match }) => match.words));
  const [subject = ''] = task.trim().split('\n', 1);
  const said = evidence.query.terms.filter(({ shape, weight }) => shape === 'part' && weight >= 1);
  const isAskedFor = ({ record }: Match) =>
    ASKS_FOR[record.kind]?.test(subject) && said.some(({ term }) => isInName(record.tallyOf(term)));
  const free = others.filter((match) => !pinned.includes(match));
  const strong = free.filter((match) => match.words > OTHER_JOINS * bar && isAskedFor(match)).slice(0, MOST_OTHERS);
  const choices = (matches: Match[], chance: number) => matches.map((match): Choice => ({ match, chance }));
  return {
    leading: choices(
      strong.filter(({ words }) => words > OTHER_LEADS * bar),
      PINNED_CHANCE,
    ),
    joining: choices(
      strong.filter(({ words }) => words <= OTHER_LEADS * bar),
      PINNED_CHANCE / 4,
    ),
    rest: choices(
      free.filter((match) => !strong.includes(match)),
      PINNED_CHANCE / 10,
    ),
  };
}
