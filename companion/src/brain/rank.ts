import { linkKey, type Note } from './note.ts';
import { wordsOf } from './words.ts';

/** A note as ranking needs it. Each of `words` is the distinct stems of a part, with a space on both sides of each. */
export interface Searchable extends Omit<Note, 'detail'> {
  words: { title: string; tags: string; summary: string };
}

export interface Question {
  query: string;
  /** The current phase's title and NEXT. */
  focus?: string;
  /** Whether these `paths` match a file changed on this branch. */
  coverChanges?: (paths: string[]) => boolean;
}

export interface Match {
  note: Searchable;
  score: number;
}

export const TOP_NOTES = 5;

const WEIGHT = { title: 3, tags: 2, summary: 1, focus: 1.5, pathAndWord: 4, pathAlone: 2, link: 1 };
// A pasted log says what it is about long before this.
const QUERY_LIMIT = 20_000;

/** `prose` is what counts as its TL;DR. */
export function searchable({ detail: _, ...note }: Note, prose = note.summary): Searchable {
  const stems = (text: string) => ` ${[...new Set(wordsOf(text))].join(' ')} `;
  return { ...note, words: { title: stems(note.title), tags: stems(note.tags.join(' ')), summary: stems(prose) } };
}

/** The notes that match, best first. */
export function rank(notes: Searchable[], { query, focus = '', coverChanges }: Question): Match[] {
  const asked = counterOf(query.slice(0, QUERY_LIMIT));
  const focused = counterOf(focus);
  const matches: Match[] = [];
  for (const note of notes) {
    const { title, tags, summary } = note.words;
    const byWords =
      WEIGHT.title * asked(title) +
      WEIGHT.tags * asked(tags) +
      WEIGHT.summary * asked(summary) +
      WEIGHT.focus * focused(title + tags);
    const byPath = byWords > 0 ? WEIGHT.pathAndWord : WEIGHT.pathAlone;
    const score = byWords + (coverChanges?.(note.paths) ? byPath : 0);
    if (score > 0) matches.push({ note, score });
  }
  const linkedToTop = linkedTo(matches.sort(bestFirst).slice(0, TOP_NOTES));
  for (const match of matches) if (linkedToTop(match.note)) match.score += WEIGHT.link;
  return matches.sort(bestFirst);
}

/** Counts how many of a text's words are among some stems. Stems hold only letters and digits. */
function counterOf(text: string): (stems: string) => number {
  const words = [...new Set(wordsOf(text, 'query'))];
  if (words.length === 0) return () => 0;
  const anyWord = new RegExp(` (?:${words.join('|')})(?= )`, 'g');
  return (stems) => {
    const found = stems.match(anyWord);
    return found ? new Set(found).size : 0;
  };
}

function linkedTo(top: Match[]): (note: Searchable) => boolean {
  const keys = top.map(({ note }) => linkKey(note.slug));
  const named = top.flatMap(({ note }) => note.links);
  return ({ slug, links }) => links.some((link) => keys.includes(link)) || named.includes(linkKey(slug));
}

function bestFirst(a: Match, b: Match): number {
  return b.score - a.score || (a.note.slug < b.note.slug ? -1 : 1);
}
