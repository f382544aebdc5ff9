// Edits one value in a JSON file's text. jsonc-parser's own `modify` prints the neighbouring lines again, which
// cannot be undone to the byte, so this takes only the positions from it.
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { newlineOf } from '../../../../action/src/map/markers.ts';
import { Refusal } from '../errors.ts';

export const isBlank = (text: string) => /^\s*(\{\s*\}\s*)?$/.test(text);

/** The value at `key`, as the file spells it. */
export function readSetting(text: string, key: string[]): string | undefined {
  const node = key.reduce<Node | undefined>((parent, name) => valueIn(parent, name), rootOf(text));
  return node && text.slice(node.offset, endOf(node));
}

/** Puts `source` at `key`, whose parent must exist, or takes the key out. Adding a key and taking it out again gives back the same text. */
export function withSetting(given: string, key: string[], source: string | undefined): string {
  const { text, parent, name } = locate(given, key);
  const properties = parent.children ?? [];
  const splice = (start: number, end: number, inserted: string) => text.slice(0, start) + inserted + text.slice(end);
  const value = valueIn(parent, name);
  if (value && source !== undefined) return splice(value.offset, endOf(value), source);

  if (value?.parent) {
    const index = properties.indexOf(value.parent);
    const [previous, next] = [properties[index - 1], properties[index + 1]];
    if (previous) return splice(endOf(previous), endOf(value), '');
    return next ? splice(value.parent.offset, next.offset, '') : splice(parent.offset, endOf(parent), '{}');
  }
  if (source === undefined) return given;

  const { lead, step } = layoutOf(text, parent, key.length);
  const property = `${lead}${JSON.stringify(name)}: ${source}`;
  const last = properties.at(-1);
  if (last) return splice(endOf(last), endOf(last), `,${property}`);
  return splice(parent.offset, endOf(parent), `{${property}${lead.slice(0, lead.length - step.length)}}`);
}

/** `value` as it should be spelt at `key`, in the file's own indentation and line endings. */
export function printSetting(given: string, key: string[], value: unknown): string {
  const { text, parent } = locate(given, key);
  const { lead, step } = layoutOf(text, parent, key.length);
  return JSON.stringify(value, null, step).replaceAll('\n', lead);
}

function locate(given: string, key: string[]) {
  const text = given.trim() === '' ? '{}\n' : given;
  const above = key.slice(0, -1);
  const parent = above.reduce<Node | undefined>((node, name) => valueIn(node, name), rootOf(text));
  if (parent?.type !== 'object') throw new Refusal(`${above.join('.')} is not an object`);
  return { text, parent, name: key.at(-1) ?? '' };
}

/** What comes before a property of `parent`, and one step of indentation, which is empty in a one-line object. */
function layoutOf(text: string, parent: Node, depth: number): { lead: string; step: string } {
  const step = text.match(/^[ \t]+(?=")/m)?.[0] ?? '  ';
  const [first] = parent.children ?? [];
  if (!first) return { lead: newlineOf(text) + step.repeat(depth), step };
  const gap = text.slice(parent.offset + 1, first.offset);
  const lead = gap.match(/\r?\n[ \t]*$/)?.[0];
  return lead ? { lead, step } : { lead: gap, step: '' };
}

function rootOf(text: string): Node | undefined {
  if (text.trim() === '') return undefined;
  const errors: ParseError[] = [];
  // Claude Code ignores a whole settings file for one comment or trailing comma.
  const root = parseTree(text, errors, { disallowComments: true });
  const [error] = errors;
  if (error) {
    // A trailing comma is noticed only at the bracket after it, which is usually on the next line.
    const upToFault = text.slice(0, error.offset);
    const isTrailingComma = upToFault.trimEnd().endsWith(',') && /[}\]]/.test(text.charAt(error.offset));
    const line = (isTrailingComma ? upToFault.trimEnd() : upToFault).split('\n').length;
    const fault = isTrailingComma
      ? 'a trailing comma'
      : printParseErrorCode(error.error).replace('InvalidCommentToken', 'a comment');
    throw new Refusal(`line ${line} is not valid JSON (${fault})`);
  }
  if (root?.type !== 'object') throw new Refusal('it does not hold a JSON object');
  return root;
}

/** Of two properties with one name, the last is the one that counts. */
function valueIn(parent: Node | undefined, name: string): Node | undefined {
  if (parent?.type !== 'object') return undefined;
  return parent.children?.findLast((property) => property.children?.[0]?.value === name)?.children?.[1];
}

const endOf = (node: Node) => node.offset + node.length;
