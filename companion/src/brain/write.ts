// Every change to a brain. Each holds one lock, stays inside the brain folder, and brings INDEX.md up to date.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../base/errors.ts';
import { withLock } from '../base/files/lock.ts';
import { lstatIfPresent } from '../base/files/read.ts';
import { decodeText, encodeLike, readTextIfPresent } from '../base/files/text.ts';
import { writeAtomically } from '../base/files/write.ts';
import { repoData } from '../base/git/checkout.ts';
import { cleanDraft, freeSlug, type NewNote } from './draft.ts';
import { type Brain, hasFolder, INDEX_FILE, PENDING_FILE } from './folder.ts';
import { linkKey, markSuperseded, type Note, printNote } from './note.ts';
import { EMPTY_PENDING, type PendingNote, withoutPending, withPending } from './pending.ts';
import { readNotes, readPending } from './read.ts';
import { isSource, printIndex, rotWarnings } from './upkeep.ts';

export interface Written {
  kind: 'added' | 'updated' | 'pending';
  /** From the top of the checkout. */
  file: string;
  warnings: string[];
}

const README = `# Brain

Durable facts about this project, one a note. yah recalls those that bear on a task; [[INDEX]] lists them all.

\`\`\`markdown
---
title: Refunds settle overnight
tags: [refunds, billing]
paths: ["src/refunds/**"]
status: active
source: "PR #27, 2026-09-18"
---
One line of at most 200 characters that states the fact. Detail and [[links]] go below it.
\`\`\`

- Add a note with \`yah brain new\`, or by hand and then run \`yah brain index\`.
- A note needs a source. Without one it waits in \`_pending.md\`.
- When a fact changes, supersede its note (\`yah brain new --supersedes <slug>\`). Do not delete it.
`;

/** Creates what is missing of the folder, and answers those files. */
export function initBrain(brain: Brain): Promise<string[]> {
  return locked(brain, () => {
    const files = { 'README.md': README, [PENDING_FILE]: EMPTY_PENDING, [INDEX_FILE]: '' };
    const missing = Object.entries(files).filter(([file]) => read(brain, file) === undefined);
    for (const [file, text] of missing) save(brain, file, text);
    refreshIndex(brain);
    return missing.map(([file]) => `${brain.dir}/${file}`);
  });
}

export function writeIndex(brain: Brain): Promise<{ notes: number; warnings: string[] }> {
  return locked(requireFolder(brain), () => refreshIndex(brain));
}

/** Writes a note, or adds it to the pending ones when it has no source. */
export function addNote(brain: Brain, draft: NewNote): Promise<Written> {
  return locked(requireFolder(brain), () => add(brain, cleanDraft(draft)));
}

/** Leaves a note for a person to accept, with or without a source. */
export function addPendingNote(brain: Brain, draft: PendingNote): Promise<Written> {
  return locked(requireFolder(brain), () => addPending(brain, cleanDraft(draft)));
}

/** Makes a note of the pending one with this number, counted from 1. */
export function acceptPending(brain: Brain, number: number, changes: Partial<NewNote>): Promise<Written> {
  return locked(requireFolder(brain), () => {
    const draft = cleanDraft({ ...pendingAt(brain, number), ...changes });
    if (!isSource(draft.source)) throw new Refusal('It needs a source. Add one, such as --source "PR #41".');
    const written = add(brain, draft);
    removePending(brain, number);
    return written;
  });
}

export function dropPending(brain: Brain, number: number): Promise<PendingNote> {
  return locked(requireFolder(brain), () => {
    const dropped = pendingAt(brain, number);
    removePending(brain, number);
    return dropped;
  });
}

function requireFolder(brain: Brain): Brain {
  if (!hasFolder(brain)) throw new Refusal(`This repository has no ${brain.dir}. Create it with yah brain init.`);
  return brain;
}

function add(brain: Brain, draft: NewNote): Written {
  const notes = readNotes(brain);
  const replaced = draft.supersedes === undefined ? undefined : noteNamed(notes, draft.supersedes);
  if (!isSource(draft.source)) return addPending(brain, draft);
  const slug = freeSlug(draft, notes, replaced);
  const file = `${slug}.md`;
  const before = read(brain, file);
  const text = printNote(draft);
  if (before !== undefined && before !== text && !draft.update) {
    throw new Refusal(`${slug} exists. Pass --update to rewrite it, or --supersedes ${slug} if the fact has changed.`);
  }
  // Both are worked out before either is saved, so a refusal leaves nothing half done.
  const superseded = replaced && supersededBytes(brain, replaced, slug);
  save(brain, file, text);
  if (superseded) save(brain, `${replaced.slug}.md`, superseded);
  const { warnings } = refreshIndex(brain);
  return { kind: before === undefined ? 'added' : 'updated', file: `${brain.dir}/${file}`, warnings };
}

function addPending(brain: Brain, draft: PendingNote): Written {
  save(brain, PENDING_FILE, withPending(read(brain, PENDING_FILE) ?? EMPTY_PENDING, draft));
  return { kind: 'pending', file: `${brain.dir}/${PENDING_FILE}`, warnings: refreshIndex(brain).warnings };
}

function removePending(brain: Brain, number: number): void {
  save(brain, PENDING_FILE, withoutPending(read(brain, PENDING_FILE) ?? '', number - 1));
}

function supersededBytes(brain: Brain, { slug }: Note, bySlug: string): Buffer {
  const bytes = readFileSync(join(brain.path, `${slug}.md`));
  return encodeLike(bytes, markSuperseded(decodeText(bytes), bySlug), `${brain.dir}/${slug}.md`);
}

function refreshIndex(brain: Brain) {
  const notes = readNotes(brain);
  save(brain, INDEX_FILE, printIndex(notes));
  return { notes: notes.length, warnings: rotWarnings(notes) };
}

function noteNamed(notes: Note[], name: string): Note {
  const note = notes.find(({ slug }) => slug === name) ?? notes.find(({ slug }) => linkKey(slug) === linkKey(name));
  if (!note) throw new Refusal(`There is no note ${name} to supersede. yah brain find <words> shows the slugs.`);
  return note;
}

function pendingAt(brain: Brain, number: number): PendingNote {
  const note = readPending(brain)[number - 1];
  if (!note) throw new Refusal('No pending note has that number. yah brain pending lists them.');
  return note;
}

function read(brain: Brain, file: string): string | undefined {
  return readTextIfPresent(join(brain.path, file));
}

function save(brain: Brain, file: string, content: string | Buffer): void {
  const path = join(brain.path, file);
  if (lstatIfPresent(path)?.isSymbolicLink()) {
    throw new Refusal(`${brain.dir}/${file} is a link, and yah writes only inside the brain. Replace it with a file.`);
  }
  if (read(brain, file) !== content) writeAtomically(path, content);
}

function locked<T>(brain: Brain, work: () => T): Promise<T> {
  return withLock(repoData(brain.checkout, 'brain'), () => {
    refuseNamesakeOfIndex(brain);
    return work();
  });
}

/** On a disk that ignores case, writing the index would replace a person's `index.md`. */
function refuseNamesakeOfIndex({ path, dir }: Brain): void {
  const inodeOf = (file: string) => lstatIfPresent(join(path, file))?.ino;
  const index = inodeOf(INDEX_FILE);
  if (index === undefined) return;
  const namesake = readdirSync(path).find((file) => file !== INDEX_FILE && /^index\.md$/i.test(file));
  if (!namesake || inodeOf(namesake) !== index) return;
  throw new Refusal(`On this disk ${dir}/${namesake} and yah's ${INDEX_FILE} are one file. Rename yours.`);
}
