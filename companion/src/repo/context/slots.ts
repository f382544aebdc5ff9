// Deals ranked files into batches, so that tests never crowd out source, nor source tests.
import { isInName, isInPath, type Kind } from './index/record.ts';
import type { Ranking } from './rank/rank.ts';
import type { Signals } from './rank/signals.ts';
import type { Match } from './rank/text-scores.ts';

const TEST_SHARE = 1 / 6;
/** A test is read for its style and its fixtures, which takes less than the code to be changed. */
const TEST_ATTENTION = 0.3;
/** Chances for files that the ranking did not weigh, by how they got their slot. */
const CHANCE = { leading: 0.3, joining: 0.08, filling: 0.03 };

const MOST_OTHERS = 2;
/** How well a file that is not code must match, against the best source file, to get a slot and to get the first. */
const OTHER_JOINS = 1.1;
const OTHER_LEADS = 1.6;
/** Prose and examples always match well, so they need to be asked for as well. */
const ASKS_FOR: Partial<Record<Kind, RegExp>> = {
  doc: /\b(docs?|document\w*|readme|guide|changelog|tutorial|manual)\b/i,
  aside: /\b(examples?|samples?|playground|bench(marks?)?|website|docs)\b/i,
  config: /./,
};

export interface Choice {
  match: Match;
  chance: number;
  signals?: Signals;
  pin?: 'planned' | 'named in the task';
}

/** With `isScoped`, every file of the ranking gets a slot, since each was asked for. */
export function batchesOf(ranking: Ranking, task: string, maxFiles: number, isScoped: boolean): Choice[][] {
  const { main, tests } = queuesOf(ranking, task, isScoped);
  const batches: Choice[][] = [];
  while (main.length + tests.length > 0) {
    const pinnedTests = Math.min(maxFiles >> 1, tests.filter(({ pin }) => pin).length);
    const testSlots = Math.min(tests.length, Math.max(Math.round(maxFiles * TEST_SHARE), pinnedTests));
    const batch = main.splice(0, maxFiles - testSlots);
    batches.push([...batch, ...tests.splice(0, maxFiles - batch.length)]);
  }
  return batches;
}

function queuesOf(ranking: Ranking, task: string, isScoped: boolean): { main: Choice[]; tests: Choice[] } {
  const { planned, named, sources } = ranking;
  const weighed = new Map([...sources, ...ranking.tests].map((each) => [each.match, each]));
  const choices = (matches: Match[], least: number): Choice[] =>
    matches.map((match) => {
      const { signals, chance = 0 } = weighed.get(match) ?? {};
      const pin = planned.includes(match) ? 'planned' : named.includes(match) ? 'named in the task' : undefined;
      const attention = match.record.kind === 'test' ? TEST_ATTENTION : 1;
      return { match, signals, pin, chance: Math.max(least, chance * attention) };
    });

  const bar = Math.max(0, ...sources.map(({ match }) => match.words));
  const others = othersWorthNaming(ranking, task, bar);
  // A task often names the settings file that some code reads, and it is the code that changes.
  const namedFirst = named.filter(
    ({ record, words }) => record.kind === 'source' || record.kind === 'test' || words >= bar,
  );
  const ranked = choices([...weighed.keys()], 0);
  const queue = [
    ...choices([...planned, ...namedFirst, ...others.leading], CHANCE.leading),
    ...ranked.slice(0, Math.min(2, sources.length)),
    ...choices([...named, ...others.joining], CHANCE.joining),
    ...ranked,
    ...choices(isScoped || sources.length === 0 ? ranking.others : [], CHANCE.filling),
  ];
  const seen = new Set<Match>();
  const distinct = queue.filter(({ match }) => !seen.has(match) && seen.add(match));
  return {
    main: distinct.filter(({ match }) => match.record.kind !== 'test'),
    tests: distinct.filter(({ match }) => match.record.kind === 'test'),
  };
}

/** A file that is not code takes a slot only when the first line has its name, and it outscores all source. */
function othersWorthNaming({ others, evidence }: Ranking, task: string, bar: number) {
  const [subject = ''] = task.trim().split('\n', 1);
  const said = evidence.query.terms.filter(({ shape, weight }) => shape === 'part' && weight >= 1);
  const joining = others
    .filter(({ record, words }) => words > OTHER_JOINS * bar && ASKS_FOR[record.kind]?.test(subject))
    .filter(({ record }) => said.some(({ term }) => isInName(record.tallyOf(term))))
    .slice(0, MOST_OTHERS);
  const leading = joining.filter(
    ({ record, words }) =>
      words > OTHER_LEADS * bar || said.filter(({ term }) => isInPath(record.tallyOf(term))).length > 1,
  );
  return { leading, joining };
}
