// Turns words into terms, the same way for a file, a commit message and a task. A term is a 30-bit hash.

const PART = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-zÀ-\u1fff])\d*|[A-Z]?[a-zÀ-\u1fff]+\d*|[\u3040-\ud7af]/g;
const SUFFIX =
  /(?<=...)(?:[ai]bility|[ai]ble|i[sz]ations?|i[sz](?:e[dsr]?|ing)|at(?:ions?|e[ds]?|ing|ors?)|ions?|ments?|ings?|ie[ds]|e[dsr]|ers|ors?|ly|(?<![su])s|[ey])$/;
const LONGEST_WORD = 100;
const MOST_REMEMBERED = 200_000;
const HYPHEN = 45;

const FILLER = new Set(
  `an and are as at be been but by can for from had has have if in into is it its of on or so than that the their then
  there these they this those to was we were when which while will with would`.split(/\s+/),
);

export interface Word {
  /** The parts in lower case: `parseURLs` has two. */
  spellings: string[];
  /** The term of each part, then of each adjacent pair, then of the whole. */
  terms: number[];
  /** The term of all parts run together, so `foo_bar`, `fooBar` and `foobar` share it. */
  whole: number;
}

const HASH_SEED = 0x811c9dc5 | 0;
const hashStep = (value: number, code: number) => Math.imul(value ^ code, 0x01000193);

export function hash(text: string): number {
  let value = HASH_SEED;
  for (let index = 0; index < text.length; index++) value = hashStep(value, text.charCodeAt(index));
  return value >>> 2;
}

function pairOf(first = 0, second = 0): number {
  return Math.imul(Math.imul(first, 0x9e3779b1) ^ second, 0x85ebca6b) >>> 2;
}

/** Strips one suffix and a doubled last letter, so that `cache` meets `caching`, and `skip` meets `skipped`. */
export function termOf(spelling: string): number {
  const root = spelling.replace(SUFFIX, '');
  return hash(root.length > 3 && root[root.length - 1] === root[root.length - 2] ? root.slice(0, -1) : root);
}

const partTerms = new Map<string, number>();

export function wordOf(text: string): Word {
  const spellings: string[] = [];
  const terms: number[] = [];
  const parts = text.match(PART) ?? [];
  let joined = '';
  for (const part of parts) {
    const spelling = part.toLowerCase();
    joined += spelling;
    if ((spelling.length === 1 && spelling < '\u3040') || FILLER.has(spelling)) continue;
    let term = partTerms.get(spelling);
    if (term === undefined) {
      term = termOf(spelling);
      partTerms.set(spelling, term);
    }
    spellings.push(spelling);
    terms.push(term);
  }
  for (let index = 1; index < spellings.length; index++) terms.push(pairOf(terms[index - 1], terms[index]));
  if (parts.length > 1) terms.push(termOf(joined));
  return { spellings, terms, whole: terms[terms.length - 1] ?? hash(joined) };
}

/** The pair that spans two words, so that the phrase "retry limit" finds `retryLimit`. */
export function bridgeOf(previous: Word, word: Word): number {
  return pairOf(previous.terms[previous.spellings.length - 1], word.terms[0]);
}

const isLower = (code: number) => code >= 97 && code <= 122;
const isLetter = (code: number) => isLower(code | 32) || (code >= 0xc0 && code <= 0x1fff);
const isDigitOrUnderscore = (code: number) => (code >= 48 && code <= 57) || code === 95;
/** Han, kana and hangul have no spaces, so each character is a word and the pairs do the rest. */
const isIdeograph = (code: number) => code >= 0x3040 && code <= 0xd7af;

/** Words by the hash of their text, with a second hash to tell them apart. A word seen before then costs no string. */
const remembered = new Map<number, { check: number; word: Word }>();

/** Steps through the words of a text that have terms. Indexing a repository is mostly this loop. */
export class WordCursor {
  word: Word | undefined;
  /** The word before, when only single characters and filler lie between them. */
  previous: Word | undefined;
  private start = 0;
  private end = 0;

  constructor(private readonly text: string) {}

  get spelling(): string {
    return this.text.slice(this.start, this.end);
  }

  next(): Word | undefined {
    const { text } = this;
    const { length } = text;
    this.previous = this.word;
    for (let at = this.end; at < length; ) {
      let code = text.charCodeAt(at++);
      if (!isLetter(code) && !isIdeograph(code)) continue;
      if (at - 1 > this.end + 1) this.previous = undefined;
      this.start = at - 1;
      let key = hashStep(HASH_SEED, code);
      let check = code;
      const limit = isIdeograph(code) ? at : Math.min(length, this.start + LONGEST_WORD);
      for (; at < limit; at++) {
        code = text.charCodeAt(at);
        const goesOn =
          isLetter(code) ||
          isDigitOrUnderscore(code) ||
          (code === HYPHEN && at + 1 < limit && isLower(text.charCodeAt(at + 1)));
        if (!goesOn) break;
        key = hashStep(key, code);
        check = (check * 31 + code) & 0xffffff;
      }
      this.end = at;
      const known = remembered.get(key >>> 2);
      const word = known !== undefined && known.check === check ? known.word : this.learn(key >>> 2, check);
      if (word.spellings.length === 0) continue;
      this.word = word;
      return word;
    }
    return undefined;
  }

  private learn(key: number, check: number): Word {
    if (remembered.size >= MOST_REMEMBERED) {
      remembered.clear();
      partTerms.clear();
    }
    const word = wordOf(this.spelling);
    remembered.set(key, { check, word });
    return word;
  }
}

/** The terms of some texts in the order they occur, in a buffer that is used again. */
export class TermList {
  count = 0;
  private buffer = new Int32Array(1024);

  get terms(): Int32Array {
    return this.buffer.subarray(0, this.count);
  }

  /** Returns the text's length in parts. */
  add(text: string): number {
    const cursor = new WordCursor(text);
    let length = 0;
    for (let word = cursor.next(); word !== undefined; word = cursor.next()) {
      const { terms, spellings } = word;
      if (this.count + terms.length >= this.buffer.length) this.grow();
      for (let index = 0; index < terms.length; index++) this.buffer[this.count++] = terms[index] ?? 0;
      if (cursor.previous !== undefined) this.buffer[this.count++] = bridgeOf(cursor.previous, word);
      length += spellings.length;
    }
    return length;
  }

  private grow(): void {
    const larger = new Int32Array(4 * this.buffer.length);
    larger.set(this.buffer);
    this.buffer = larger;
  }
}
