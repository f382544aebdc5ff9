// Turns a command's words into the arguments that the program would get.
import type * as Syntax from 'unbash';
import { forEachChild } from 'unbash';
import { bounded, computed, isKnown, OPAQUE, UNKNOWN } from './unknown.ts';
import { assign, variable, type World } from './world.ts';

// More characters that Unicode never assigns. All but ITEM are gone once a word is expanded.
/** Ends each item of an array or of the positional parameters. */
const ITEM = '\uFDD2';
const SPLIT = '\uFDD3';
const QUOTED = '\uFDD4';
const MAX_ALTERNATIVES = 64;

export const withoutMarks = (text: string) => text.replace(/[\uFDD0-\uFDD4]/g, '\uFFFD');
export const asList = (items: string[]) => items.map((item) => item + ITEM).join('');
export const itemsOf = (value: string) => (value.endsWith(ITEM) || !value ? value.split(ITEM).slice(0, -1) : [value]);

/** Expands the words of one command. Substitutions really run, so they are judged and may change `world`. */
export class Expander {
  constructor(
    public world: World,
    private readonly capture: (
      script: Syntax.ParsedScript | undefined,
      world: World,
    ) => { world: World; output: string },
  ) {}

  /** The arguments that one word becomes, after braces and splitting. */
  fields(word: Syntax.Word): string[] {
    let texts = [word.parts ? '' : word.value];
    for (const part of word.parts ?? []) {
      const choices = part.type === 'BraceExpansion' ? this.choicesIn(part) : [this.part(part, false)];
      texts = texts.flatMap((text) => choices.map((choice) => text + choice));
      if (texts.length > MAX_ALTERNATIVES) texts = [...texts.slice(0, MAX_ALTERNATIVES), UNKNOWN];
    }
    const fields = texts.flatMap((text) => this.withHome(word, text).split(SPLIT));
    return fields.filter(Boolean).map((field) => field.replaceAll(QUOTED, ''));
  }

  /** A word that is not split: the value of an assignment, or the target of a redirection. */
  text(word: Syntax.Word): string {
    return this.withHome(word, word.parts ? this.join(word.parts) : word.value);
  }

  join(parts: readonly Syntax.WordPart[]): string {
    const text = parts.map((part) => this.part(part, true)).join('');
    return bounded(text.replaceAll(QUOTED, '').replaceAll(SPLIT, ' '));
  }

  /** Runs the substitutions in syntax whose value does not matter, such as a test or arithmetic. */
  visit(node: Syntax.SyntaxNode): void {
    if ('script' in node) this.substitute(node.script);
    else forEachChild(node, (child) => this.visit(child));
  }

  /** Of `{a,b}`. With quotes, variables or more braces inside, the list may be wrong, so one more choice is unknown. */
  private choicesIn(part: Syntax.BraceExpansionPart): string[] {
    // Of a range of numbers the two ends are enough, since the rest behave as these do.
    if (/^\{\d+\.\.\d+\}$/.test(part.text)) return part.text.slice(1, -1).split('..');
    const choices = this.part(part, false).split(/[{,}]/).slice(1, -1);
    return /[{"'`$\\]|\.\./.test(part.text.slice(1)) ? [...choices, computed(choices.join(' '))] : choices;
  }

  private withHome(word: Syntax.Word, value: string): string {
    return /^~(\/|$)/.test(word.text) ? (variable(this.world, 'HOME') ?? UNKNOWN) + value.slice(1) : value;
  }

  private part(part: Syntax.WordPart, quoted: boolean): string {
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
        return split(this.substitute(part.script).replace(/(?<!\n)\n+$/, ''));
      case 'ProcessSubstitution':
        return computed(this.substitute(part.script));
      case 'BraceExpansion':
        return part.parts ? `{${this.join(part.parts)}}` : part.text;
      default:
        this.visit(part);
        return part.type === 'ArithmeticExpansion' ? OPAQUE : part.text;
    }
  }

  private splitAtSeparators(value: string): string {
    const separators = variable(this.world, 'IFS') ?? '';
    return [...separators].reduce((text, each) => text.replaceAll(each, SPLIT), value.replace(/[ \t\n]+/g, SPLIT));
  }

  private substitute(script: Syntax.ParsedScript | undefined): string {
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

  private parameter(part: Syntax.ParameterExpansionPart): string {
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
