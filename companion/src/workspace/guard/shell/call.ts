import { SUSPECT, soundsRisky, UNKNOWN } from './unknown.ts';
import { mayFail, type Outcome, print, type World } from './world.ts';

/** One program about to run. */
export interface Call {
  /** Without its folder or `.exe`. */
  name: string;
  args: string[];
  stdin: string;
  world: World;
  protectedBranches: string[];
  /** Follows shell code in this same shell. */
  runCode(code: string, world: World): Outcome;
  /** Follows another program, as a launcher starts it. */
  runProgram(words: string[], world: World, stdin?: string): Outcome;
}

/** Follows one program: throws Denial, or says how it may leave things. */
export type Program = (call: Call) => Outcome;

export class Denial extends Error {}

export function deny(reason: string): never {
  throw new Denial(reason);
}

/** A program that changes nothing the guard follows, and prints who knows what. */
export function runsUnseen({ name, args, stdin, world }: Call): Outcome {
  if (world.output === undefined) return mayFail(world);
  return mayFail(print(world, soundsRisky([name, ...args, stdin].join(' ')) ? SUSPECT : UNKNOWN));
}

export function programName(path: string): string {
  const file = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
  // macOS and Windows find GIT as well as git.
  return file.toLowerCase().replace(/\.(exe|cmd)$/, '');
}

export const wordSet = (words: string) => new Set(words.split(/\s+/));
