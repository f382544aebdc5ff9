import { join, sep } from 'node:path';
import { readTextIfPresent } from '../files/text.ts';
import { messageOf } from '../refusal.ts';
import { type Brain, noteFiles, PENDING_FILE } from './folder.ts';
import { type Note, parseNote } from './note.ts';
import { type PendingNote, parsePending } from './pending.ts';

/** Every note. One that cannot be read has a doubt that says so, and costs the others nothing. */
export function readNotes(brain: Brain): Note[] {
  return noteFiles(brain).map((file) => {
    const slug = file.slice(0, -'.md'.length);
    try {
      return parseNote(slug, readTextIfPresent(brain.path + sep + file) ?? '');
    } catch (error) {
      return { ...parseNote(slug, ''), status: 'unclear', doubts: [`it cannot be read (${messageOf(error)})`] };
    }
  });
}

export function readPending(brain: Brain): PendingNote[] {
  return parsePending(readTextIfPresent(join(brain.path, PENDING_FILE)) ?? '');
}
