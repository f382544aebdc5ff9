// A run of lines between two marker lines, in a file that is otherwise the user's.
import { newlineOf } from '../../../../action/src/map/markers.ts';
import { Refusal } from '../../base/errors.ts';

const MARKERS = {
  launcher: ['# >>> you-are-here >>>', '# <<< you-are-here <<<'],
  rules: ['<!-- yah:rules -->', '<!-- /yah:rules -->'],
} as const;

export type BlockName = keyof typeof MARKERS;

export const marked = (name: BlockName, content: string) => MARKERS[name].join(`\n${content.trim()}\n`);

/** The block with its markers, with LF line endings. */
export function readBlock(text: string, name: BlockName): string | undefined {
  const span = findBlock(text, name);
  return span && text.slice(span.start, span.end).replaceAll('\r\n', '\n');
}

/** Replaces the block, adds it at the end, or takes it out. Adding and taking out undo each other. */
export function withBlock(text: string, name: BlockName, block: string | undefined): string {
  const newline = newlineOf(text);
  const lines = block?.replaceAll('\n', newline);
  const span = findBlock(text, name);
  if (!span) return lines === undefined ? text : `${text && text + newline}${lines}${newline}`;

  const [above, below] = [text.slice(0, span.start), text.slice(span.end)];
  if (lines !== undefined) return above + lines + below;
  const [earlier, later] = [above.replace(/\r?\n$/, ''), below.replace(/^\r?\n/, '')];
  return (later && !earlier.endsWith('\n') ? above : earlier) + later;
}

function findBlock(text: string, name: BlockName): { start: number; end: number } | undefined {
  const [opening, closing] = MARKERS[name];
  const markers = [...text.matchAll(new RegExp(`^(?:${opening}|${closing})(?=[ \\t]*$)`, 'gm'))];
  const [first, second] = markers;
  if (!first) return undefined;
  if (markers.length === 2 && first[0] === opening && second?.[0] === closing) {
    return { start: first.index, end: second.index + closing.length };
  }
  // Guessing where the block ends could take the user's own lines with it.
  const line = text.slice(0, first.index).split('\n').length;
  throw new Refusal(`from line ${line} on, "${opening}" and "${closing}" are not one pair`);
}
