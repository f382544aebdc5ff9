// What a new note must be, and what it will be called. No I/O.

import { createHash } from 'node:crypto';
import { Refusal } from '../base/errors.ts';
import { splitFrontMatter, textField } from '../base/text/front-matter.ts';
import { oneLine } from '../base/text/wording.ts';
import { type Note, parseNote, SUMMARY_LIMIT } from './note.ts';
import type { PendingNote } from './pending.ts';
import { fold } from './words.ts';

export interface NewNote extends PendingNote {
  /** Made from the title unless given. */
  slug?: string;
  /** Rewrite the note of that slug, if there is one. */
  update?: boolean;
}

const SLUG_LIMIT = 60;
const SLUG = /^[a-z\d]+(?:-[a-z\d]+)*$/;
// The brain's own files, and names that Windows keeps for devices.
const RESERVED = /^(readme|index|con|prn|aux|nul|com\d|lpt\d)$/;

/** Reads a note typed in the form it is saved in. Its front matter may also give `slug` and `supersedes`. */
export function draftFrom(text: string): NewNote {
  const { fields } = splitFrontMatter(text.replace(/\r\n?/g, '\n'));
  const { title, summary, detail, tags, paths, source } = parseNote('', text);
  const [slug, supersedes] = ['slug', 'supersedes'].map((key) => textField(fields, key) || undefined);
  return { title, summary, detail, tags, paths, source, slug, supersedes };
}

export function cleanDraft(draft: NewNote): NewNote {
  const title = oneLine(draft.title);
  const summary = oneLine(draft.summary);
  const { length } = [...summary];
  if (title === '') throw new Refusal('A note needs a title. Pass --title, or give the note on stdin with --stdin.');
  if (summary === '') throw new Refusal('A note needs a TL;DR: one line that states the fact. Pass --tldr.');
  if (length > SUMMARY_LIMIT) {
    throw new Refusal(`The TL;DR has ${length} characters. Keep ${SUMMARY_LIMIT} and move the rest to the detail.`);
  }
  return {
    ...draft,
    title,
    summary,
    detail: draft.detail?.replace(/\r\n?/g, '\n').trim(),
    source: oneLine(draft.source ?? ''),
    tags: draft.tags?.map((tag) => oneLine(tag).replace(/^#/, '')),
  };
}

/** The slug to save under. It is taken only by the same note: one with this title, or the one asked for. */
export function freeSlug({ slug, title, update }: NewNote, notes: Note[], replaced?: Note): string {
  if (slug !== undefined) {
    if (slug === replaced?.slug) throw new Refusal(`${slug} cannot supersede itself. Choose another --slug.`);
    if (update && notes.some((note) => note.slug === slug)) return slug;
    if (SLUG.test(slug) && slug.length <= SLUG_LIMIT && !RESERVED.test(slug)) return slug;
    throw new Refusal(
      `"${slug}" cannot be a slug. Use up to ${SLUG_LIMIT} of a-z, 0-9 and dashes, and no reserved name.`,
    );
  }
  const same = notes.find((note) => note !== replaced && note.status !== 'superseded' && note.title === title);
  if (same) return same.slug;
  const taken = new Set(notes.map((note) => note.slug.toLowerCase()));
  for (let copy = 1; ; copy++) {
    const ending = copy === 1 ? '' : `-${copy}`;
    const stem = slugOf(title).slice(0, SLUG_LIMIT - ending.length);
    const candidate = stem.replace(/-$/, '') + ending;
    if (!taken.has(candidate) && !RESERVED.test(candidate)) return candidate;
  }
}

function slugOf(title: string): string {
  const words = fold(title.replace(/['’]/g, '')).match(/[a-z\d]+/g);
  return words?.join('-') ?? `note-${createHash('sha256').update(title).digest('hex').slice(0, 8)}`;
}
