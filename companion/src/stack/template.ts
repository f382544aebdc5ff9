// The repository's pull request template, and where in a description that follows it each text belongs.
import { newlineOf } from '../../../action/src/map/markers.ts';
import { gitLine, gitRecords } from '../base/git/git.ts';
import type { Project } from './project.ts';

/** In the order in which GitHub looks. */
const FOLDERS = ['.github/', '', 'docs/'];
const FILE = /^pull_request_template(?:\.md|\.txt)?$/i;
const TEMPLATE_CHARACTERS = 20_000;

/** From origin's trunk, as on GitHub, or else empty. A folder of several templates has no default, so none is used. */
export async function readTemplate({ checkout: { root }, github, trunk: name }: Project): Promise<string> {
  if (!github || !name) return '';
  const trunk = `refs/remotes/origin/${name}`;
  const listing = ['ls-tree', '-z', '--name-only', '--full-tree', trunk, '--', '.', '.github/', 'docs/'];
  // Git exits with 128 where origin has no such branch.
  const paths = await gitRecords(root, listing, { accept: [128] });
  const [path] = FOLDERS.flatMap((folder) =>
    paths.filter((each) => each.startsWith(folder) && FILE.test(each.slice(folder.length))),
  );
  const text = path ? await gitLine(root, ['cat-file', 'blob', `${trunk}:${path}`]) : '';
  return text.length <= TEMPLATE_CHARACTERS ? text.replaceAll('\r\n', '\n').trim() : '';
}

export interface Heading {
  title: string;
  /** Where its line starts, and where the text under it does. */
  start: number;
  textStart: number;
  /** Where the next heading starts, or else the map, the record or the end. */
  end: number;
}

// The first alternatives pass over what only looks like a heading: code, comments, and what the Action draws.
const HEADINGS =
  /^(`{3,}|~{3,})[\s\S]*?^\1|<!-- yah:(map|look) -->[\s\S]*?<!-- \/yah:\2 -->|<!-- yah:text [\s\S]*?<!-- yah:text-end -->|<!--[\s\S]*?-->|^ {0,3}#{1,6}[ \t]+(.+)$|^\*\*([^*\n]+)\*\*:?[ \t]*$/gm;
const DRAWN = /<!-- yah:(?:map|phase)\b|$/;

export function headingsOf(text: string): Heading[] {
  const found = [...text.matchAll(HEADINGS)].filter((match) => match[3] ?? match[4]);
  return found.map(({ 0: line, 3: marked, 4: bold = '', index }, place) => {
    const textStart = index + line.length;
    const end = textStart + text.slice(textStart, found[place + 1]?.index).search(DRAWN);
    return { title: (marked ?? bold).replace(/[\s:#]+$/, ''), start: index, textStart, end };
  });
}

/** Templates decorate their headings with emoji and punctuation, which a model need not repeat. */
export const keyOf = ({ title }: Heading) =>
  title
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();

const DESCRIBES = /\b(?:summary|description|describe|overview|what|changes)\b/;
const IS_A_LIST = /\b(?:types?|kind|checklist)\b/;

/** The heading under which a change is described. */
export function mainHeadingOf(text: string): Heading | undefined {
  return headingsOf(text).find((heading) => DESCRIBES.test(keyOf(heading)) && !IS_A_LIST.test(keyOf(heading)));
}

export function insertedAt(text: string, index: number, block: string): string {
  const newline = newlineOf(text);
  const pieces = [
    text.slice(0, index).trimEnd(),
    block.replaceAll('\n', newline),
    text.slice(index).replace(/^(?:\r?\n)+/, ''),
  ];
  return pieces.filter(Boolean).join(newline + newline);
}
