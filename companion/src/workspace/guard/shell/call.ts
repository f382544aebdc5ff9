// One program that a command starts, and its arguments.
import { computed } from './unknown.ts';
import { print, type World, writtenFile } from './world.ts';

/** What a command may not touch. */
export interface GuardLimits {
  protectedBranches: string[];
  /** The real paths of the person's working trees and git folder. */
  checkout: string[];
  /** The session's own folder, which may lie inside one of those. */
  clone?: string;
}

export interface ProgramCall extends GuardLimits {
  /** Without its folder or `.exe`. */
  name: string;
  args: string[];
  stdin: string;
  world: World;
  /** Follows shell code in this same shell. */
  runCode(code: string, world: World): World[];
  /** Follows another program, as a launcher starts it. */
  runProgram(words: string[], world: World, stdin?: string): World[];
}

/** Follows one program: throws Denial, or answers with each way that it may leave things. */
export type Program = (call: ProgramCall) => World[];

/** For a program that changes nothing that the guard follows, and whose output is not known. */
export function runsUnseen({ name, args, stdin, world }: ProgramCall): World[] {
  if (world.get('output') === undefined) return [world];
  const files = args.map((arg) => writtenFile(world, arg));
  return [print(world, computed([name, ...args, ...files, stdin].join(' ')))];
}

export function programName(path: string): string {
  const file = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
  // macOS and Windows find GIT as well as git.
  return file.toLowerCase().replace(/\.(exe|cmd)$/, '');
}

/** Without a pattern, since these lists are made at every start of the hook and a pattern would be compiled first. */
export const wordSet = (words: string) => new Set(words.replaceAll('\n', ' ').split(' ').filter(Boolean));

/** Entries for a table of programs. */
export const each = <T>(names: string, program: T) => names.split(' ').map((name) => [name, program] as const);

interface Grammar {
  /** The options that take a value, with their dashes, separated by spaces. */
  valued?: string;
  /** Long options that may be abbreviated, as git allows. An ambiguous prefix means the first that fits. */
  abbreviated?: string;
  /** The first operand ends the options, as for a program that starts another. */
  stopsAtOperand?: boolean;
}

/** Reads arguments as getopt does: `-uf`, `-ovalue`, `--name=value`, and options after operands. */
export function readOptions(args: string[], grammar: Grammar = {}) {
  const valued = new Set(grammar.valued?.split(' '));
  const longNames = grammar.abbreviated?.split(' ') ?? [];
  const given: { name: string; value?: string }[] = [];
  let operands: string[] = [];

  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    const isOperand = arg === '-' || !arg.startsWith('-');
    if (arg === '--' || arg === '--end-of-options' || (isOperand && grammar.stopsAtOperand)) {
      operands = operands.concat(args.slice(isOperand ? index : index + 1));
      break;
    }
    if (isOperand) operands.push(arg);
    else if (arg.startsWith('--')) {
      const [typed, attached] = splitAt(arg, '=');
      const name = longNames.includes(typed) ? typed : (longNames.find((long) => long.startsWith(typed)) ?? typed);
      given.push({ name, value: attached ?? (valued.has(name) ? args[++index] : undefined) });
    } else {
      for (let letter = 1; letter < arg.length; letter++) {
        const name = `-${arg[letter]}`;
        const takesValue = valued.has(name);
        given.push({ name, value: takesValue ? arg.slice(letter + 1).replace(/^=/, '') || args[++index] : undefined });
        if (takesValue) break;
      }
    }
  }
  const named = (names: string) => given.filter(({ name }) => names.split(' ').includes(name));
  return {
    given,
    operands,
    /** These two take an option's spellings, separated by spaces. */
    has: (names: string) => named(names).length > 0,
    values: (names: string) => named(names).flatMap(({ value }) => value ?? []),
  };
}

/** The text before the first `separator`, and the rest if there is one. */
export function splitAt(text: string, separator: string): [string, string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}
