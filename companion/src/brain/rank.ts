import { linkKey, type Note } from './note.ts';
import { wordsOf } from './words.ts';

/** A note as ranking needs it, and as the cache keeps it. */
export interface Searchable extends Omit<Note, 'detail'> {
  stems: string[];
  /** For each stem, what it scores in a query: the sum over the parts of the note that hold it. */
  weights: number[];
}

export interface NoteQuery {
  query: string;
  /** The current phase's title and NEXT. */
  focus?: string;
  /** Whether these `paths` match a file changed on this branch. */
  coverChanges?: (paths: string[]) => boolean;
}

export interface NoteMatch {
  note: Searchable;
  score: number;
}

export const TOP_NOTES = 5;

const WEIGHT = { title: 3, tags: 2, summary: 1, focus: 1.5, pathAndWord: 4, pathAlone: 2, link: 1 };
// A prompt may hold a pasted log, whose start is enough to tell what it is about.
const QUERY_LIMIT = 20_000;

/** `prose` is what counts as its TL;DR. */
export function searchable({ detail: _, ...note }: Note, prose = note.summary): Searchable {
  const weights = new Map<string, number>();
  const add = (text: string, weight: number) => {
    for (const stem of new Set(wordsOf(text))) weights.set(stem, (weights.get(stem) ?? 0) + weight);
  };
  add(note.title, WEIGHT.title);
  add(note.tags.join(' '), WEIGHT.tags);
  add(prose, WEIGHT.summary);
  return { ...note, stems: [...weights.keys()], weights: [...weights.values()] };
}

/** The notes that match, best first. */
export function rank(notes: Searchable[], { query, focus = '', coverChanges }: NoteQuery): NoteMatch[] {
  const asked = new Set(wordsOf(query.slice(0, QUERY_LIMIT), 'query'));
  const focused = new Set(wordsOf(focus, 'query'));
  const matches: NoteMatch[] = [];
  for (const note of notes) {
    const byWords = wordScore(note, asked, focused);
    const byPath = byWords > 0 ? WEIGHT.pathAndWord : WEIGHT.pathAlone;
    const score = byWords + (coverChanges?.(note.paths) ? byPath : 0);
    if (score > 0) matches.push({ note, score });
  }
  const linkedToTop = linkedTo(matches.sort(bestFirst).slice(0, TOP_NOTES));
  for (const match of matches) if (linkedToTop(match.note)) match.score += WEIGHT.link;
  return matches.sort(bestFirst);
}

function wordScore({ stems, weights }: Searchable, asked: Set<string>, focused: Set<string>): number {
  let score = 0;
  stems.forEach((stem, at) => {
    const weight = weights[at] ?? 0;
    if (asked.has(stem)) score += weight;
    // The focus counts only against the title and tags.
    if (weight > WEIGHT.summary && focused.has(stem)) score += WEIGHT.focus;
  });
  return score;
}

function linkedTo(top: NoteMatch[]): (note: Searchable) => boolean {
  const keys = top.map(({ note }) => linkKey(note.slug));
  const named = top.flatMap(({ note }) => note.links);
  return ({ slug, links }) => links.some((link) => keys.includes(link)) || named.includes(linkKey(slug));
}

function bestFirst(a: NoteMatch, b: NoteMatch): number {
  return b.score - a.score || (a.note.slug < b.note.slug ? -1 : 1);
}
