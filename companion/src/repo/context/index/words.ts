// Finds the words of a text. Indexing a repository is mostly this loop, so it runs on typed arrays and makes no strings.

import { HASH_SEED, hashStep } from '../../../base/text/hash.ts';
import { pairOf, wordOf } from './terms.ts';

const LONGEST_WORD = 100;

// What a character can do. Those from UPPER on start a word.
const SEPARATOR = 0;
const HYPHEN = 1;
const DIGIT = 2;
const UPPER = 3;
const LOWER = 4;
/** Han, kana and hangul have no spaces, so each character is a word and the pairs do the rest. */
const IDEOGRAPH = 5;

const CLASSES = new Uint8Array(0x10000)
  .fill(HYPHEN, 0x2d, 0x2e)
  .fill(DIGIT, 0x30, 0x3a)
  .fill(UPPER, 0x41, 0x5b)
  .fill(DIGIT, 0x5f, 0x60)
  .fill(LOWER, 0x61, 0x7b)
  .fill(LOWER, 0xc0, 0x2000)
  .fill(IDEOGRAPH, 0x3040, 0xd7b0);

/** Steps through the words of a text. */
export class WordCursor {
  /** Whether at most one character lies between this word and the one before. */
  isAdjacent = false;
  /** Two hashes of the word's text. */
  key = 0;
  check = 0;
  private text = '';
  private codes = new Uint16Array(0);
  /** The same memory as `codes`, for writing a text into. */
  private bytes = Buffer.alloc(0);
  private length = 0;
  private start = 0;
  private end = 0;

  open(text: string): this {
    if (this.codes.length <= text.length) {
      this.codes = new Uint16Array(2 * text.length + 1);
      this.bytes = Buffer.from(this.codes.buffer);
    }
    this.bytes.write(text, 'utf16le');
    // A separator at the end lets the loops look ahead.
    this.codes[text.length] = 0;
    this.text = text;
    this.length = text.length;
    this.end = 0;
    return this;
  }

  get spelling(): string {
    return this.text.slice(this.start, this.end);
  }

  next(): boolean {
    const { codes, length } = this;
    let at = this.end;
    while (at < length && (CLASSES[codes[at] ?? 0] ?? SEPARATOR) < UPPER) at++;
    if (at >= length) return false;
    this.isAdjacent = at <= this.end + 1;
    this.start = at;

    let code = codes[at++] ?? 0;
    let key = hashStep(HASH_SEED, code);
    let check = code;
    for (const limit = at + (CLASSES[code] === IDEOGRAPH ? 0 : LONGEST_WORD); at < limit; at++) {
      code = codes[at] ?? 0;
      const kind = CLASSES[code];
      if (kind === SEPARATOR || kind === IDEOGRAPH || (kind === HYPHEN && CLASSES[codes[at + 1] ?? 0] !== LOWER)) break;
      key = hashStep(key, code);
      check = (check * 31 + code) & 0xffffff;
    }
    this.end = at;
    this.key = key >>> 2;
    this.check = check;
    return true;
  }
}

// The last word seen with each low part of a key is remembered in one row: key, check, parts, term count, terms.
const ROWS = 1 << 16;
const ROW_WORDS = 16;
const ROW_HEAD = 4;
/** Room after the last row for a word with more terms than a row holds. */
const SPILL = ROWS * ROW_WORDS;
const MOST_TERMS = 2 * LONGEST_WORD + 2;

/** The terms of some texts in the order they occur, in a buffer that is used again. */
class TermList {
  count = 0;
  private buffer = new Int32Array(1 << 16);
  private readonly cursor = new WordCursor();
  private readonly rows = new Int32Array(SPILL + ROW_HEAD + MOST_TERMS);

  get terms(): Int32Array {
    return this.buffer.subarray(0, this.count);
  }

  /** Returns the text's length in parts. */
  add(text: string): number {
    // A character gives at most two terms.
    this.reserve(this.count + 2 * text.length);
    const { buffer, rows } = this;
    const cursor = this.cursor.open(text);
    let { count } = this;
    let length = 0;
    let lastPart = -1;
    while (cursor.next()) {
      if (!cursor.isAdjacent) lastPart = -1;
      let row = (cursor.key & (ROWS - 1)) * ROW_WORDS;
      if (rows[row] !== cursor.key || rows[row + 1] !== cursor.check) row = this.remember(row);
      const parts = rows[row + 2] ?? 0;
      if (parts === 0) continue;
      const first = row + ROW_HEAD;
      for (let at = first, end = first + (rows[row + 3] ?? 0); at < end; at++) buffer[count++] = rows[at] ?? 0;
      // The pair that spans two words lets the phrase "retry limit" find `retryLimit`.
      if (lastPart >= 0) buffer[count++] = pairOf(lastPart, rows[first]);
      lastPart = rows[first + parts - 1] ?? 0;
      length += parts;
    }
    this.count = count;
    return length;
  }

  private remember(home: number): number {
    const { key, check, spelling } = this.cursor;
    const { spellings, terms } = wordOf(spelling);
    const row = terms.length <= ROW_WORDS - ROW_HEAD ? home : SPILL;
    this.rows.set([key, check, spellings.length, terms.length], row);
    this.rows.set(terms, row + ROW_HEAD);
    return row;
  }

  private reserve(length: number): void {
    if (length <= this.buffer.length) return;
    const larger = new Int32Array(2 * length);
    larger.set(this.terms);
    this.buffer = larger;
  }
}

let shared: TermList | undefined;

/** The one list, emptied. It is made on first use, since a warm lookup needs none. */
export function emptyTermList(): TermList {
  shared ??= new TermList();
  shared.count = 0;
  return shared;
}
