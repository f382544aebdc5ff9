// A program that reads a document depends on it as on an import. Paths are put together in too many ways to follow,
// so a document is known by its name, or by its folder's where the name is computed.
import { isAboutFile, isDoc, isTest } from '../areas.ts';
import { folderOf, nameOf } from '../paths.ts';
import { captures } from './language.ts';

const PREFIX = 'reads:';
const PROSE_LITERAL = /\.(mdx?|markdown|rst|adoc)['"`]/;
const NAMED = /['"`/]([\w-][\w.-]*\.(?:mdx?|markdown|rst|adoc))['"`]/g;
const COMPUTED = /['"`*}]\.(mdx?|markdown|rst|adoc)['"`]/;
const READS = /\b(read|load|open|r?glob|Read|Open|Glob)\w*(\.\w+)?\(/;
/** These publish or list the documents, and no check depends on what they find there. */
const HOUSEKEEPING = /(^|\/)(scripts?|tools?|docs?|\.[^/]+)\//;

export const isDocumentKey = (key: string) => key.startsWith(PREFIX);

export function documentsReadBy(text: string): string[] {
  if (!PROSE_LITERAL.test(text) || !READS.test(text)) return [];
  // Many a test writes a README of its own.
  const names = text
    .split('\n')
    .flatMap((line) => captures(line, NAMED).filter((name) => !isAboutFile(name) || READS.test(line)));
  const folders = COMPUTED.test(text) ? captures(text, /['"`/]([\w-]+)(?=['"`/])/g).map((name) => `${name}/`) : [];
  return [...names, ...folders].map((name) => PREFIX + name);
}

/** Of the documents that a file reads, those whose content can fail a check. */
export function documentsWantedBy(path: string, keys: string[]): string[] {
  if (isTest(path)) return keys;
  return HOUSEKEEPING.test(path) ? [] : keys.filter((key) => !isAboutFile(key.slice(PREFIX.length)));
}

export function documentKeysOf(path: string): string[] {
  if (!isDoc(path)) return [];
  const isForPeople = isAboutFile(path) || /(^|\/)(docs?|documentation)\//.test(path);
  const folders = isForPeople ? [] : folderOf(path).split('/');
  return [nameOf(path), ...folders.map((name) => `${name}/`)].map((name) => PREFIX + name);
}
