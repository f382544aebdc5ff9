import { clip, plainLine } from './escape.ts';
import { branchLines, counted, type FileChange, type PhaseMap } from './phase-map.ts';

const WIDEST_NOTE_COLUMN = 44;

interface PhaseFiles {
  /** The real changes with the plan's notes, or the plan's own list until there are commits. */
  files: FileChange[];
  /** Planned but not touched. */
  untouched: FileChange[];
}

/** The file tree of the phase you are on, and what it planned but has not touched. */
export function fileLines(map: PhaseMap, maxFiles = 200): string[] {
  const { files, untouched } = phaseFiles(map);
  const missing = untouched.length > 0 ? ['', 'Planned but not touched:', ...treeLines(untouched, maxFiles)] : [];
  return [...treeLines(files, maxFiles, map.unlisted), ...missing];
}

/** Such as "5 files changed: 2 new, 1 removed · 1 planned but not touched". */
export function fileSummary(map: PhaseMap): string {
  const { files, untouched } = phaseFiles(map);
  const kinds = Object.entries({ '+': 'new', '-': 'removed', '>': 'renamed' }).flatMap(([mark, word]) => {
    const count = files.filter(({ change }) => change === mark).length;
    return count > 0 && !map.unlisted ? `${count} ${word}` : [];
  });
  const total = `${counted(files.length + (map.unlisted ?? 0), 'file')} ${map.changed ? 'changed' : 'planned'}`;
  const summary = kinds.length > 0 ? `${total}: ${kinds.join(', ')}` : total;
  return untouched.length > 0 ? `${summary} · ${untouched.length} planned but not touched` : summary;
}

function phaseFiles({ planned = [], changed, unlisted = 0 }: PhaseMap): PhaseFiles {
  if (!changed) return { files: planned, untouched: [] };
  const byPath = new Map(planned.map((file) => [pathOf(file), file]));
  const files = changed.map((file) => {
    const plan = byPath.get(file.path) ?? byPath.get(file.from ?? '');
    // GitHub says that a file was renamed, but not from what.
    const from = file.from ?? (file.change === '>' ? plan?.from : undefined);
    return { ...file, from, note: plan?.note ?? file.note };
  });
  const touched = changed.flatMap(({ path, from }) => (from ? [path, from] : [path]));
  // A planned file may be among those that were not listed.
  const untouched = unlisted > 0 ? [] : planned.filter((file) => !touched.some(coveredBy(pathOf(file))));
  return { files, untouched };
}

/** Draws files as a tree, with each line's change in its first column. Past `maxFiles` it only counts them. */
function treeLines(files: FileChange[], maxFiles: number, unlisted = 0): string[] {
  const shown = files.toSorted((a, b) => Number(!a.note) - Number(!b.note)).slice(0, maxFiles);
  const rows = folderRows(
    shown.map((file) => ({ file, rest: clip(pathOf(file), 400) })),
    undefined,
  );
  const noted = rows.filter(({ file }) => remarkOn(file));
  const column = Math.min(WIDEST_NOTE_COLUMN, Math.max(0, ...noted.map(({ text }) => text.length)));
  const lines = rows.map(({ text, file }) =>
    plainLine(`${file?.change ?? ' '} ${text.padEnd(column)}  ${remarkOn(file)}`).trimEnd(),
  );
  const hidden = files.length - shown.length + unlisted;
  return hidden > 0 ? [...lines, `  … and ${counted(hidden, 'more file')}`] : lines;
}

interface TreeEntry {
  file: FileChange;
  /** Its path from the folder being drawn. */
  rest: string;
}

function folderRows(entries: TreeEntry[], indent: string | undefined): { text: string; file?: FileChange }[] {
  const groups = new Map<string, TreeEntry[]>();
  for (const entry of entries.toSorted((a, b) => (a.rest < b.rest ? -1 : 1))) {
    const name = firstFolder(entry.rest) || entry.rest;
    const group = groups.get(name) ?? [];
    group.push(entry);
    groups.set(name, group);
  }
  return [...groups.values()].flatMap((group, index) => {
    const [fork, below] = indent === undefined ? ['', ''] : branchLines(index === groups.size - 1);
    const rail = `${indent ?? ''}${fork}`;
    const folder = group.length > 1 ? sharedFolder(group) : '';
    if (folder === '') return group.map(({ file, rest }) => ({ text: rail + rest, file }));
    const inside = group.map(({ file, rest }) => ({ file, rest: rest.slice(folder.length) }));
    const itself = inside.find(({ rest }) => rest === '');
    const contents = inside.filter(({ rest }) => rest !== '');
    return [{ text: rail + folder, file: itself?.file }, ...folderRows(contents, `${indent ?? ''}${below}`)];
  });
}

function sharedFolder(sorted: TreeEntry[]): string {
  const [first, last] = [sorted[0]?.rest ?? '', sorted.at(-1)?.rest ?? ''];
  let length = 0;
  while (length < first.length && first[length] === last[length]) length++;
  return first.slice(0, first.slice(0, length).lastIndexOf('/') + 1);
}

function firstFolder(path: string): string {
  return path.slice(0, path.indexOf('/') + 1);
}

function remarkOn(file: FileChange | undefined): string {
  const remarks = [file?.from && `was ${clip(file.from, 120)}`, file?.note && clip(file.note, 160)];
  return remarks.filter(Boolean).join('; ');
}

function pathOf({ path }: FileChange): string {
  return path.replace(/^\.[/\\]/, '');
}

/** A plan may name a folder, or a pattern such as `test/*.ts`, of which the two ends are compared. */
export function coveredBy(planned: string): (path: string) => boolean {
  const [start = '', ...rest] = planned.replaceAll('\\', '/').split('*');
  const end = rest.at(-1)?.replace(/^\//, '');
  if (end !== undefined) return (path) => path.startsWith(start) && path.endsWith(end);
  const folder = start.endsWith('/') ? start : `${start}/`;
  return (path) => path === planned || path === start || path.startsWith(folder);
}
