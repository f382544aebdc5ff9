// Turns a command's words into the arguments that the program would get.
import {
  forEachChild,
  type ParameterExpansionPart,
  type ParsedScript,
  type SyntaxNode,
  type Word,
  type WordPart,
} from 'unbash';
import { isKnown, OPAQUE, UNKNOWN } from './unknown.ts';
import { assign, bounded, computed, variable, type World } from './world.ts';

// More characters that Unicode never assigns. All but ITEM are gone once a word is expanded.
/** Ends each item of an array or of the positional parameters. */
const ITEM = '\uFDD2';
const SPLIT = '\uFDD3';
const QUOTED = '\uFDD4';
const BRACE = { '{': '\uFDD5', ',': '\uFDD6', '}': '\uFDD7' } as const;
const INNERMOST_BRACES = /\uFDD5([^\uFDD5\uFDD7]*)\uFDD7/;
const MAX_ALTERNATIVES = 64;
// The later numbers of a range behave as the first ones do.
const MAX_RANGE = 8;

export const withoutMarks = (text: string) => text.replace(/[\uFDD0-\uFDD7]/g, '\uFFFD');
export const asList = (items: string[]) => items.map((item) => item + ITEM).join('');
export const itemsOf = (value: string) => (value.endsWith(ITEM) || !value ? value.split(ITEM).slice(0, -1) : [value]);

/** Expands the words of one command. Substitutions really run, so they are judged and may change `world`. */
export class Expander {
  constructor(
    public world: World,
    private readonly capture: (script: ParsedScript | undefined, world: World) => { world: World; output: string },
  ) {}

  /** The arguments that one word becomes, after braces and splitting. */
  fields(word: Word): string[] {
    return alternatives(this.marked(word))
      .flatMap((text) => text.split(SPLIT))
      .filter(Boolean)
      .map((field) => field.replaceAll(QUOTED, ''));
  }

  /** A word that is not split: the value of an assignment, or the target of a redirection. */
  text(word: Word): string {
    return word.parts ? this.join(word.parts, word) : this.withHome(word, word.value);
  }

  join(parts: readonly WordPart[], word?: Word): string {
    const text = parts.map((part) =>
      part.type === 'BraceExpansion' && !part.parts ? part.text : this.part(part, true),
    );
    const plain = text.join('').replaceAll(QUOTED, '').replaceAll(SPLIT, ' ');
    const unmarked = plain.replace(/[\uFDD5-\uFDD7]/g, (mark) => '{,}'.charAt(mark.charCodeAt(0) - 0xfdd5));
    return bounded(word ? this.withHome(word, unmarked) : unmarked);
  }

  /** Runs the substitutions in syntax whose value does not matter, such as a test or arithmetic. */
  visit(node: SyntaxNode): void {
    if ('script' in node) this.substitute(node.script);
    else forEachChild(node, (child) => this.visit(child));
  }

  private marked(word: Word): string {
    return this.withHome(word, word.parts?.map((part) => this.part(part, false)).join('') ?? word.value);
  }

  private withHome(word: Word, value: string): string {
    return /^~(\/|$)/.test(word.text) ? (variable(this.world, 'HOME') ?? UNKNOWN) + value.slice(1) : value;
  }

  private part(part: WordPart, quoted: boolean): string {
    const split = (value: string) => (quoted ? value : this.splitAtSeparators(value));
    switch (part.type) {
      case 'Literal':
        return part.value;
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return QUOTED + part.value;
      case 'DoubleQuoted':
      case 'LocaleString': {
        const text = part.parts.map((child) => this.part(child, true)).join('');
        // "$@" with no items is no argument at all.
        return text === '' && /@\]?\}?"$/.test(part.text) ? '' : QUOTED + text;
      }
      case 'SimpleExpansion':
        return split(this.lookUp(part.text.slice(1)));
      case 'ParameterExpansion':
        return split(this.parameter(part));
      case 'CommandExpansion':
        return split(withoutFinalNewlines(this.substitute(part.script)));
      case 'ProcessSubstitution':
        return computed(this.substitute(part.script));
      case 'BraceExpansion': {
        const mark = (text: string) => text.replace(/[{,}]/g, (sign) => BRACE[sign as keyof typeof BRACE]);
        if (!part.parts) return mark(part.text).replaceAll('\\', '');
        const inner = part.parts.map((each) => (each.type === 'Literal' ? mark(each.value) : this.part(each, quoted)));
        return BRACE['{'] + inner.join('') + BRACE['}'];
      }
      default:
        this.visit(part);
        return part.type === 'ArithmeticExpansion' ? OPAQUE : part.text;
    }
  }

  private splitAtSeparators(value: string): string {
    const separators = variable(this.world, 'IFS') ?? '';
    return [...separators].reduce((text, each) => text.replaceAll(each, SPLIT), value.replace(/[ \t\n]+/g, SPLIT));
  }

  private substitute(script: ParsedScript | undefined): string {
    const { world, output } = this.capture(script, this.world);
    this.world = world;
    return output;
  }

  private lookUp(name: string, index = '0'): string {
    if (/^([$?#!]|RANDOM)$/.test(name)) return OPAQUE;
    if (/^[1-9]\d*$/.test(name)) return this.lookUp('', String(Number(name) - 1));
    if (name === '@' || name === '*') return this.lookUp('', name);
    const value = variable(this.world, name || '@');
    if (value === undefined) return UNKNOWN;
    const items = itemsOf(value);
    if (index === '@') return items.join(SPLIT + QUOTED);
    if (index === '*') return items.join(' ');
    if (!/^\d+$/.test(index)) return UNKNOWN;
    return items[Number(index)] ?? (isKnown(value) ? '' : UNKNOWN);
  }

  private parameter(part: ParameterExpansionPart): string {
    const { parameter, index, operation, prefix } = part;
    if (prefix || (operation && operation.type !== 'Default' && operation.type !== 'Remove')) {
      this.visit(part);
      return prefix === '#' ? OPAQUE : UNKNOWN;
    }
    const value = this.lookUp(parameter, index && this.text(index));
    if (!operation) return value;
    const operand = this.text(operation.operand);
    if (operation.type === 'Remove') return trimmed(value, operation.operator, operand);
    if (operation.operator.endsWith('?')) return value;
    // An unknown value is kept beside the operand, so that either can be the reason for a denial.
    if (value === UNKNOWN) return operand + UNKNOWN;
    if (operation.operator.endsWith('+')) return value && operand;
    if (value) return value;
    if (operation.operator.endsWith('=')) this.world = assign(this.world, parameter, operand);
    return operand;
  }
}

function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n') end--;
  return text.slice(0, end);
}

/** `${value#pattern}` and its kin, for a literal pattern with at most a star on its outer side. */
function trimmed(value: string, operator: string, pattern: string): string {
  const fromStart = operator.startsWith('#');
  const literal = pattern.replace(fromStart ? /^\*/ : /\*$/, '');
  if (!isKnown(value + pattern) || /[*?[]/.test(literal)) return UNKNOWN;
  const isLongest = operator.length === 2;
  let at = fromStart ? 0 : value.length - literal.length;
  if (literal !== pattern) at = fromStart === isLongest ? value.lastIndexOf(literal) : value.indexOf(literal);
  if (at < 0 || !value.startsWith(literal, at)) return value;
  return fromStart ? value.slice(at + literal.length) : value.slice(0, at);
}

function alternatives(word: string): string[] {
  const done: string[] = [];
  const pending = [word];
  for (let text = pending.pop(); text !== undefined; text = pending.pop()) {
    if (done.length + pending.length > MAX_ALTERNATIVES) return [...done, UNKNOWN];
    const match = INNERMOST_BRACES.exec(text);
    if (!match) {
      done.push(text);
      continue;
    }
    const [before, after] = [text.slice(0, match.index), text.slice(match.index + match[0].length)];
    pending.push(
      ...choicesIn(match[1] ?? '')
        .map((choice) => before + choice + after)
        .reverse(),
    );
  }
  return done;
}

function choicesIn(inner: string): string[] {
  if (inner.includes(BRACE[','])) return inner.split(BRACE[',']);
  const range = inner.match(/^(\d+)\.\.(\d+)$/);
  if (!range) return [inner.includes('..') ? UNKNOWN : `{${inner}}`];
  const [from, to] = [Number(range[1]), Number(range[2])];
  const length = Math.min(Math.abs(to - from) + 1, MAX_RANGE);
  return Array.from({ length }, (_, step) => String(Math.min(from, to) + step));
}
