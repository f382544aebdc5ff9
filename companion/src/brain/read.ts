import { basename, join, sep } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { statIfPresent } from '../base/files/read.ts';
import { readTextIfPresent } from '../base/files/text.ts';
import { readRepoCache, writeRepoCache } from '../repo/cache.ts';
import { type Brain, noteFiles, PENDING_FILE } from './folder.ts';
import { type Note, parseNote } from './note.ts';
import { type PendingNote, parsePending } from './pending.ts';
import { type Searchable, searchable } from './rank.ts';

const MOST_NOTE_BYTES = 1024 * 1024;

type Kept = Searchable & { stamp: string };

export function readNotes(brain: Brain): Note[] {
  return noteFiles(brain).map((file) => readNote(brain, file));
}

/** Every note, ready to rank. Only those whose file changed since the last call are read again. */
export function readSearchable(brain: Brain): Searchable[] {
  // A cache belongs to the program that wrote it, so the hook and the command each keep their own.
  const name = `brain-${basename(process.argv[1] ?? '')}.json`;
  const kept = readRepoCache<Kept[]>(brain.checkout, name) ?? [];
  const byStamp = new Map(kept.map((note) => [note.stamp, note]));
  const notes = noteFiles(brain).map((file) => {
    const stats = statIfPresent(brain.path + sep + file);
    const stamp = `${file} ${stats?.size} ${stats?.ctimeMs}`;
    return byStamp.get(stamp) ?? { ...searchable(readNote(brain, file)), stamp };
  });
  if (notes.length !== kept.length || notes.some((note, at) => note !== kept[at]))
    writeRepoCache(brain.checkout, name, notes);
  return notes;
}

export function readPending(brain: Brain): PendingNote[] {
  return parsePending(readTextIfPresent(join(brain.path, PENDING_FILE)) ?? '');
}

/** One that cannot be read has a doubt that says so, and costs the others nothing. */
function readNote(brain: Brain, file: string): Note {
  const slug = file.slice(0, -'.md'.length);
  try {
    return parseNote(slug, readTextIfPresent(brain.path + sep + file, MOST_NOTE_BYTES) ?? '');
  } catch (error) {
    return { ...parseNote(slug, ''), status: 'unclear', doubts: [`it cannot be read (${messageOf(error)})`] };
  }
}
