// What recent commits said and which files they touched, newest first.
import { hash } from './terms.ts';
import { emptyTermList } from './words.ts';

export interface IndexedCommit {
  terms: ArrayLike<number>;
  /** Hashes of paths. */
  files: ArrayLike<number>;
}

const MOST_MESSAGE_CHARACTERS = 400;
/** A sweep across many files says nothing about any of them. */
const MOST_FILES = 30;

export function commitOf(message: string, paths: string[]): IndexedCommit {
  if (paths.length > MOST_FILES) return { terms: [], files: [] };
  const said = message.replace(/^[\w-]+-by: .*/gim, '').slice(0, MOST_MESSAGE_CHARACTERS);
  const list = emptyTermList();
  list.add(said);
  return { terms: [...new Set(list.terms)], files: paths.map(hash) };
}

/** One list for each commit, laid end to end, so that a native scan finds the commits that hold a value. */
class Lists {
  constructor(
    private readonly ends: Int32Array,
    private readonly values: Int32Array,
  ) {}

  of(commit: number): Int32Array {
    return this.values.subarray(this.ends[commit - 1] ?? 0, this.ends[commit]);
  }

  lengthOf(commit: number): number {
    return (this.ends[commit] ?? 0) - (commit === 0 ? 0 : (this.ends[commit - 1] ?? 0));
  }

  holding(value: number): number[] {
    const { ends, values } = this;
    const commits: number[] = [];
    let low = 0;
    for (let at = values.indexOf(value); at !== -1; at = values.indexOf(value, at + 1)) {
      for (let high = ends.length; low < high; ) {
        const middle = (low + high) >>> 1;
        if ((ends[middle] ?? 0) > at) high = middle;
        else low = middle + 1;
      }
      commits.push(low);
    }
    return commits;
  }
}

/** Laid out as: count | where each commit's terms end | where its files end | terms | files. */
export class CommitIndex {
  readonly count: number;
  readonly terms: Lists;
  readonly files: Lists;

  constructor(readonly words: Int32Array) {
    const count = words[0] ?? 0;
    const termsStart = 1 + 2 * count;
    const filesStart = termsStart + (words[count] ?? 0);
    this.count = count;
    this.terms = new Lists(words.subarray(1, 1 + count), words.subarray(termsStart, filesStart));
    this.files = new Lists(words.subarray(1 + count, termsStart), words.subarray(filesStart));
  }

  static of(commits: IndexedCommit[]): CommitIndex {
    const count = commits.length;
    const lists = [...commits.map(({ terms }) => terms), ...commits.map(({ files }) => files)];
    const words = new Int32Array(lists.reduce((length, each) => length + each.length, 1 + 2 * count));
    words[0] = count;
    let at = 1 + 2 * count;
    let end = 0;
    for (const [index, each] of lists.entries()) {
      end = (index === count ? 0 : end) + each.length;
      words[1 + index] = end;
      words.set(each, at);
      at += each.length;
    }
    return new CommitIndex(words);
  }
}
