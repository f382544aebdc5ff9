// The files that another planner's phase names.
import type { FileChange } from '../../../../action/src/map/phase-map.ts';

const PATH =
  /^(?:[\w.@[\]()-]+\/)+(?:[\w.@[\]-]*\.[a-z]\w{0,9})?$|^[\w.-]*\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|cs|c|h|cpp|php|sh|sql|md|json|ya?ml|toml|html|s?css|vue|svelte)$/i;

/** `src/a.ts:10-40` is src/a.ts. A bare word such as Node.js counts only in backticks. */
export function pathsIn(text: string, { bare = false } = {}): string[] {
  const words = text.split(/[\s,;]+/).filter((word) => word.length < 300 && (bare || /[`/]/.test(word)));
  const paths = words.map((word) => word.replace(/^[("'*]*`?(?:\.\/)?|(?::L?\d[\d,–-]*)?`?[)"'*.:]*$/g, ''));
  return [...new Set(paths.filter((path) => PATH.test(path) && !path.startsWith('../')))];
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
