import { linkKey, type Note } from './note.ts';
import { wordsOf } from './words.ts';

export interface Question {
  query: string;
  /** The current phase's title and NEXT. */
  focus?: string;
  /** Whether the note's `paths` match a file changed on this branch. */
  coversChanges?: (note: Note) => boolean;
}

export interface Match {
  note: Note;
  score: number;
}

export const TOP_NOTES = 5;

const WEIGHT = { title: 3, tags: 2, summary: 1, focus: 1.5, pathAndWord: 4, pathAlone: 2, link: 1 };
// A pasted log says what it is about long before this.
const QUERY_LIMIT = 20_000;

/** The notes that match, best first. */
export function rank(notes: Note[], { query, focus = '', coversChanges }: Question): Match[] {
  const asked = new Set(wordsOf(query.slice(0, QUERY_LIMIT), 'query'));
  const focused = new Set(wordsOf(focus, 'query'));
  const matches: Match[] = [];
  for (const note of notes) {
    const title = wordsOf(note.title);
    const tags = wordsOf(note.tags.join(' '));
    const byWords =
      WEIGHT.title * shared(title, asked) +
      WEIGHT.tags * shared(tags, asked) +
      WEIGHT.summary * shared(wordsOf(note.summary), asked) +
      WEIGHT.focus * shared(title.concat(tags), focused);
    const byPath = byWords > 0 ? WEIGHT.pathAndWord : WEIGHT.pathAlone;
    const score = byWords + (coversChanges?.(note) ? byPath : 0);
    if (score > 0) matches.push({ note, score });
  }
  const top = matches.sort(bestFirst).slice(0, TOP_NOTES);
  const linkedToTop = linkedTo(top.map(({ note }) => note));
  return matches
    .map(({ note, score }) => ({ note, score: score + (linkedToTop(note) ? WEIGHT.link : 0) }))
    .sort(bestFirst);
}

function linkedTo(top: Note[]): (note: Note) => boolean {
  const keys = top.map(({ slug }) => linkKey(slug));
  const named = new Set(top.flatMap(({ links }, index) => links.filter((link) => link !== keys[index])));
  return (note) =>
    (named.size > 0 && named.has(linkKey(note.slug))) ||
    note.links.some((link) => keys.includes(link) && link !== linkKey(note.slug));
}

function shared(words: string[], wanted: Set<string>): number {
  const found = words.filter((word) => wanted.has(word));
  return found.length < 2 ? found.length : new Set(found).size;
}

function bestFirst(a: Match, b: Match): number {
  return b.score - a.score || (a.note.slug < b.note.slug ? -1 : 1);
}
