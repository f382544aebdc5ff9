// Deals ranked files into batches, so that each batch has room for both source files and tests.
import { phrasesIn } from '../../base/text/phrases.ts';
import { type FileKind, isInName, isInPath } from './index/record.ts';
import type { RankedFile } from './rank/candidates.ts';
import type { Ranking } from './rank/rank.ts';
import type { FileMatch } from './rank/text-scores.ts';

const TEST_SHARE = 1 / 6;
/** A test is read for its style and its fixtures, so its chance counts for this much against a source file's. */
const TEST_WORTH = 0.08;
/** Chances for files that the ranking did not weigh, by how they got their slot. */
const CHANCE = { leading: 0.3, joining: 0.08, filling: 0.03 };
/** How much of a change is taken to lie in the source files that its plan names. */
const PLANNED_SHARE = 0.95;
/** Beside a plan's files, a source file is named only if the ranking gives it one chance in ten. */
const BESIDE_PLAN = { mostFiles: 2, leastChance: 0.1 * (1 - PLANNED_SHARE) };

const MOST_OTHERS = 2;
/** How well a file that is not code must match, against the best source file, to get a slot and to get the first. */
const OTHER_JOINS = 1.1;
const OTHER_LEADS = 1.6;
/** Prose and examples always match well, so they need to be asked for as well. */
const ASKS_FOR: Partial<Record<FileKind, string>> = {
  doc: 'doc, docs, document*, readme, guide, changelog, tutorial, manual',
  aside: 'example*, sample*, playground, bench*, website, docs',
};

export interface ChosenFile {
  match: FileMatch;
  /** The chance that the task changes this file. For a test it is scaled down. */
  chance: number;
  /** Absent for a file that the ranking did not weigh. */
  ranked?: RankedFile;
  pin?: 'planned' | 'named in the task';
}

/** With `isScoped`, every file of the ranking gets a slot, since each was asked for. */
export function batchesOf(ranking: Ranking, task: string, maxFiles: number, isScoped: boolean): ChosenFile[][] {
  const { main, tests } = queuesOf(ranking, task, isScoped);
  const batches = !isScoped && main.some(isPlannedSource) ? [takePlanned(main, tests, maxFiles)] : [];
  while (main.length + tests.length > 0) batches.push(takeBatch(main, tests, maxFiles));
  return batches;
}

export const isPlannedSource = ({ pin, match }: ChosenFile) => pin === 'planned' && match.record.kind === 'source';

/** The first test always has a slot. A later one has to be worth more than the source file that it pushes out. */
function takeBatch(main: ChosenFile[], tests: ChosenFile[], maxFiles: number): ChosenFile[] {
  const most = Math.min(tests.length, Math.round(maxFiles * TEST_SHARE));
  const pinned = Math.min(maxFiles >> 1, tests.filter(({ pin }) => pin).length);
  let slots = Math.max(pinned, Math.min(1, most));
  while (slots < most && (tests[slots]?.chance ?? 0) >= (main[maxFiles - slots - 1]?.chance ?? 0)) slots++;
  const batch = main.splice(0, maxFiles - slots);
  return [...batch, ...tests.splice(0, maxFiles - batch.length)];
}

/** A plan has already chosen the files, so few are added: a likely source file or two, and one test if it names none. */
function takePlanned(main: ChosenFile[], tests: ChosenFile[], maxFiles: number): ChosenFile[] {
  const likely = main.filter(
    ({ pin, chance, match }) => !pin && match.record.kind === 'source' && chance >= BESIDE_PLAN.leastChance,
  );
  const batch = takeBatch(
    [...main.filter(({ pin }) => pin), ...likely.slice(0, BESIDE_PLAN.mostFiles)],
    tests.filter(({ pin }, place) => pin || place === 0),
    maxFiles,
  );
  for (const choice of batch) {
    const queue = choice.match.record.kind === 'test' ? tests : main;
    queue.splice(queue.indexOf(choice), 1);
  }
  return batch;
}

function queuesOf(ranking: Ranking, task: string, isScoped: boolean): { main: ChosenFile[]; tests: ChosenFile[] } {
  const { planned, named, sources } = ranking;
  const weighed = new Map([...sources, ...ranking.tests].map((each) => [each.match, each]));
  const plannedSources = planned.filter(({ record }) => record.kind === 'source');
  const plannedChance = plannedSources.reduce((sum, match) => sum + (weighed.get(match)?.chance ?? 0), 0);
  // Every planned file is to be changed, so half of the plan's share is dealt evenly and half by the ranking.
  const evenShare = 1 / plannedSources.length;
  const shareOfPlan = (chance: number) =>
    (PLANNED_SHARE * (evenShare + (plannedChance > 0 ? chance / plannedChance : evenShare))) / 2;
  const unplannedShare = plannedSources.length > 0 ? 1 - PLANNED_SHARE : 1;
  const choices = (matches: FileMatch[], least: number): ChosenFile[] =>
    matches.map((match) => {
      const ranked = weighed.get(match);
      const chance = ranked?.chance ?? 0;
      const pin = planned.includes(match) ? 'planned' : named.includes(match) ? 'named in the task' : undefined;
      const { kind } = match.record;
      if (pin === 'planned' && kind === 'source') return { match, ranked, pin, chance: shareOfPlan(chance) };
      return { match, ranked, pin, chance: Math.max(least, chance) * (kind === 'test' ? TEST_WORTH : unplannedShare) };
    });

  const bestSourceWords = Math.max(0, ...sources.map(({ match }) => match.words));
  const others = othersWorthNaming(ranking, task, bestSourceWords);
  // A task often names the settings file that some code reads, and it is the code that changes.
  const namedFirst = named.filter(
    ({ record, words }) => record.kind === 'source' || record.kind === 'test' || words >= bestSourceWords,
  );
  const ranked = choices([...weighed.keys()], 0);
  const queue = [
    ...choices([...planned, ...namedFirst, ...others.leading], CHANCE.leading),
    ...ranked.slice(0, Math.min(2, sources.length)),
    ...choices([...named, ...others.joining], CHANCE.joining),
    ...ranked,
    ...choices(isScoped || sources.length === 0 ? ranking.others : [], CHANCE.filling),
  ];
  const seen = new Set<FileMatch>();
  const distinct = queue.filter(({ match }) => !seen.has(match) && seen.add(match));
  const main = distinct.filter(({ match }) => match.record.kind !== 'test');
  // Chances that were granted come on top of the ranking's, and would make the ranges seem to hold more than they do.
  const total = Math.max(
    1,
    main.reduce((sum, { chance }) => sum + chance, 0),
  );
  return {
    main: main.map((choice) => ({ ...choice, chance: choice.chance / total })),
    tests: distinct.filter(({ match }) => match.record.kind === 'test'),
  };
}

/** A file that is not code takes a slot only when the first line has its name, and it outscores all source. */
function othersWorthNaming({ others, evidence }: Ranking, task: string, bestSourceWords: number) {
  const [subject = ''] = task.trim().split('\n', 1);
  const says = phrasesIn(subject);
  const said = evidence.query.terms.filter(({ shape, weight }) => shape === 'part' && weight >= 1);
  const joining = others
    .filter(({ record, words }) => words > OTHER_JOINS * bestSourceWords && says(ASKS_FOR[record.kind] ?? '*'))
    .filter(({ record }) => said.some(({ term }) => isInName(record.tallyOf(term))))
    .slice(0, MOST_OTHERS);
  const leading = joining.filter(
    ({ record, words }) =>
      words > OTHER_LEADS * bestSourceWords || said.filter(({ term }) => isInPath(record.tallyOf(term))).length > 1,
  );
  return { leading, joining };
}
