// Turns words into terms, the same way for a file, a commit message and a task. A term is a 30-bit hash.

/** A word or identifier. Han, kana and hangul have no spaces, so each character is a word and pairs do the rest. */
const WORD = /[A-Za-zÀ-\u1fff][\wÀ-\u1fff]{0,79}(?:-[a-z][a-z\d]{0,39}){0,8}|[\u3040-\ud7af]/g;
const PART = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-zÀ-\u1fff])\d*|[A-Z]?[a-zÀ-\u1fff]+\d*|[\u3040-\ud7af]/g;
const SUFFIX =
  /(?:[ai]bility|[ai]ble|i[sz]ations?|i[sz](?:e[dsr]?|ing)|at(?:ions?|e[ds]?|ing|ors?)|ions?|ments?|ings?|ie[ds]|e[dsr]|ers|ors?|ly|(?<![su])s|[ey])$/;
const SHORTEST_STEM = 3;
const MOST_REMEMBERED = 200_000;

const FILLER = new Set(
  `a an and are as at be been but by can for from had has have if in into is it its of on or so than that the their then
  there these they this those to was we were when which while will with would`.split(/\s+/),
);

export interface Word {
  /** One term for each part: `parseURLs` has two. */
  parts: number[];
  /** Each part's spelling, in lower case. */
  spellings: string[];
  /** The term of all parts run together, so `foo_bar`, `fooBar` and `foobar` share it. */
  whole: number;
  /** The parts, their adjacent pairs and the whole. */
  terms: number[];
}

export function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) value = Math.imul(value ^ text.charCodeAt(index), 0x01000193);
  return value >>> 2;
}

export function pairOf(first: number, second: number): number {
  return Math.imul(Math.imul(first, 0x9e3779b1) ^ second, 0x85ebca6b) >>> 2;
}

/** Strips one suffix, so that `caches`, `cached` and `caching` meet. */
function stem(part: string): string {
  const suffix = SUFFIX.exec(part.slice(SHORTEST_STEM));
  const root = suffix ? part.slice(0, SHORTEST_STEM + suffix.index) : part;
  return root.length > SHORTEST_STEM && root.at(-1) === root.at(-2) ? root.slice(0, -1) : root;
}

export function termOf(spelling: string): number {
  return hash(stem(spelling));
}

const remembered = new Map<string, Word>();

export function wordOf(text: string): Word {
  const known = remembered.get(text);
  if (known) return known;
  const all = (text.match(PART) ?? []).map((part) => part.toLowerCase());
  const spellings = all.filter((part) => !FILLER.has(part) && (part.length > 1 || part >= '\u3040'));
  const parts = spellings.map(termOf);
  const whole = termOf(all.join(''));
  const terms = parts.slice();
  for (let index = 1; index < parts.length; index++) terms.push(pairOf(parts[index - 1] ?? 0, parts[index] ?? 0));
  if (all.length > 1) terms.push(whole);

  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  const word = { parts, spellings, whole, terms };
  remembered.set(text, word);
  return word;
}

/** Visits each word that has terms. `previous` is the word before it, when at most one character lies between them. */
export function eachWord(text: string, visit: (word: Word, previous: Word | undefined, spelling: string) => void) {
  const pattern = new RegExp(WORD);
  let previous: Word | undefined;
  let previousEnd = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const word = wordOf(match[0]);
    if (match.index > previousEnd + 1) previous = undefined;
    previousEnd = pattern.lastIndex;
    if (word.parts.length === 0) continue;
    visit(word, previous, match[0]);
    previous = word;
  }
}

/** The pair that spans two words, so that the phrase "retry limit" finds `retryLimit`. */
export function bridgeOf(previous: Word, word: Word): number {
  return pairOf(previous.parts[previous.parts.length - 1] ?? 0, word.parts[0] ?? 0);
}

/** Visits every term of a text, and returns its length in parts. */
export function eachTerm(text: string, visit: (term: number) => void): number {
  let length = 0;
  eachWord(text, (word, previous) => {
    length += word.parts.length;
    for (const term of word.terms) visit(term);
    if (previous) visit(bridgeOf(previous, word));
  });
  return length;
}
