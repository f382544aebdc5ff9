// The syntax of one phase: `P2 Payment form | branch checkout/payment | base checkout/cart | PR #12`.
import { KINDS, type Phase, type PhaseDraft } from '../state.ts';
import { oneLine, type Span } from './outline.ts';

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

const LABEL =
  /^[^\p{L}\p{N}`]*(?:P|Phase\s*)0*(\d+(?:\.\d+)?[a-z]?)(?![\p{L}\p{N}])(?:\s*[:.)\]–—]|\s+--?(?=\s))?\s*/iu;
const YOU = /\(you\)\.?(?=\s*(?:$|[|·\r\n]))/i;
const FIELD =
  /([|·(,])\s*(?:(branch|base|kind)(?:\s*[:=]\s*|\s+)`?([^\s`|·,()]+)`?|(pr)\s*:?\s*`?(?:#|\S+\/pull\/)?(\d+)`?(?: \((?!you)[^()]*\))?)(?=[^\S\r\n]*(?:$|[|·,)\r\n])|\s+\()/dgi;

export const labelOf = (text: string) => text.match(LABEL)?.[1]?.toLowerCase().replace(/^/, 'P');
export const withoutLabel = (text: string) => text.replace(LABEL, '');

export function readTaskTitle(text: string): { title: string; waitsOnYou: boolean } {
  return { title: oneLine(text.replace(YOU, '')), waitsOnYou: YOU.test(text) };
}

export function readPhaseLine(text: string): PhaseLine {
  const fields: Field[] = [];
  for (const match of text.matchAll(FIELD)) {
    const [start, end] = [match.index, match.index + match[0].length];
    // A comma or bracket in a title starts no field: "Cart, base layer" and "Parse (base case) first" are titles.
    if (match[1] === ',' && fields.at(-1)?.end !== text.slice(0, start).trimEnd().length) continue;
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
