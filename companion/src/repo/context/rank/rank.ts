import { nameOf } from '../../paths.ts';
import type { CommitIndex } from '../index/history.ts';
import type { FileRecord } from '../index/record.ts';
import { changedWith, type Past, scorePast } from './past.ts';
import type { Query } from './query.ts';
import { best, chances, relative } from './scales.ts';
import { type Evidence, type Leader, type Signal, type Signals, signalsOf, WEIGHTS } from './signals.ts';
import { type FileMatch, scoreText, type TextScores } from './text-scores.ts';

/** How many files of each group are weighed closely. */
const SHORTLIST = { sources: 50, tests: 20, others: 10 };
const OTHER_KINDS = ['config', 'doc', 'aside'] as const;
const LEADERS = 5;
const SIGNALS = Object.keys(WEIGHTS) as Signal[];

interface RankedFile {
  match: FileMatch;
  signals: Signals;
  /** That the task changes this file, if it changes one of its group. */
  chance: number;
}

export interface Ranking {
  evidence: Evidence;
  sources: RankedFile[];
  tests: RankedFile[];
  /** Settings, documents and examples. They are ranked by their words alone. */
  others: FileMatch[];
  planned: FileMatch[];
  /** The other files that the task names by their paths. */
  named: FileMatch[];
}

export interface RankOptions {
  planned?: string[];
  /** Keeps to these files, whether or not they match. */
  inScope?: (path: string) => boolean;
  /** The fewest sources to rank, where there are as many. */
  wanted?: number;
}

/** Tests and prose repeat a task's words more than the code does, so each is ranked among its own kind. */
export function rank(records: FileRecord[], history: CommitIndex, query: Query, options: RankOptions = {}): Ranking {
  const { planned = [], inScope, wanted = 0 } = options;
  const text = scoreLikelyFiles(records, query, (path) => planned.includes(path) || inScope?.(path) === true);
  const past = scorePast(history, query);
  const all = inScope ? text.matches.filter(({ record }) => inScope(record.path)) : text.matches;
  const eligible = inScope
    ? all
    : all.filter(({ hits, record }) => hits.length > 0 || past.similar.has(record.pathHash));
  const ofKind = (kind: FileRecord['kind']) => eligible.filter(({ record }) => record.kind === kind);

  const plannedMatches = [...new Set(planned)].flatMap((path) => all.find(({ record }) => record.path === path) ?? []);
  // A plan may list more files than there are slots.
  plannedMatches.sort((a, b) => b.words - a.words);
  const sources = shortlist(ofKind('source'), Math.max(wanted, SHORTLIST.sources), past);
  const tests = shortlist(ofKind('test'), Math.max(wanted >> 2, SHORTLIST.tests), past);
  const others = OTHER_KINDS.flatMap((kind) =>
    best(ofKind(kind), Math.max(wanted >> 1, SHORTLIST.others), ({ words }) => words),
  );

  const plannedSources = plannedMatches.filter(({ record }) => record.kind === 'source');
  const leaders =
    plannedSources.length > 0 ? leadersOf(plannedSources, () => 0) : leadersOf(sources.matches, sources.score);
  const shares = leaders.map(({ record, share }) => ({ pathHash: record.pathHash, share }));
  const evidence = { query, text, past, leaders, together: changedWith(history, shares) };
  // The test of a leading file belongs, though it may have none of the task's words.
  const leading = new Set(leaders.map(({ record }) => record.nameTerm));
  const paired = all.filter(({ record }) => record.kind === 'test' && leading.has(record.subjectTerm));
  return {
    evidence,
    sources: weigh(sources.matches, evidence, 'source'),
    tests: weigh([...new Set([...tests.matches, ...best(paired, SHORTLIST.tests, tests.score)])], evidence, 'test'),
    others: others.sort((a, b) => b.words - a.words),
    planned: plannedMatches,
    named: [...new Set(namedBy(query, all))].filter((match) => !plannedMatches.includes(match)),
  };
}

/** A file that is not code gets a slot by its name or on request, so the rest are searched only if no source matches. */
function scoreLikelyFiles(records: FileRecord[], query: Query, isRequested: (path: string) => boolean): TextScores {
  const terms = new Set(query.terms.map(({ term }) => term));
  const text = scoreText(
    records,
    query,
    (record) =>
      record.kind === 'source' || record.kind === 'test' || record.hasNameIn(terms) || isRequested(record.path),
  );
  const isInSource = text.matches.some(({ record, hits }) => record.kind === 'source' && hits.length > 0);
  return isInSource ? text : scoreText(records, query, () => true);
}

function shortlist(matches: FileMatch[], count: number, past: Past) {
  const words = relative(matches, (match) => match.words);
  const path = relative(matches, (match) => match.path);
  const similar = relative(matches, ({ record }) => past.similar.get(record.pathHash) ?? 0);
  const score = (match: FileMatch) =>
    5.5 * words(match) + 1.5 * path(match) + similar(match) + 0.15 * Math.log1p(match.record.contentLength);
  return { matches: best(matches, count, score), score };
}

function leadersOf(matches: FileMatch[], score: (match: FileMatch) => number): Leader[] {
  const leading = matches.slice(0, LEADERS);
  const shares = chances(leading.map(score));
  return leading.map(({ record }, index) => ({ record, share: shares[index] ?? 0 }));
}

function weigh(matches: FileMatch[], evidence: Evidence, kind: 'source' | 'test'): RankedFile[] {
  const signals = signalsOf(matches, evidence);
  const odds = chances(signals.map((each) => SIGNALS.reduce((sum, name) => sum + WEIGHTS[name][kind] * each[name], 0)));
  return matches
    .map((match, index) => ({ match, signals: signals[index] as Signals, chance: odds[index] ?? 0 }))
    .sort((a, b) => b.chance - a.chance);
}

/** The files that the task names beyond doubt: by a path that ends in theirs, or by an ending that only one has. */
function namedBy(query: Query, matches: FileMatch[]): FileMatch[] {
  return query.paths.flatMap((name) => {
    const [ending, last] = [`/${name}`, nameOf(name)];
    const namesakes = matches.filter(({ record }) => record.path.endsWith(last));
    // A trace has the path from some machine's root, but a bare `package.json` at its end may be anyone's.
    const whole = namesakes.filter(
      ({ record: { path } }) => path === name || (path.includes('/') && name.endsWith(`/${path}`)),
    );
    const found = namesakes.filter(({ record }) => record.path.endsWith(ending));
    const sources = found.filter(({ record }) => record.kind === 'source');
    return [whole, found, sources].find((each) => each.length === 1) ?? [];
  });
}
