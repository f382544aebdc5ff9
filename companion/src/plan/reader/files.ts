// The files that a phase names: in yah's `Files:` block, or as other planners list them.
import type { FileChange } from '../../../../action/src/map/phase-map.ts';

const OPENS = /^\s*(?:[-*+]\s+|#+\s+)?[*_]*files[*_]*(?::[*_]*|\s*$)(.*)$/i;
const PATH = '(`[^`]+`|\\S+)';
const CHANGE = new RegExp(
  String.raw`^\s*(?:[-*+]\s+(?=\x60?[-+~>]\s))?(\x60?)([-+~>*])\s+${PATH}(?:\s*(?:->|→)\s*${PATH})?(?:\s*(?:[—–:]|--?\s|#)?\s*(.*))$`,
);

/** The block is read by line, since Markdown takes its `+`, `-` and `>` for bullets and quotes. */
export function plannedFiles(section: string): { changes: FileChange[]; isPlainList?: boolean } {
  const lines = section.split(/\r\n?|\n/);
  const opening = lines.findIndex((line) => OPENS.test(line));
  if (opening < 0) return { changes: boldPaths(lines) };
  const inline = (lines[opening]?.match(OPENS)?.[1] ?? '').split(/[,;]\s+/).map((item) => item.trim());
  const changes = inline.flatMap((item) => (item ? (changeOf(/^[-+~>] /.test(item) ? item : `~ ${item}`) ?? []) : []));
  const block: FileChange[] = [];
  for (const line of lines.slice(opening + 1)) {
    const isFence = /^\s*(?:```|~~~)/.test(line);
    if ((isFence || line.trim() === '') && block.length + changes.length === 0) continue;
    const change = isFence ? undefined : changeOf(line);
    if (!change) break;
    block.push(change);
  }
  // A list that has only `-` is an ordinary bullet list, unless it says that its files go.
  const isBullet = ({ change, note }: FileChange) => change === '-' && !/remov|delet|unused|drop/i.test(note ?? '');
  const isPlainList = block.length > 1 && block.every(isBullet);
  const listed = block.map((each): FileChange => (isPlainList ? { ...each, change: '~' } : each));
  return { changes: [...changes, ...listed], isPlainList };
}

function changeOf(line: string): FileChange | undefined {
  const [, , sign, first, second, rest = ''] = line.match(CHANGE) ?? [];
  if (!sign || !first) return undefined;
  // "- Done when: it works" is the next bullet, not a file named Done.
  if (!/[./`]/.test(first) && rest !== '' && /^[\w *]*:/.test(`${first} ${rest}`)) return undefined;
  const [from, path] = second ? [bare(first), bare(second)] : [undefined, bare(first)];
  const change = from ? '>' : sign === '+' || sign === '-' ? sign : '~';
  return { change, path, ...(from && { from }), ...(rest.trim() && { note: rest.trim() }) };
}

/** With no block, the paths that bolded bullets name. */
function boldPaths(lines: string[]): FileChange[] {
  const bolded = lines.filter((line) => /^\s*(?:[-*+]|\d+[.)])\s+\*\*/.test(line));
  const words = bolded.flatMap((line) =>
    [...line.matchAll(/`([^`\s]+)`|\*\*([^*`\s]+)\*\*/g)].map((match) => bare(match[1] ?? match[2] ?? '')),
  );
  const paths = words.filter((word) => /^[\p{L}\p{N}_.@[\]/-]+(?:\.[a-z]\w{0,9}|\/)$/u.test(word));
  return [...new Set(paths)].map((path) => ({ change: '~', path }));
}

const bare = (path: string) =>
  path
    .replace(/^\*\*(.+)\*\*(:?)$/, '$1$2')
    .replace(/^`|`?[:,]?$/g, '')
    .replace(/^\.\//, '');

const LOOKS_LIKE_PATH =
  /^(?:[\w.@[\]()-]+\/)+(?:[\w.@[\]-]*\.[a-z]\w{0,9})?$|^[\w.-]*\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|cs|c|h|cpp|php|sh|sql|md|json|ya?ml|toml|html|s?css|vue|svelte)$/i;

/** `src/a.ts:10-40` is src/a.ts. A bare word such as Node.js counts only in backticks. */
export function pathsIn(text: string, { bare = false } = {}): string[] {
  const words = text.split(/[\s,;]+/).filter((word) => word.length < 300 && (bare || /[`/]/.test(word)));
  const paths = words.map((word) => word.replace(/^[("'*]*`?(?:\.\/)?|(?::L?\d[\d,–-]*)?`?[)"'*.:]*$/g, ''));
  return [...new Set(paths.filter((path) => LOOKS_LIKE_PATH.test(path) && !path.startsWith('../')))];
}

/** Only a line that starts with "Create:" or "Delete:" makes a file new or removed, since the proof holds the phase to that. */
export function namedFiles(lines: string[]): FileChange[] {
  const changes = new Map<string, FileChange>();
  for (const line of lines) {
    const verb = line.match(/^\W*(?:(create|new)|(delete|remove))(?: files?)?:\s*`[^`]+`/i);
    for (const [index, path] of pathsIn(line).entries()) {
      const change = verb && index === 0 ? (verb[1] ? '+' : '-') : '~';
      if (!changes.has(path)) changes.set(path, { change, path });
    }
  }
  return [...changes.values()];
}
