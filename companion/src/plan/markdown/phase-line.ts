// The syntax of one phase: `P2 Payment form | branch checkout/payment | base checkout/cart | PR #12`.

import { oneLine } from '../../base/text/wording.ts';
import { KINDS, type Phase, type PhaseDraft } from '../state.ts';
import type { Span } from './outline.ts';
import { ALNUM, anyCase } from './patterns.ts';

export type FieldName = 'branch' | 'base' | 'kind' | 'pr';

/** Spans count in the text that was read. */
interface Field extends Span {
  name: FieldName;
  value: string;
  valueSpan: Span;
}

export interface PhaseLine {
  label?: string;
  title: string;
  waitsOnYou: boolean;
  fields: Field[];
  /** Where one more field would go. */
  end: number;
}

const LABEL = anyCase`^[^${ALNUM}\x60]*(?:P|Phase\s*)0*(\d+(?:\.\d+)?[a-z]?)(?![${ALNUM}])(?:\s*[:.)\]–—]|\s+--?(?=\s))?\s*`;
// Obsidian puts a task's dates, each after an emoji, and its block id at the very end.
const YOU = /\(you\)\.?(?=\s*(?:$|[|·\r\n\p{Extended_Pictographic}]|\^[\w-]+$))/iu;
const SEPARATOR = String.raw`([|·(,;]|(?<=\s)(?:[–—]|--?)(?=\s))`;
const NAMED = String.raw`(branch|base|kind)(?:\s*[:=]\s*|\s+)\x60?([^\s\x60|·,()]+?)\x60?`;
/** What people add to a number: "(draft)", "merged", a date, a full stop. */
const REMARK = String.raw` \((?!you)[^()]*\)|(?<=[|·]\s*pr\W*#\d+\x60?)[. ][^|·,;()#/\r\n]*?`;
const PULL = String.raw`(pr)\s*:?\s*\x60?(?:#|\S+/pull/)?(\d+)\x60?(?:${REMARK})?`;
const FIELD_END = String.raw`(?=[^\S\r\n]*(?:$|[|·,)\r\n])|\s+\(|;\s|\s+(?:[–—]|--?)\s)`;
const FIELD = new RegExp(String.raw`${SEPARATOR}\s*(?:${NAMED}|${PULL})${FIELD_END}`, 'dgi');
/** After punctuation that titles use too, only these are sure to start the fields. */
const SURE_FIELD = /[,;–—-](?=\s*(?:branch[:=\s]+[^\s/]+\/|pr\s*#\d))/gi;
const STRUCK = /^~~(.*?)~~/s;

export const labelOf = (text: string) => text.match(LABEL)?.[1]?.toLowerCase().replace(/^/, 'P');
export const withoutLabel = (text: string) => text.replace(LABEL, '');

export function readTaskTitle(text: string): { title: string; waitsOnYou: boolean } {
  return { title: oneLine(text.replace(YOU, '')), waitsOnYou: YOU.test(text) };
}

export const isStruck = (text: string) => STRUCK.test(text);

export function readPhaseLine(written: string): PhaseLine {
  // Spaces keep every offset.
  const text = written.replace(STRUCK, '  $1  ');
  const fields: Field[] = [];
  for (const match of text.matchAll(FIELD)) {
    const [start, end] = [match.index, match.index + match[0].length];
    // A comma, dash or bracket in a title starts no field: "Cart, base layer" and "Parse (base case) first" are titles.
    const followsField = fields.at(-1)?.end === text.slice(0, start).trimEnd().length;
    if (!/[|·(]/.test(match[1] ?? '') && !followsField && match[0].search(SURE_FIELD) < 0) continue;
    if (match[1] === '(' && !/^[^()]*\)\s*(?:$|[|·\r\n]|\(you\))/i.test(text.slice(end))) continue;
    const [from = 0, to = 0] = match.indices?.[3] ?? match.indices?.[5] ?? [];
    const name = (match[2] ?? 'pr').toLowerCase() as FieldName;
    fields.push({ name, value: text.slice(from, to), start, end, valueSpan: { start: from, end: to } });
  }
  const last = fields.at(-1);
  const withoutYou = text.replace(/\(you\)\.?\s*$/i, '').trimEnd();
  return {
    label: labelOf(text),
    title: readTaskTitle(withoutLabel(text.slice(0, fields[0]?.start))).title,
    waitsOnYou: YOU.test(text) || /\(you\)\s*\(/i.test(text),
    fields,
    end: last ? last.end + (text.slice(last.end).match(/^\s*\)/)?.[0].length ?? 0) : withoutYou.length,
  };
}

export function valuesOf({ fields }: PhaseLine): Pick<Phase, FieldName> {
  const value = (name: FieldName) => fields.find((field) => field.name === name)?.value;
  const pr = value('pr');
  const kind = KINDS.find((each) => each === value('kind')?.toLowerCase());
  return { branch: value('branch'), base: value('base'), pr: pr === undefined ? undefined : Number(pr), kind };
}

/** What is wrong with a line's fields. A field that is misread would send the work to another branch. */
export function faultsOf(text: string, { fields }: PhaseLine): string[] {
  const unread = [...text.matchAll(/[|·]\s*(?:branch|base|kind)\b[^|·]*/gi)]
    .filter(({ index }) => !fields.some(({ start }) => start === index))
    .map(([segment]) => `"${oneLine(segment.slice(1))}" is not a field: its value must be one word.`);
  const wrong = fields.flatMap(({ name, value }, index) => {
    const clashes = fields.slice(0, index).some((field) => field.name === name && field.value !== value);
    return clashes ? `The phase has two ${name} fields.` : (faultOf(name, value) ?? []);
  });
  return [...wrong, ...unread];
}

/** What follows a `|` and is neither a field nor a fault. Before the first field, all but a number is the title's. */
export function strayParts(text: string, { fields }: PhaseLine): string[] {
  return [...text.matchAll(/[|·](?!\s*(?:branch|base|kind)\b)([^|·\r\n]*)/gi)].flatMap(({ index, 1: part = '' }) => {
    const { title } = readTaskTitle(part);
    const isNumber = /^(?:(?:pr|pull request)\W*|#)\d+/i.test(title);
    const isStray = fields.every(({ start }) => start !== index) && (isNumber || index > (fields[0]?.start ?? index));
    return isStray && title !== '' ? title : [];
  });
}

/** What is wrong with a field's value, if anything. */
export function faultOf(name: FieldName, value: string): string | undefined {
  if (name === 'pr') return /^[1-9]\d{0,8}$/.test(value) ? undefined : `"${value}" is not a pull request number.`;
  if (name === 'kind') {
    return KINDS.some((kind) => kind === value.toLowerCase())
      ? undefined
      : `"${value}" is not one of ${KINDS.join(', ')}.`;
  }
  const refusedByGit = /^[-/+]|^(?:HEAD|@|)$|[\p{Cc}\s~^:?*[\\]|\.\.|@\{|\/\/|(?:^|\/)\.|\.lock(?:\/|$)|[/.]$/u;
  return refusedByGit.test(value) || /[`|·,()<]/.test(value) ? `"${value}" cannot be a phase's ${name}.` : undefined;
}

export const printField = (name: FieldName, value: string | number) =>
  name === 'pr' ? ` | PR #${value}` : ` | ${name} ${printValue(String(value))}`;

/** Markdown would take the underscores of `fix/__init__` for emphasis. */
export const printValue = (value: string) => (/(?:^|[^\p{L}\p{N}])_/u.test(value) ? `\`${value}\`` : value);

/** A title that reads back as itself, and not as fields. */
function printTitle(title: string): string {
  return oneLine(title)
    .replace(SURE_FIELD, '/')
    .replace(/([|·(])(\s*)(?=(?:branch|base|kind|pr)\b)/gi, (_, sign, space) => `${sign === '(' ? '(' : '/'}${space}`)
    .replace(/\(((?:branch|base|kind|pr)\b[^()]*)\)$/i, '- $1');
}

export function printPhase(phase: PhaseDraft & Pick<Phase, 'pr'>): string {
  const fields = (['branch', 'base', 'kind', 'pr'] as const).map((name) => {
    const value = phase[name];
    return value === undefined ? '' : printField(name, value);
  });
  return `${phase.label} ${printTitle(phase.title)}${fields.join('')}${phase.waitsOnYou ? ' (you)' : ''}`;
}
