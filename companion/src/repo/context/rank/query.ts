import { bridgeOf, eachWord, termOf, wordOf } from '../index/terms.ts';

const MOST_CHARACTERS = 20_000;
const MOST_TERMS = 400;
/** The first line says what the task is; the rest explains, and wanders. */
const BODY_WEIGHT = 0.35;
const PAIR_WEIGHT = 0.5;
const COMMIT_TYPE = /^(?:feat|fix|perf|refactor|chore|test|build|style)(?=[(!:])/;
const SCOPE = /^\s*(?:\w*\(([^)\n]{1,60})\)!?:|\[([^\]\n]{1,60})\]|([\w./, -]{1,40}):\s)/;
const FILE_NAME = /[\p{L}\p{N}_@.\\/-]{1,300}/gu;
const LOOKS_LIKE_CODE = /[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|\w_\w|\w-\w/;

export interface QueryTerm {
  term: number;
  weight: number;
  /** As the task has it, for telling the reader why. */
  spelling: string;
  /** A part of a word, two adjacent parts, or all of an identifier. */
  shape: 'part' | 'pair' | 'identifier';
}

export interface Query {
  terms: QueryTerm[];
  /** The weight of each whole word, by its term. */
  words: Map<number, number>;
  /** The terms of a leading `fix(scope):`, `scope:` or `[scope]`. */
  scope: number[];
  /** Words that may be paths, or ends of paths. */
  paths: string[];
}

export function parseTask(task: string): Query {
  const text = task.trim().slice(0, MOST_CHARACTERS).normalize().replace(COMMIT_TYPE, '');
  const [subject = '', ...body] = text.split('\n');
  const terms = new Map<number, QueryTerm>();
  const words = new Map<number, number>();
  const add = (term: number, weight: number, spelling: string, shape: QueryTerm['shape']) => {
    const known = terms.get(term);
    if (known) known.weight = Math.min(known.weight + REPEAT * weight, 2);
    else if (terms.size < MOST_TERMS) terms.set(term, { term, weight, spelling, shape });
  };

  for (const [passage, weight] of [
    [subject, 1],
    [body.join('\n'), BODY_WEIGHT],
  ] as const) {
    eachWord(passage, (word, previous, spelling) => {
      if (!words.has(word.whole)) words.set(word.whole, weight);
      for (const [index, term] of word.terms.entries()) {
        const part = word.spellings[index];
        if (part) add(term, weight, part, 'part');
        else if (term === word.whole && LOOKS_LIKE_CODE.test(spelling)) add(term, weight, spelling, 'identifier');
        else add(term, weight * PAIR_WEIGHT, spelling, 'pair');
      }
      if (!previous) return;
      const pair = [previous.spellings.at(-1), word.spellings[0]];
      add(bridgeOf(previous, word), weight * PAIR_WEIGHT, pair.join(' '), 'pair');
      add(termOf(pair.join('')), weight * PAIR_WEIGHT, pair.join(' '), 'pair');
    });
  }

  const scope = SCOPE.exec(subject)?.slice(1).join(' ') ?? '';
  const paths = (text.match(FILE_NAME) ?? []).map((word) => word.replaceAll('\\', '/').replace(/^\.\/|\.+$/g, ''));
  return {
    terms: [...terms.values()],
    words,
    scope: wordOf(scope).parts,
    paths: [...new Set(paths.filter((word) => /.\.\w|\w\/\w|^\.\w|^[A-Z]\w+file$/.test(word)))].slice(0, MOST_TERMS),
  };
}
const REPEAT = 0.3;
