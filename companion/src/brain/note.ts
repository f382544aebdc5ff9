// One note: its reader, its writer, and the one edit that yah makes to it.
import {
  type FrontMatterFields,
  listField,
  looksCommented,
  printValue,
  splitFrontMatter,
  textField,
  wholeField,
} from '../base/text/front-matter.ts';

export interface NoteDraft {
  title: string;
  /** The TL;DR. */
  summary: string;
  detail?: string;
  tags?: string[];
  paths?: string[];
  source?: string;
}

export interface Note extends Required<NoteDraft> {
  /** Its path in the brain folder, without `.md`. */
  slug: string;
  /** `unclear` is a status such as "proposed", which is neither a fact nor a withdrawn one. */
  status: 'active' | 'superseded' | 'unclear';
  supersededBy?: string;
  /** What its `[[links]]` name, as `linkKey` gives it. */
  links: string[];
  /** What in the file could be read in two ways. */
  doubts: string[];
}

export const SUMMARY_LIMIT = 200;

const ACTIVE = /^(|\W*(active|accepted|current|published)[^\w?]*)$/;
const WITHDRAWN = /^(superseded|deprecated|obsolete|archived|rejected)\b/;
const HEADING = /#{1,6}[ \t]+(.*\S)|(\S.*)\n={3,}$/my;
// Comments, code, rules, embeds, a line of tags and the first line of a callout are no summary.
const NOT_PROSE =
  /\s+|(?:<!--[\s\S]*?-->|%%[\s\S]*?%%|```[\s\S]*?```|[-=*_]{3,}|>\s*\[!.*|!\[.*[\])]|#[^\s#]+(?: +#[^\s#]+)*)[ \t]*$/my;
const SUMMARY_LEAD = /^(?:>\s+)?(?:[*_]*TL;?DR[*_]*:[*_]*\s+)?/i;

export function parseNote(slug: string, text: string): Note {
  const { fields, body } = splitFrontMatter(text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text);
  const { heading, summary, detail } = splitBody(body);
  const written = textField(fields, 'status')
    .replace(/\[\[|\]\]|\s#.*/g, '')
    .trim()
    .toLowerCase();
  const eitherText = (...keys: string[]) => keys.map((key) => textField(fields, key)).find(Boolean) ?? '';
  const bothLists = (...keys: string[]) => keys.flatMap((key) => listField(fields, key));
  const supersededBy =
    eitherText('superseded_by', 'superseded-by', 'superseded by', 'supersededby') ||
    /^superseded by (.+)/.exec(written)?.[1];
  const status = supersededBy || WITHDRAWN.test(written) ? 'superseded' : ACTIVE.test(written) ? 'active' : 'unclear';
  const doubts = commentDoubts(fields);
  if (status === 'unclear') doubts.push(`status "${written}" keeps it out of recall; write active or superseded`);
  if (fields.size === 0 && /^\s*---\s+\w+:/.test(body)) doubts.push('its front matter has no closing --- line');
  return {
    slug,
    title: textField(fields, 'title') || heading || slug.slice(slug.lastIndexOf('/') + 1),
    summary,
    detail,
    tags: bothLists('tags', 'tag').flatMap((tag) => tag.split(/(?:^|\s)#/).filter(Boolean)),
    paths: bothLists('paths', 'path'),
    source: eitherText('source', 'sources'),
    status,
    supersededBy: supersededBy && linkKey(supersededBy.replace(/^\[\[|\]\]$/g, '')),
    links: linksIn(body).filter((link) => link !== linkKey(slug)),
    doubts,
  };
}

export function printNote({ title, summary, detail, tags = [], paths = [], source = '' }: NoteDraft): string {
  const fields = Object.entries({ title, tags, paths, status: 'active', source });
  const frontMatter = fields.map(([key, value]) => `${key}: ${printValue(value)}`);
  return ['---', ...frontMatter, '---', summary, ...(detail ? [detail] : []), ''].join('\n');
}

/** Marks a note as superseded, and changes no other line. */
export function markSuperseded(text: string, bySlug: string): string {
  const eol = /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
  const marks = `status: superseded${eol}superseded_by: ${printValue(bySlug)}${eol}`;
  const parts = /^(\s*---[ \t]*(?:\r\n|\r|\n))([\s\S]*?)^((?:---|\.\.\.)[ \t]*$[\s\S]*)/my.exec(text);
  if (!parts) return `---${eol}${marks}---${eol}${text}`;
  const [, opening, fields = '', rest] = parts;
  const others = fields.replace(wholeField('superseded_by'), '');
  const marked = wholeField('status').test(others) ? others.replace(wholeField('status'), () => marks) : others + marks;
  return `${opening}${marked}${rest}`;
}

/** Obsidian finds a link's target by file name, whatever its folder or case. */
export function linkKey(target: string): string {
  const name = target.slice(target.lastIndexOf('/') + 1);
  return name.trim().toLowerCase().replace(/\.md$/, '').normalize();
}

function splitBody(body: string): { heading?: string; summary: string; detail: string } {
  let heading: string | undefined;
  for (let start = 0; start < body.length; ) {
    NOT_PROSE.lastIndex = HEADING.lastIndex = start;
    const passed = NOT_PROSE.exec(body) ?? HEADING.exec(body);
    if (!passed) {
      const [line = ''] = body.slice(start).split('\n', 1);
      return {
        heading,
        summary: line.trim().replace(SUMMARY_LEAD, ''),
        detail: body.slice(start + line.length).trim(),
      };
    }
    heading ??= passed[1] ?? passed[2];
    start += passed[0].length;
  }
  return { heading, summary: '', detail: '' };
}

function linksIn(body: string): string[] {
  const prose = body.replace(/```[\s\S]*?```|`[^`\n]*`/g, '');
  // Not an embedded file (`![[`), nor a shell test (`[[ -f`).
  const links = prose.match(/(?<!!)\[\[[^\s[\]|#][^[\]|#\n]*(?=[|#]|\]\])/g) ?? [];
  return links.map((link) => linkKey(link.slice(2)));
}

function commentDoubts(fields: FrontMatterFields): string[] {
  const keys = ['title', 'paths', 'path'].filter((key) => looksCommented(fields, key));
  return keys.map((key) => `the # in its ${key} is read as text, though YAML starts a comment there; add quotes`);
}
