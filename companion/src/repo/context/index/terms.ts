// Turns words into terms, the same way for a file, a commit message and a task. A term is a 30-bit hash.
import { fnv1a } from '../../../base/text/hash.ts';

const PART = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z\xc0-\u1fff])\d*|[A-Z]?[a-z\xc0-\u1fff]+\d*|[\u3040-\ud7af]/g;
const SUFFIX =
  /(?<=...)(?:[ai]bility|[ai]ble|i[sz]ations?|i[sz](?:e[dsr]?|ing)|at(?:ions?|e[ds]?|ing|ors?)|ions?|ments?|ings?|ie[ds]|e[dsr]|ers|ors?|ly|(?<![su])s|[ey])$/;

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

export const hash = (text: string) => fnv1a(text) >>> 2;

export function pairOf(first = 0, second = 0): number {
  return Math.imul(Math.imul(first, 0x9e3779b1) ^ second, 0x85ebca6b) >>> 2;
}

/** Strips one suffix and a doubled last letter, so that `cache` meets `caching`, and `skip` meets `skipped`. */
export function termOf(spelling: string): number {
  const root = spelling.replace(SUFFIX, '');
  const last = root.charAt(root.length - 1);
  return hash(root.length > 3 && last > '9' && last === root[root.length - 2] ? root.slice(0, -1) : root);
}

/** Parts recur far more than words, and stemming is slow. */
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
