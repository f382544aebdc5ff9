// setup-state.json: every change that setup has made, oldest first. Uninstalling plays it backwards.
import * as z from 'zod/mini';
import { plainLine } from '../../../../action/src/map/escape.ts';
import { dataPath } from '../../base/config/data-folder.ts';
import { Refusal } from '../../base/errors.ts';
import { parseJson } from '../../base/files/json.ts';
import { readIfPresent } from '../../base/files/read.ts';
import { writePrivately } from '../../base/files/write.ts';

const changeSchema = z.object({
  file: z.string(),
  /** A key in a JSON file, a marked block, or the whole file. */
  part: z.union([z.array(z.string()), z.enum(['launcher', 'rules', 'whole'])]),
  /** The part's text. Absent where there was, or will be, no such part. */
  before: z.optional(z.string()),
  after: z.optional(z.string()),
  /** What the file was, if it held nothing: its text, or null when it did not exist. */
  blank: z.optional(z.nullable(z.string())),
});

const recordSchema = z.looseObject({
  changes: z._default(z.array(changeSchema), []),
  /** The command that starts Node, if the user named one. */
  node: z.optional(z.array(z.string())),
});

export type SetupChange = z.infer<typeof changeSchema>;
export type FilePart = Pick<SetupChange, 'file' | 'part'>;
export type SetupRecord = z.infer<typeof recordSchema>;

export const recordPath = () => dataPath('setup-state.json');

export function readRecord(): SetupRecord {
  const record = recordSchema.safeParse(parseJson(readIfPresent(recordPath()) ?? '{}')).data;
  if (record) return record;
  throw new Refusal(
    `${recordPath()} is damaged, so yah cannot tell what setup changed. Repair it, or delete it and undo setup by hand.`,
  );
}

export function writeRecord(record: SetupRecord): void {
  writePrivately(recordPath(), `${JSON.stringify(record, null, 2)}\n`);
}

export function nameOf({ part }: FilePart): string {
  if (Array.isArray(part)) return part.join('.');
  return part === 'whole' ? "yah's script" : `the ${part} block`;
}

/** Not a diff, whose context lines could show a key from the settings to a terminal or a model. */
export function describeChanges(changes: SetupChange[]): string {
  const files = [...new Set(changes.map(({ file }) => file))];
  const lines = files.flatMap((file) => [file, ...changes.filter((each) => each.file === file).flatMap(linesOf)]);
  return lines.map(plainLine).join('\n');
}

function linesOf(change: SetupChange): string[] {
  const sideOf = (sign: string, text: string | undefined) => {
    if (text === undefined) return [];
    if (Array.isArray(change.part)) return [`  ${sign} ${nameOf(change)}: ${JSON.stringify(JSON.parse(text))}`];
    return text
      .trimEnd()
      .split(/\r?\n/)
      .map((line) => `  ${sign} ${line}`.trimEnd());
  };
  return [...sideOf('-', change.before), ...sideOf('+', change.after)];
}
