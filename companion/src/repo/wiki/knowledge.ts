// Documents can be out of date, so the code that sets a risk tier or chooses checks must not import this folder.
import { folderOf, within } from '../paths.ts';

const PROSE = /\.(mdx?|rst|adoc)$/i;
const KNOWLEDGE_FOLDER = /(^|\/)(docs?|documentation|adrs?|decisions|rfcs?|design|wiki)\//i;
const KNOWLEDGE_FILE =
  /(^|\/)(architecture|design|adr|decisions|glossary|conventions|contributing|style[-_]?guide)\.\w+$/i;
const NEWS = /(^|\/)(blog|announce\w*|change(log|s)|releases?|release[-_]?notes|news|brain|node_modules)[/.]/i;

/** What a path has, in lower case and with a slash in front. Patterns would take longer to compile than all the rest. */
const KINDS = {
  decision: ['/adr', '/decision', '/rfc'],
  glossary: ['glossary'],
  convention: ['convention', 'style', 'guideline', 'contributing'],
  design: ['architecture', 'design', 'internals'],
  note: [],
};

export type DocumentKind = keyof typeof KINDS;
export const DOCUMENT_KINDS = Object.keys(KINDS) as DocumentKind[];

const TITLE = /^(?:#|=|title:)[ \t]{1,4}["']?(.{1,200}?)["' \t#]{0,8}$|^(\w.{0,200})\r?\n(?:={3,}|-{3,}|#{3,})\r?$/m;
const FENCED = /^[ \t]*(```|~~~)[\s\S]*?(?:^[ \t]*\1|$(?![\s\S]))/gm;
const REFERENCE = /`([\w./-]{1,200}\.[a-z]\w{0,5})(?::\d+)?`|\]\(([\w./-]{1,200}\.[a-z]\w{0,5})[)#]/g;

export interface KnowledgeDocument {
  path: string;
  kind: DocumentKind;
  title: string;
  /** The repository's files that it names. */
  mentions: string[];
  /** The paths it names that are gone from a folder that is still there. */
  missing: string[];
}

export interface KnownPaths {
  files: Set<string>;
  folders: Set<string>;
}

export function isKnowledge(path: string): boolean {
  return PROSE.test(path) && (KNOWLEDGE_FOLDER.test(path) || KNOWLEDGE_FILE.test(path)) && !NEWS.test(path);
}

export function knownPathsOf(paths: string[]): KnownPaths {
  return { files: new Set(paths), folders: new Set(paths.map(folderOf)) };
}

export function parseDocument(path: string, text: string, { files, folders }: KnownPaths): KnowledgeDocument {
  // Code samples are full of the reader's paths, not this repository's.
  const prose = text.replace(FENCED, '');
  const mentions = new Set<string>();
  const missing = new Set<string>();
  for (const [, quoted, linked = ''] of prose.matchAll(REFERENCE)) {
    const name = quoted ?? linked;
    const readings = [within(folderOf(path), name), within('.', name)];
    const found = readings.find((each) => files.has(each));
    const meant = readings[quoted ? 1 : 0] ?? '';
    // A name without a folder is often only an example, and a link to a site's page is not a file.
    const isPath = quoted ? folderOf(meant) !== '.' : !/^\/|\.html$/.test(name);
    if (found) mentions.add(found);
    else if (isPath && folders.has(folderOf(meant)) && !NEWS.test(meant)) missing.add(meant);
  }
  const title = TITLE.exec(prose);
  return {
    path,
    kind:
      DOCUMENT_KINDS.find((kind) => KINDS[kind].some((piece) => `/${path.toLowerCase()}`.includes(piece))) ?? 'note',
    title: (title?.[1] ?? title?.[2] ?? '').trim(),
    mentions: [...mentions],
    missing: [...missing],
  };
}
