// A change to one of the repository's files: worked out first, shown, and only then written.

import { join } from 'node:path';
import { structuredPatch } from 'diff';
import { plainLine } from '../../../../action/src/map/escape.ts';
import { Refusal } from '../../base/errors.ts';
import { behindMark, readUtf8IfPresent } from '../../base/files/text.ts';
import { writeAtomically } from '../../base/files/write.ts';

export interface ProposedChange {
  path: string;
  /** Absent for a new file. */
  before?: string;
  after: string;
  /** What to ask before making a change that is only an offer. */
  question?: string;
  /** The answer is no unless the person changes it. */
  costsMoney?: boolean;
}

/** Undefined when `edit` would leave the file as it is. */
export function changeTo(root: string, path: string, edit: (text: string) => string): ProposedChange | undefined {
  const before = readExactly(root, path);
  const after = behindMark(before ?? '', edit);
  return after === before ? undefined : { path, before, after };
}

export function applyChanges(root: string, changes: readonly ProposedChange[]): void {
  const moved = changes.find(({ path, before }) => readExactly(root, path) !== before);
  if (moved)
    throw new Refusal(`${moved.path} changed while you were deciding. Nothing was written. Run yah init again.`);
  for (const { path, after } of changes) writeAtomically(join(root, path), after);
}

export function diffOf({ path, before, after }: ProposedChange): string {
  const { hunks } = structuredPatch(path, path, before ?? '', after, '', '', { context: 2 });
  const blocks = hunks.map(({ lines }) =>
    lines
      .filter((line) => !line.startsWith('\\'))
      .map((line) => plainLine(`${line[0]} ${line.slice(1)}`).trimEnd())
      .join('\n'),
  );
  return `${before === undefined ? 'Create' : 'Change'} ${path}\n${blocks.join('\n  …\n')}\n`;
}

const readExactly = (root: string, path: string) => readUtf8IfPresent(join(root, path), path);
