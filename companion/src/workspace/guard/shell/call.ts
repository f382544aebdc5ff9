import type { DenialKind } from '../denial.ts';
import { computed, mayFail, type Outcome, print, type World, writtenFile } from './world.ts';

/** What a command may not touch. */
export interface Limits {
  protectedBranches: string[];
  /** The real paths of the person's working trees and git folder. */
  checkout: string[];
  /** The session's own folder, which may lie inside one of those. */
  clone?: string;
}

/** One program about to run. */
export interface Call extends Limits {
  /** Without its folder or `.exe`. */
  name: string;
  args: string[];
  stdin: string;
  world: World;
  /** Follows shell code in this same shell. */
  runCode(code: string, world: World): Outcome;
  /** Follows another program, as a launcher starts it. */
  runProgram(words: string[], world: World, stdin?: string): Outcome;
}

/** Follows one program: throws Denial, or says how it may leave things. */
export type Program = (call: Call) => Outcome;

export class Denial extends Error {
  constructor(
    reason: string,
    readonly kind: DenialKind = 'push',
  ) {
    super(reason);
  }
}

export function deny(reason: string): never {
  throw new Denial(reason);
}

/** A program that changes nothing the guard follows, and prints who knows what. */
export function runsUnseen({ name, args, stdin, world }: Call): Outcome {
  if (world.output === undefined) return mayFail(world);
  const files = args.map((arg) => writtenFile(world, arg));
  return mayFail(print(world, computed([name, ...args, ...files, stdin].join(' '))));
}

export function programName(path: string): string {
  const file = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
  // macOS and Windows find GIT as well as git.
  return file.toLowerCase().replace(/\.(exe|cmd)$/, '');
}

export const wordSet = (words: string) => new Set(words.split(/\s+/));
