import { isDeepStrictEqual } from 'node:util';
import { quietly } from '../../base/errors.ts';
import { asRecord, parseJson } from '../../base/files/json.ts';
import { settingsPath } from './claude-files.ts';
import { PendingFiles } from './draft.ts';
import type { SetupChange } from './record.ts';
import { nameOf } from './record.ts';
import { callsOwnStatusline, savedStatusline } from './statusline.ts';

/** Takes back each recorded change, newest first, unless the user has edited that part since. */
export function draftUndo(recorded: SetupChange[]): PendingFiles {
  const draft = new PendingFiles();
  const settled: SetupChange[] = [];
  for (const change of recorded.toReversed()) {
    const present = draft.read(change);
    if (isAsWritten(change, present)) draft.write(change, change.before);
    else if (isWorthSaying(change, present) && !settled.some((later) => isWithin(later, change))) {
      const was = Array.isArray(change.part) && change.before ? ` Before setup it was ${change.before}.` : '';
      draft.notes.push(`Left ${nameOf(change)} in ${change.file} alone, since you have changed it.${was}`);
    }
    settled.push(change);
    if (change.blank !== undefined && present !== undefined) draft.restoreBlank(change.file, change.blank);
  }
  const statusline = draft.notes.length === 0 && quietly(() => savedStatusline(draft));
  if (statusline && callsOwnStatusline(statusline)) {
    draft.notes.push(`No record says that setup put yah's statusline in ${settingsPath()}. Remove it by hand.`);
  }
  return draft;
}

function isAsWritten({ part, after }: SetupChange, present: string | undefined): boolean {
  if (!Array.isArray(part) || after === undefined || present === undefined) return present === after;
  // Claude Code prints its settings again whenever it saves them, so values count and their spelling does not.
  const [written, found] = [parseJson(after), parseJson(present)];
  // A statusLine counts as yah's while its command is yah's, even if the user has added a setting such as padding.
  const command = asRecord(written)?.command;
  return isDeepStrictEqual(written, found) || (command !== undefined && command === asRecord(found)?.command);
}

/** False for a part that is gone or back as it was, and for an object that was made only to hold another change. */
function isWorthSaying({ before, after }: SetupChange, present: string | undefined): boolean {
  return present !== undefined && present !== before && after !== '{}';
}

function isWithin(inner: SetupChange, outer: SetupChange): boolean {
  return inner.file === outer.file && [outer.part].flat().every((name, at) => name === [inner.part].flat()[at]);
}
