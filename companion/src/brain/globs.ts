// A note's `paths`. picomatch would be half of the prompt hook's bundle, which every prompt pays to load;
// a property test holds this to the same answers.

const TOKEN = /(?<=^|[/{,])(?:\*\*\/)+|\*+|\[[!^]?[\w.-]+\]|[^\w/-]/g;
const WILDCARD = /[*?[{]/;

/** Answers which of `files` some globs cover. A folder covers everything under it. */
export function coverageOf(files: string[]): (globs: string[]) => string[] {
  const listing = files.join('\n');
  const known = new Map<string, string[]>();
  return (globs) => {
    let covered: string[] = [];
    for (const glob of globs) {
      const found = known.get(glob) ?? filesUnder(glob, files, listing);
      known.set(glob, found);
      if (found.length > 0) covered = covered.length > 0 ? [...new Set([...covered, ...found])] : found;
    }
    return covered;
  };
}

function filesUnder(written: string, files: string[], listing: string): string[] {
  const glob = written.replaceAll('\\', '/').replace(/^\.?\/|\/(\*\*)?$/g, '');
  const start = glob.split(WILDCARD, 1)[0] ?? '';
  // Most globs are ruled out by their plain beginning, with nothing compiled.
  if (glob === '' || !listing.includes(start)) return [];
  // As in .gitignore, a pattern with no folder applies in all of them.
  const pattern = start === glob ? undefined : patternOf(written.includes('/') ? glob : `**/${glob}`);
  return files.filter((file) => file === glob || file.startsWith(`${glob}/`) || pattern?.test(file));
}

function patternOf(glob: string): RegExp | undefined {
  let braces = 0;
  const source = glob.replace(TOKEN, (token) => {
    if (token.endsWith('**/')) return '(?:[^/]+/)*';
    if (token[0] === '*') return '[^/]*';
    if (token === '?') return '[^/]';
    // Also itself, as in a route folder named [id].
    if (token[0] === '[' && token.length > 1) return `(?:\\${token}|(?!/)${token.replace('[!', '[^')})`;
    if (token === '{') braces++;
    else if (token === '}' && braces > 0) braces--;
    else if (token !== ',' || braces === 0) return `\\${token}`;
    return token === '{' ? '(?:' : token === '}' ? ')' : '|';
  });
  try {
    return new RegExp(`^${source}(?:/|$)`);
  } catch {
    // An unclosed brace or a backward range: the glob then names only itself.
    return undefined;
  }
}
