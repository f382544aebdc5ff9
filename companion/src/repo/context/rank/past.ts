// What history says about a task. Every map is keyed by the hash of a path.
import type { CommitIndex } from '../index/history.ts';
import type { Query } from './query.ts';
import { best, rarity } from './scales.ts';

const SIMILAR_COMMITS = 30;
const USUAL_MESSAGE_TERMS = 25;
/** A commit this many commits ago counts half. */
const HALF_AGE = 100;
const RECENT_COMMITS = 15;
const SMOOTHING_COMMITS = 8;

export interface Past {
  history: CommitIndex;
  /** Touched by the commits whose messages are most like the task, recent ones above all. */
  similar: Map<number, number>;
  /** For each of the task's words, how many messages have it, and how often each file changed in those commits. */
  mentions: { weight: number; commits: number; changes: Map<number, number> }[];
}

function add(scores: Map<number, number>, key: number, amount: number): void {
  scores.set(key, (scores.get(key) ?? 0) + amount);
}

function credit(scores: Map<number, number>, files: Int32Array, amount: number): void {
  const share = amount / Math.sqrt(files.length);
  for (let index = 0; index < files.length; index++) add(scores, files[index] ?? 0, share);
}

export function scorePast(history: CommitIndex, query: Query): Past {
  const likeness = new Map<number, number>();
  const mentions: Past['mentions'] = [];
  for (const { term, weight } of query.terms) {
    const commits = history.terms.holding(term);
    // A word in every twentieth message is how people here write, and points at no file.
    if (commits.length === 0 || commits.length > 5 + history.count / 20) continue;
    const worth = weight * rarity(commits.length, history.count);
    const changes = new Map<number, number>();
    for (const commit of commits) {
      add(likeness, commit, worth / (1.6 + (0.6 * history.terms.lengthOf(commit)) / USUAL_MESSAGE_TERMS));
      const files = history.files.of(commit);
      for (let index = 0; index < files.length; index++) add(changes, files[index] ?? 0, 1);
    }
    mentions.push({ weight, commits: commits.length, changes });
  }

  const similar = new Map<number, number>();
  for (const commit of best([...likeness.keys()], SIMILAR_COMMITS, (each) => likeness.get(each) ?? 0)) {
    credit(similar, history.files.of(commit), (likeness.get(commit) ?? 0) ** 3 / (1 + commit / HALF_AGE));
  }
  return { history, similar, mentions };
}

/** What the commits that changed one file say about it. */
export function pastOf({ history, mentions }: Past, pathHash: number): { described: number; recent: number } {
  const own = history.files.holding(pathHash);
  const usualShare = (own.length + 1) / (history.count + 1);
  let described = 0;
  for (const { weight, commits, changes } of mentions) {
    const count = changes.get(pathHash);
    if (count === undefined) continue;
    // The added commits keep a word that was used only once or twice from counting as certain.
    const share = (count + SMOOTHING_COMMITS * usualShare) / (commits + SMOOTHING_COMMITS);
    described += weight * Math.max(0, Math.log(share / usualShare));
  }
  return { described, recent: Math.log1p(own.reduce((sum, commit) => sum + 2 ** (-commit / RECENT_COMMITS), 0)) };
}
