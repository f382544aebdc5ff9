import { parseDocument } from 'yaml';
import { quietly } from '../../base/errors.ts';
import { asRecord, type JsonObject } from '../../base/files/json.ts';
import { blocking, type Doubt } from '../state.ts';

const FRONT_MATTER = /^\uFEFF?\s*---[ \t]*(?:\r\n?|\n)(?=[\w#-]+:|#[^\n]*\n[\w-]+:)(.*?)[\r\n]---[ \t]*(?=[\r\n]|$)/s;

/** `end` is where the Markdown starts. YAML that is not valid is a doubt only where the phases may be in it. */
export function readFrontMatter(source: string): { end: number; fields: JsonObject; doubts: Doubt[] } {
  const [whole = '', yaml = ''] = source.match(FRONT_MATTER) ?? [];
  const document = parseDocument(yaml.replace(/\r\n?/g, '\n'));
  const fields = document.errors.length === 0 ? asRecord(quietly(() => document.toJS())) : undefined;
  const problem = 'The front matter has todos, and is not valid YAML.';
  const line = 1 + (document.errors[0]?.linePos?.[0].line ?? 0);
  const isNeeded = !fields && /^todos:/m.test(yaml);
  const doubts = isNeeded ? [blocking(line, problem, 'Put quotes around each text that has a colon.')] : [];
  return { end: whole.length, fields: fields ?? {}, doubts };
}
