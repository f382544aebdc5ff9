import picomatch from 'picomatch';

const WILDCARD = /[*?[{(]/;

/** Answers which of `files` a note's `paths` cover. A plain path also covers everything under it. */
export function coverageOf(files: string[]): (globs: string[]) => string[] {
  const listing = files.join('\n');
  const known = new Map<string, string[]>();
  const covered = (glob: string) => {
    const found = known.get(glob) ?? filesUnder(glob, files, listing);
    known.set(glob, found);
    return found;
  };
  return (globs) => (files.length === 0 ? [] : [...new Set(globs.flatMap(covered))]);
}

function filesUnder(written: string, files: string[], listing: string): string[] {
  const glob = written.replaceAll('\\', '/').replace(/^\.?\/|\/(\*\*)?$/g, '');
  // Compiling a glob costs more than reading its note, and its plain beginning and end rule most out.
  const start = glob.split(WILDCARD, 1)[0] ?? '';
  const end = /[^*?\]})/]*$/.exec(glob)?.[0] ?? '';
  if (glob === '' || glob[0] === '!' || !listing.includes(start) || !listing.includes(end)) return [];
  const isPlainly = (file: string) => file === glob || file.startsWith(`${glob}/`);
  if (start === glob) return files.filter(isPlainly);
  // As in .gitignore, a pattern with no folder applies in all of them.
  const matches = picomatch(written.includes('/') ? [glob, `${glob}/**`] : `**/${glob}`, { dot: true });
  return files.filter((file) => isPlainly(file) || matches(file));
}
