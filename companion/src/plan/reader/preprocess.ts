// What is taken out of a plan before the Markdown parser sees it, which would misread it.
import { parseDocument } from 'yaml';
import { quietly } from '../../base/errors.ts';
import { asRecord, type JsonObject } from '../../base/files/json.ts';
import { blocking, type Doubt } from '../state.ts';

const FRONT_MATTER = /^\uFEFF?\s*---[ \t]*(?:\r\n?|\n)(?=[\w#-]+:|#[^\n]*\n[\w-]+:)(.*?)[\r\n]---[ \t]*(?=[\r\n]|$)/s;

/** `end` is where the Markdown starts. YAML that is not valid is a doubt only where the phases may be in it. */
export function readFrontMatter(source: string): { end: number; fields: JsonObject; doubts: Doubt[] } {
  const [whole, yaml = ''] = source.match(FRONT_MATTER) ?? [];
  if (!whole) return { end: 0, fields: {}, doubts: [] };
  const document = parseDocument(yaml.replace(/\r\n?/g, '\n'));
  const fields = document.errors.length === 0 ? asRecord(quietly(() => document.toJS())) : undefined;
  const problem = 'The front matter has todos, and is not valid YAML.';
  const line = 1 + (document.errors[0]?.linePos?.[0].line ?? 0);
  const isNeeded = !fields && /^todos:/m.test(yaml);
  const doubts = isNeeded ? [blocking(line, problem, 'Put quotes around each text that has a colon.')] : [];
  return { end: whole.length, fields: fields ?? {}, doubts };
}

const FENCE = /^( {0,3})(`{3,})([^`]*)$/;
const QUOTES_MARKDOWN = /^(?:md|markdown|mdx)\b/i;

/**
 * Plans quote Markdown that has fences of its own, and to a parser the first of those ends the quote. This gives the same
 * text, offset for offset, in which they are no fences. A quote that never closes is left alone.
 */
export function withoutInnerFences(source: string): string {
  const lines = source.split(/(?<=\n)/);
  const textAt = (index: number) => (lines[index] ?? '').trimEnd();
  let outer: { length: number; isMarkdown: boolean; depth: number; inner: number[] } | undefined;
  for (const index of lines.keys()) {
    const [, , ticks = '', info = ''] = textAt(index).match(FENCE) ?? [];
    if (!ticks || ticks.length < (outer?.length ?? 0)) continue;
    if (!outer) {
      outer = { length: ticks.length, isMarkdown: QUOTES_MARKDOWN.test(info.trim()), depth: 0, inner: [] };
      continue;
    }
    // A closing fence follows its content. A bare one that follows a gap, and has content right after it, opens.
    const opens = info !== '' || (/^$|:$/.test(textAt(index - 1)) && textAt(index + 1) !== '');
    if (outer.isMarkdown && (opens || outer.depth > 0)) {
      outer.depth += opens && (info !== '' || outer.depth === 0) ? 1 : -1;
      outer.inner.push(index);
    } else if (info === '') {
      for (const at of outer.inner) lines[at] = (lines[at] ?? '').replaceAll('`', "'");
      outer = undefined;
    }
  }
  return lines.join('');
}
