// A change seldom keeps to one file, and the others may have none of the task's words.
// They are found by their ties to the likeliest files.
import { folderOf } from '../../paths.ts';
import type { CommitIndex } from '../index/history.ts';
import type { FileRecord } from '../index/record.ts';
import { best, chances, rarity } from './scales.ts';
import type { FileMatch } from './text-scores.ts';

/** In log odds, fitted together with the weights in signals.ts. */
export const TIE_WEIGHTS = {
  changedWith: { source: 1.55, test: 2 }, // changed in the same commits as a leader
  usedByLeader: { source: 0.85, test: 0 }, // a leader has its name in its text
  nearLeader: { source: 0.5, test: 0.6 }, // few folders lie between it and a leader
  testsLeader: { source: 0, test: 0.65 }, // named as the test of a leader
};

export type Ties = Record<keyof typeof TIE_WEIGHTS, number>;

const LEADERS = 5;
/** How many files may join the candidates for each sort of tie. */
const MOST_JOINING = 8;

/** One of the few source files that lead by their own signals. Their shares add up to 1. */
export interface Leader {
  record: FileRecord;
  share: number;
}

export class Leaders {
  readonly files: Leader[];
  /** By the hash of a path: in what share of the leaders' commits that file changed too. */
  private readonly together = new Map<number, number>();
  /** The files that did so more than once. One shared commit may only be the one that added them all. */
  private readonly regulars = new Set<number>();

  constructor(contenders: { match: FileMatch; score: number }[], history: CommitIndex) {
    const leading = best(contenders, LEADERS, ({ score }) => score);
    const shares = chances(leading.map(({ score }) => score));
    this.files = leading.map(({ match }, index) => ({ record: match.record, share: shares[index] ?? 0 }));

    const { together, regulars } = this;
    const firstShared = new Map<number, number>();
    for (const { record, share } of this.files) {
      const commits = history.files.holding(record.pathHash);
      const amount = share / (commits.length + 2);
      for (const commit of commits) {
        const others = history.files.of(commit);
        for (let index = 0; index < others.length; index++) {
          const other = others[index] ?? 0;
          if (other === record.pathHash) continue;
          const before = together.get(other);
          together.set(other, (before ?? 0) + amount);
          if (before === undefined) firstShared.set(other, commit);
          else if (firstShared.get(other) !== commit) regulars.add(other);
        }
      }
    }
  }

  /** The files that are named like a leader, as its header or its test is, and those that most often changed with one. */
  companionsAmong(matches: FileMatch[]): FileMatch[] {
    const { together, regulars } = this;
    const names = new Set(this.files.map(({ record }) => record.nameTerm));
    const namesakes = matches.filter(({ record }) => names.has(record.subjectTerm));
    const changed = matches.filter(({ record }) => regulars.has(record.pathHash));
    const companions = [
      ...best(namesakes, MOST_JOINING, ({ words }) => words),
      ...best(changed, MOST_JOINING, ({ record }) => together.get(record.pathHash) ?? 0),
    ];
    return [...new Set(companions)];
  }

  tiesOf(record: FileRecord, candidates: FileMatch[]): Ties {
    const changedWith = Math.sqrt(this.together.get(record.pathHash) ?? 0);
    const ties = { changedWith, usedByLeader: 0, nearLeader: 0, testsLeader: 0 };
    const folder = folderOf(record.path);
    for (const { record: leader, share } of this.files) {
      if (leader === record) continue;
      ties.nearLeader += share / (1 + stepsBetween(folder, folderOf(leader.path)));
      if (record.kind === 'test' && leader.nameTerm === record.subjectTerm) ties.testsLeader += share;
      if (record.kind === 'source' && leader.rowOf(record.nameTerm) >= 0) ties.usedByLeader += share;
    }
    if (ties.usedByLeader > 0) {
      // A name that most candidates use, such as `config`, is no reference to this file.
      const users = candidates.filter((other) => other.record.rowOf(record.nameTerm) >= 0).length;
      ties.usedByLeader *= rarity(users, candidates.length) / 4;
    }
    return ties;
  }
}

/** How many folders one goes up and then down, to get from one to the other. */
function stepsBetween(from: string, to: string): number {
  if (from === to) return 0;
  const up = from.split('/');
  const down = to.split('/');
  let shared = 0;
  while (shared < up.length && up[shared] === down[shared]) shared++;
  return up.length + down.length - 2 * shared;
}
