import { pairOf, termOf, type Word, wordOf } from '../index/terms.ts';
import { WordCursor } from '../index/words.ts';

const MOST_CHARACTERS = 20_000;
const MOST_TERMS = 400;
const MOST_PATHS = 50;

/** The first line says what the task is. The rest explains it, and often strays from it. */
const BODY_WEIGHT = 0.35;
const PAIR_WEIGHT = 0.35;
const REPEAT_WEIGHT = 0.3;
const MOST_WEIGHT = 2;
/** Words that say what to do rather than to what. */
const CHATTER_WEIGHT = 0.5;
const CHATTER = new Set(
  `add allow also always avoid better bug change clean cleanup commit correct correctly could do does don doesn
  ensure fix handle implement improve incorrect instead introduce issue just longer make more move need new no not
  now only other prevent previously properly provide refactor refine remove should simplify some still support
  update use using via without work wrong all any our us you up out what how why where because before after since
  such same case entire whole every codebase`.split(/\s+/),
);

const COMMIT_TYPE = /^(?:feat|fix|perf|refactor|chore|test|build|style)(?=[(!:])/;
const SCOPE = /^\s*(?:\w*\(([^)\n]{1,60})\)!?:|\[([^\]\n]{1,60})\]|([\w./, -]{1,40}):\s)/;
const FILE_NAME = /[\w@.\\/\u00c0-\u1fff\u3040-\ud7af-]{1,300}/g;
const LOOKS_LIKE_PATH = /.\.\w|\w\/\w|^\.\w|^[A-Z]\w+file$/;
/** `parseArgs`, `parse_args`, `parse(`, a word after a backtick, or a capitalised word inside a sentence. */
const WRITTEN_AS_NAME =
  /\b\w{0,60}(?:[a-z\d][A-Z]|_)\w{1,60}|\b\w{1,60}(?=\()|(?<=`(?:\w{1,60}[.#:]{1,2})?)\w{1,60}|(?<=[a-z,] )[A-Z]\w{1,60}/g;
const LOOKS_LIKE_CODE = /[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|\w_\w|\w-\w/;

interface QueryTerm {
  term: number;
  weight: number;
  /** As the task has it, for telling the reader why. */
  spelling: string;
  /** A part of a word, two adjacent parts, or all of an identifier. */
  shape: 'part' | 'pair' | 'identifier';
  isInFirstLine: boolean;
}

export interface Query {
  terms: QueryTerm[];
  /** The terms of a leading `fix(scope):`, `scope:` or `[scope]`. */
  scope: number[];
  /** The terms of the words that are written as the names of declarations. */
  names: number[];
  /** Words that may be paths, or ends of paths. */
  paths: string[];
}

export function parseTask(task: string): Query {
  const text = task.trim().slice(0, MOST_CHARACTERS).normalize().replace(COMMIT_TYPE, '');
  const [subject = '', ...body] = text.split('\n');
  const terms = new Map<number, QueryTerm>();
  for (const each of [...termsOf(subject, true), ...termsOf(body.join('\n'), false)]) {
    const known = terms.get(each.term);
    if (known) known.weight = Math.min(known.weight + REPEAT_WEIGHT * each.weight, MOST_WEIGHT);
    else if (terms.size < MOST_TERMS) terms.set(each.term, each);
  }
  const scope = wordOf(SCOPE.exec(subject)?.slice(1).join(' ') ?? '');
  const fileNames = (text.match(FILE_NAME) ?? []).map((word) => word.replaceAll('\\', '/').replace(/^\.\/|\.+$/g, ''));
  return {
    terms: [...terms.values()],
    scope: scope.terms.slice(0, scope.spellings.length),
    names: [...new Set(text.match(WRITTEN_AS_NAME))].slice(0, MOST_TERMS).map((name) => wordOf(name).whole),
    paths: [...new Set(fileNames.filter((word) => LOOKS_LIKE_PATH.test(word)))].slice(0, MOST_PATHS),
  };
}

function termsOf(text: string, isInFirstLine: boolean): QueryTerm[] {
  const weight = isInFirstLine ? 1 : BODY_WEIGHT;
  const terms: QueryTerm[] = [];
  const pair = (term: number, spelling: string) =>
    terms.push({ term, weight: weight * PAIR_WEIGHT, spelling, shape: 'pair', isInFirstLine });
  const cursor = new WordCursor().open(text);
  let previous: Word | undefined;
  while (cursor.next()) {
    const { isAdjacent, spelling } = cursor;
    if (!isAdjacent) previous = undefined;
    const word = wordOf(spelling);
    if (word.spellings.length === 0) continue;
    const partWeight = isChatter(spelling.toLowerCase()) ? weight * CHATTER_WEIGHT : weight;
    for (const [index, term] of word.terms.entries()) {
      const part = word.spellings[index];
      if (part) terms.push({ term, weight: partWeight, spelling: part, shape: 'part', isInFirstLine });
      else if (term === word.whole && LOOKS_LIKE_CODE.test(spelling))
        terms.push({ term, weight, spelling, shape: 'identifier', isInFirstLine });
      else pair(term, spelling);
    }
    if (previous) {
      const joined = `${previous.spellings.at(-1)}${word.spellings[0]}`;
      pair(pairOf(previous.terms[previous.spellings.length - 1], word.terms[0]), joined);
      // "mark expr" for `markexpr`.
      pair(termOf(joined), joined);
    }
    previous = word;
  }
  return terms;
}

function isChatter(word: string): boolean {
  return ['', 's', 'd', 'es', 'ed', 'ing'].some(
    (end) => word.endsWith(end) && CHATTER.has(word.slice(0, word.length - end.length)),
  );
}
