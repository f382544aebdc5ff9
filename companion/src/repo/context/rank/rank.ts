import { groupBy } from '../../../base/collections.ts';
import { nameOf } from '../../paths.ts';
import type { CommitIndex } from '../index/history.ts';
import type { FileKind, FileRecord } from '../index/record.ts';
import { Candidates, type RankedFile } from './candidates.ts';
import { type Past, scorePast } from './past.ts';
import type { Query } from './query.ts';
import { best, relative } from './scales.ts';
import type { Evidence } from './signals.ts';
import { type FileMatch, scoreText, type TextScores } from './text-scores.ts';
import { type Leader, Leaders } from './ties.ts';

/** How many files of each group are weighed closely. */
const SHORTLIST = { sources: 50, tests: 20, others: 10 };
const OTHER_KINDS = ['config', 'doc', 'aside'] as const;

export interface Ranking {
  evidence: Evidence;
  leaders: Leader[];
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
  const byKind = groupBy(all, ({ record }) => record.kind);
  const ofKind = (kind: FileKind) =>
    (byKind.get(kind) ?? []).filter(
      ({ hits, record }) => inScope || hits.length > 0 || past.similar.has(record.pathHash),
    );

  const plannedMatches = [...new Set(planned)].flatMap((path) => all.find(({ record }) => record.path === path) ?? []);
  // A plan may list more files than there are slots.
  plannedMatches.sort((a, b) => b.words - a.words);
  const others = OTHER_KINDS.flatMap((kind) =>
    best(ofKind(kind), Math.max(wanted >> 1, SHORTLIST.others), ({ words }) => words),
  );

  const evidence = { query, text, past };
  const sources = new Candidates(
    'source',
    shortlist(ofKind('source'), Math.max(wanted, SHORTLIST.sources), past),
    evidence,
  );
  const tests = new Candidates(
    'test',
    shortlist(ofKind('test'), Math.max(wanted >> 2, SHORTLIST.tests), past),
    evidence,
  );
  const plannedSources = plannedMatches.filter(({ record }) => record.kind === 'source');
  const leading = plannedSources.length > 0 ? plannedSources.map((match) => ({ match, score: 0 })) : sources.scored;
  const leaders = new Leaders(leading, history);
  return {
    evidence,
    leaders: leaders.files,
    sources: sources.ranked(leaders, byKind.get('source') ?? []),
    tests: tests.ranked(leaders, byKind.get('test') ?? []),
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

function shortlist(matches: FileMatch[], count: number, past: Past): FileMatch[] {
  const words = relative(matches, (match) => match.words);
  const path = relative(matches, (match) => match.path);
  const similar = relative(matches, ({ record }) => past.similar.get(record.pathHash) ?? 0);
  return best(
    matches,
    count,
    (match) => 5.5 * words(match) + 1.5 * path(match) + similar(match) + 0.15 * Math.log1p(match.record.contentLength),
  );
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
