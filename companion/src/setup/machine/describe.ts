import { plainLine } from '../../../../action/src/map/escape.ts';
import type { Change, Place } from './record.ts';

export function nameOf({ part }: Place): string {
  if (Array.isArray(part)) return part.join('.');
  return part === 'whole' ? "yah's script" : `the ${part} block`;
}

/** Not a diff, whose context lines could show a key from the settings to a terminal or a model. */
export function describeChanges(changes: Change[]): string {
  const files = [...new Set(changes.map(({ file }) => file))];
  const lines = files.flatMap((file) => [file, ...changes.filter((each) => each.file === file).flatMap(linesOf)]);
  return lines.map(plainLine).join('\n');
}

function linesOf(change: Change): string[] {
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
