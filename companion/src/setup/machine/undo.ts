import { isDeepStrictEqual } from 'node:util';
import { quietly } from '../../base/errors.ts';
import { asRecord, parseJson } from '../../base/files/json.ts';
import { settingsPath } from './claude-files.ts';
import { Draft } from './draft.ts';
import type { Change } from './record.ts';
import { nameOf } from './record.ts';
import { callsOwnStatusline, savedStatusline } from './statusline.ts';

/** Takes back each recorded change, newest first, unless the user has edited that part since. */
export function draftUndo(recorded: Change[]): Draft {
  const draft = new Draft();
  const settled: Change[] = [];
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

function isAsWritten({ part, after }: Change, present: string | undefined): boolean {
  if (!Array.isArray(part) || after === undefined || present === undefined) return present === after;
  // Claude Code prints its settings again whenever it saves them, so values count and their spelling does not.
  const [written, found] = [parseJson(after), parseJson(present)];
  // A statusLine is yah's for as long as its command is: a padding that was added to it means nothing alone.
  const command = asRecord(written)?.command;
  return isDeepStrictEqual(written, found) || (command !== undefined && command === asRecord(found)?.command);
}

/** Not so a part that is gone or back as it was, nor an object that was made only to hold another change. */
function isWorthSaying({ before, after }: Change, present: string | undefined): boolean {
  return present !== undefined && present !== before && after !== '{}';
}

function isWithin(inner: Change, outer: Change): boolean {
  return inner.file === outer.file && [outer.part].flat().every((name, at) => name === [inner.part].flat()[at]);
}
