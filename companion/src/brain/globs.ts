// A note's `paths`. picomatch would be half of the prompt hook's bundle, which every prompt pays to load;
// a property test holds this to the same answers.
import { quietly } from '../base/errors.ts';

const TOKEN = /(?<=^|[/{,])(?:\*\*\/)+|\*+|\[[!^]?[\w.-]+\]|[\w/-]+|./gs;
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
  // Most globs are ruled out by their plain beginning, with no matching.
  if (glob === '' || !listing.includes(start)) return [];
  // As in .gitignore, a pattern with no folder applies in all of them.
  const tokens = start === glob ? undefined : (written.includes('/') ? glob : `**/${glob}`).match(TOKEN);
  return files.filter((file) => file === glob || file.startsWith(`${glob}/`) || (tokens && covers(tokens, file)));
}

/**
 * Follows every way of matching at once, as the set of places in the path that the tokens so far can reach.
 * A regular expression would try them one by one, which takes hours for a glob with thirty stars.
 */
function covers(tokens: string[], file: string): boolean {
  let places = [0];
  const braces: { starts: number[]; ends: number[] }[] = [];
  for (const token of tokens) {
    const open = braces.at(-1);
    if (token === '{') braces.push({ starts: places, ends: [] });
    else if (open && token === ',') [open.ends, places] = [[...open.ends, ...places], open.starts];
    else if (open && token === '}') places = [...(braces.pop()?.ends ?? []), ...places];
    else places = [...new Set(places.flatMap((at) => placesAfter(token, file, at)))];
    if (places.length === 0 && braces.length === 0) return false;
  }
  return braces.length === 0 && places.some((at) => at === file.length || file[at] === '/');
}

function placesAfter(token: string, file: string, at: number): number[] {
  if (token.endsWith('**/')) return [at, ...[...file.slice(at).matchAll(/\//g)].map(({ index }) => at + index + 1)];
  const leftInName = `${file}/`.indexOf('/', at) - at;
  if (token[0] === '*') return Array.from({ length: leftInName + 1 }, (_, length) => at + length);
  const isClass = token[0] === '[' && token.length > 1;
  const takesOne =
    token === '?' || (isClass && quietly(() => new RegExp(token.replace('[!', '[^')).test(file.charAt(at))));
  // A class is also itself, as in a route folder named [id].
  return [...(takesOne && leftInName > 0 ? [at + 1] : []), ...(file.startsWith(token, at) ? [at + token.length] : [])];
}
