// What history says about a task. Every map is keyed by the hash of a path.
import type { History } from '../index/history.ts';
import type { Query } from './query.ts';
import { best, rarity } from './scales.ts';

const SIMILAR_COMMITS = 30;
const USUAL_MESSAGE_TERMS = 25;
/** A commit this many commits ago counts half. */
const HALF_AGE = 100;

export interface Past {
  /** Touched by the commits whose messages are most like the task, recent ones above all. */
  similar: Map<number, number>;
  /** The task's words, in any message of the file's own commits. */
  described: Map<number, number>;
}

function add(scores: Map<number, number>, key: number, amount: number): void {
  scores.set(key, (scores.get(key) ?? 0) + amount);
}

function credit(scores: Map<number, number>, files: Int32Array, amount: number): void {
  const share = amount / Math.sqrt(files.length);
  for (let index = 0; index < files.length; index++) add(scores, files[index] ?? 0, share);
}

export function scorePast(history: History, query: Query): Past {
  const likeness = new Map<number, number>();
  const described = new Map<number, number>();
  for (const { term, weight } of query.terms) {
    const commits = history.terms.holding(term);
    // A word in every twentieth message is how people here write, and points at no file.
    if (commits.length === 0 || commits.length > 5 + history.count / 20) continue;
    const worth = weight * rarity(commits.length, history.count);
    const uses = new Map<number, number>();
    for (const commit of commits) {
      add(likeness, commit, worth / (1.6 + (0.6 * history.terms.lengthOf(commit)) / USUAL_MESSAGE_TERMS));
      credit(uses, history.files.of(commit), 1);
    }
    uses.forEach((count, file) => void add(described, file, (worth * count) / (count + 1)));
  }

  const similar = new Map<number, number>();
  for (const commit of best([...likeness.keys()], SIMILAR_COMMITS, (each) => likeness.get(each) ?? 0)) {
    credit(similar, history.files.of(commit), (likeness.get(commit) ?? 0) ** 3 / (1 + commit / HALF_AGE));
  }
  return { similar, described };
}

/** How often each file changed together with the given ones, which count by their shares. */
export function changedWith(history: History, files: { pathHash: number; share: number }[]): Map<number, number> {
  const together = new Map<number, number>();
  for (const { pathHash, share } of files) {
    const commits = history.files.holding(pathHash);
    for (const commit of commits) {
      const others = history.files.of(commit);
      for (let index = 0; index < others.length; index++) {
        if (others[index] !== pathHash) add(together, others[index] ?? 0, share / (commits.length + 2));
      }
    }
  }
  return together;
}
