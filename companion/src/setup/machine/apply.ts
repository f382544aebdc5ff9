import { accessSync, constants, copyFileSync, existsSync, lstatSync, realpathSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { dataPath } from '../../base/config/data-folder.ts';
import { messageOf, Refusal } from '../../base/errors.ts';
import { withLock } from '../../base/files/lock.ts';
import { writeAtomically, writePrivately } from '../../base/files/write.ts';
import { timeForName } from '../../base/text/time.ts';
import { installLocators } from '../launcher/shells.ts';
import { settingsPath } from './claude-files.ts';
import type { PendingFiles } from './draft.ts';
import { readRecord, recordPath, writeRecord } from './record.ts';
import { draftUndo } from './undo.ts';
import { draftSetup, needsLocators, type Wishes } from './wishes.ts';

/** Makes the changes that were shown, and answers where the settings were backed up. */
export async function applySetup(wishes: Wishes, shown: PendingFiles): Promise<string | undefined> {
  for (const { path } of shown.changedFiles()) requireWritable(path);
  if (needsLocators(wishes)) installLocators();
  if (shown.changes.length === 0) return undefined;
  if (!existsSync(recordPath())) writeRecord({ changes: [] });
  return withLock(recordPath(), () => {
    const draft = checked(draftSetup(wishes), shown);
    const backup = draft.changedFiles().some(({ path, was }) => path === settingsPath() && was !== undefined)
      ? backUp(settingsPath())
      : undefined;
    // The record goes first. A recorded change that was never made is harmless, but an unrecorded one cannot be undone.
    const record = readRecord();
    writeRecord({ ...record, node: wishes.node, changes: [...record.changes, ...draft.changes] });
    save(draft);
    return backup;
  });
}

export async function applyUndo(shown: PendingFiles): Promise<void> {
  if (!existsSync(recordPath())) return;
  for (const { path } of shown.changedFiles()) requireWritable(path);
  await withLock(recordPath(), () => {
    save(checked(draftUndo(readRecord().changes), shown));
    rmSync(recordPath());
  });
}

/** A session may save other settings while the user decides, so the draft that is saved is a fresh one. */
function checked(fresh: PendingFiles, shown: PendingFiles): PendingFiles {
  if (!isDeepStrictEqual(fresh.changes, shown.changes)) {
    throw new Refusal('The files changed while you were deciding. Nothing was written. Run yah setup again.');
  }
  return fresh;
}

/** Renaming over a file would go through a read-only mode, and would turn a broken link into a plain file. */
function requireWritable(path: string): void {
  try {
    let nearest = path;
    while (!lstatSync(nearest, { throwIfNoEntry: false }) && dirname(nearest) !== nearest) nearest = dirname(nearest);
    accessSync(nearest, constants.W_OK);
    if (nearest === path) accessSync(dirname(realpathSync(path)), constants.W_OK);
  } catch (error) {
    const isBrokenLink = (error as NodeJS.ErrnoException).code === 'ENOENT';
    const cause = isBrokenLink ? 'it is behind a link that leads nowhere' : messageOf(error);
    throw new Refusal(
      `${path} cannot be changed (${cause}). Nothing was written. Fix that, or make the change by hand.`,
    );
  }
}

function save(draft: PendingFiles): void {
  for (const { path, was, text } of draft.changedFiles()) {
    if (text === undefined && !lstatSync(path).isSymbolicLink()) rmSync(path);
    else if (was === undefined && dirname(path) === dataPath()) writePrivately(path, text ?? '');
    // A file that setup made and the user has since moved behind a link is emptied, and the link stays.
    else writeAtomically(path, text ?? (path.endsWith('.json') ? '{}\n' : ''));
  }
}

function backUp(path: string): string {
  const stamp = timeForName(Date.now());
  let backup = `${path}.bak-yah-${stamp}`;
  for (let count = 2; existsSync(backup); count++) backup = `${path}.bak-yah-${stamp}-${count}`;
  copyFileSync(path, backup, constants.COPYFILE_EXCL);
  return backup;
}
