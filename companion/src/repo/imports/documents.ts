// A program that reads a document depends on it as on an import. Paths are put together in too many ways to follow,
// so a document is known by its name, or by its folder's where the name is computed.
import { isAboutFile, isDoc, isTest } from '../areas.ts';
import { folderOf, nameOf, upwardFrom, within } from '../paths.ts';
import { captures, type ImportEnvironment } from './language.ts';

const PREFIX = 'reads:';
const PROSE_LITERAL = /\.(mdx?|markdown|rst|adoc|txt|png|jpe?g|gif|svg|webp|pdf)['"`]/;
const NAMED = /['"`/]([\w-][\w.-]*\.(?:mdx?|markdown|rst|adoc|txt|png|jpe?g|gif|svg|webp|pdf))['"`]/g;
const COMPUTED = /['"`*}]\.(mdx?|markdown|rst|adoc)['"`]/;
const GOES_UP = /\.\.|parent|root|top|repo|workspace/i;
const NAMES_MANUAL = /['"`/](docs?|documentation)['"`/]/;
const READS =
  /\b(read|load|open|r?glob|Read|Open|Glob|testfile|DocFileSuite|Sybil|find_examples|include_str!|File)\w*(\.\w+)?\(/;
/** A path that is kept in a variable, to be read further down. */
const KEPT = /^[^('"`]*\w\s*(:[^=]*)?=[^=>]/;
/** These publish or list the documents, and no check depends on what they find there. */
const HOUSEKEEPING = /(^|\/)(scripts?|tools?|docs?|\.[^/]+)\//;

export const isDocumentKey = (key: string) => key.startsWith(PREFIX);

export function documentsReadBy(text: string): string[] {
  if (!PROSE_LITERAL.test(text) || !READS.test(text)) return [];
  // Tests often write a README of their own, which is not this repository's.
  const names = text
    .split('\n')
    .flatMap((line) =>
      captures(line, NAMED).filter((name) => !isAboutFile(name) || READS.test(line) || KEPT.test(line)),
    );
  const folders = COMPUTED.test(text) ? captures(text, /['"`/]([\w-]+)(?=['"`/])/g).map((name) => `${name}/`) : [];
  const inManual = NAMES_MANUAL.test(text) ? names.map((name) => `docs/${name}`) : [];
  // Sybil runs the examples in the documents around the file that sets it up.
  const examples = /\bSybil\(/.test(text) ? ['docs/'] : [];
  const above = names.filter(
    (name) => isAboutFile(name) && text.split('\n').some((line) => line.includes(name) && GOES_UP.test(line)),
  );
  return [...names, ...above.map((name) => `../${name}`), ...inManual, ...folders, ...examples].map(
    (name) => PREFIX + name,
  );
}

/** Of the documents that a file reads, those whose content can fail a check. */
export function documentsWantedBy(path: string, keys: string[], setting: ImportEnvironment): string[] {
  if (!isTest(path) && HOUSEKEEPING.test(path)) return [];
  return keys.flatMap((key) => {
    const name = key.slice(PREFIX.length);
    // Code that names a documentation folder often means another repository's.
    if (name === 'docs/') return isTest(path) ? key : [];
    if (!isAboutFile(name)) return key;
    if (!isTest(path)) return [];
    const own = setting.ownersOf(path)[0]?.path ?? '.';
    return (name.startsWith('../') ? upwardFrom(own) : [own]).map(
      (folder) => PREFIX + within(folder, name.replace('../', '')),
    );
  });
}

export function documentKeysOf(path: string): string[] {
  if (!isDoc(path)) return [];
  // Every package has these, so they go by their whole path.
  if (isAboutFile(path)) return [PREFIX + path];
  // A manual's pages have common names, so their reader must name its folder too.
  if (NAMES_MANUAL.test(`/${path}`)) return [`${PREFIX}docs/${nameOf(path)}`, `${PREFIX}docs/`];
  const folders = folderOf(path).split('/');
  return [nameOf(path), ...folders.map((name) => `${name}/`)].map((name) => PREFIX + name);
}
