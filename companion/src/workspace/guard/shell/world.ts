// A world is one way that things may stand partway through a command. A branch in the script yields several.
import { isAbsolute, resolve } from 'node:path';
import { quietly } from '../../../base/errors.ts';
import { readFileUpTo } from '../../../base/files/read.ts';
import { bounded, computed, isKnown, MAX_TEXT, UNKNOWN } from './unknown.ts';

/**
 * Facts by name. `$NAME` is a variable, and `$PWD` the folder; these end with their subshell. `output` is what has been
 * printed where a pipe or a substitution reads it, and `status` how the last command ended, where that is certain.
 * The rest are changes to the disk, such as `wrote PATH` and `head REPOSITORY`.
 */
export type World = ReadonlyMap<string, string | undefined>;

export const note = (world: World, fact: string, value: string | undefined): World =>
  world.get(fact) === value ? world : new Map(world).set(fact, value);

export const variable = (world: World, name: string) => world.get(`$${name}`);
export const assign = (world: World, name: string, value: string | undefined) => note(world, `$${name}`, value);

export const succeeded = (world: World) => note(world, 'status', 'ok');
export const failed = (world: World) => note(world, 'status', 'failed');
export const withoutStatus = (world: World) => note(world, 'status', undefined);

/** The worlds in which the last command may have ended this way. */
export const endingIn = (status: string, worlds: World[]) =>
  worlds.flatMap((world) => ((world.get('status') ?? status) === status ? [note(world, 'status', status)] : []));

/** Gives the facts that `pattern` matches the values that they had `before`. */
export function restore(world: World, before: World, pattern: RegExp): World {
  const facts = differences(world, before).filter((fact) => pattern.test(fact));
  return facts.reduce((each, fact) => note(each, fact, before.get(fact)), world);
}

export const leaveSubshell = (worlds: World[], outer: World) => worlds.map((world) => restore(world, outer, /^\$/));

export function print(world: World, text: string): World {
  const output = world.get('output');
  return output === undefined ? world : note(world, 'output', bounded(output + text));
}

/** An absolute path, or UNKNOWN. */
export function pathIn(world: World, path: string): string {
  if (!isKnown(path)) return UNKNOWN;
  // Git Bash spells C:\src as /c/src.
  const native = process.platform === 'win32' ? path.replace(/^\/([a-z])(\/|$)/i, '$1:/') : path;
  if (isAbsolute(native)) return resolve(native);
  const from = variable(world, 'PWD') ?? UNKNOWN;
  return isKnown(from) ? resolve(from, native) : UNKNOWN;
}

export function enter(world: World, folder: string): World {
  return assign(assign(world, 'OLDPWD', variable(world, 'PWD')), 'PWD', pathIn(world, folder));
}

/** What stands for a file that this same command wrote, if it did. */
export const writtenFile = (world: World, path: string) => world.get(`wrote ${pathIn(world, path)}`);

export function noteWrite(world: World, path: string, text: string): World {
  if (path === '/dev/null' || !isKnown(pathIn(world, path))) return world;
  return note(world, `wrote ${pathIn(world, path)}`, computed(text + (writtenFile(world, path) ?? '')));
}

/** A file's text. One from the disk ends in UNKNOWN, since an earlier step may yet change it. */
export function readFile(world: World, path: string, stdin: string): string {
  if (path === '-' || path === '/dev/stdin') return stdin;
  return (
    writtenFile(world, path) ?? `${quietly(() => readFileUpTo(pathIn(world, path), MAX_TEXT)?.bytes) ?? ''}${UNKNOWN}`
  );
}

const MAX_WORLDS = 12;

const differences = (a: World, b: World) => [...a.keys(), ...b.keys()].filter((fact) => a.get(fact) !== b.get(fact));

/** Without repeats. Too many become one, so that a long script costs no more than a short one for each line. */
export function distinct(worlds: World[]): World[] {
  const kept: World[] = [];
  for (const world of worlds) if (kept.every((other) => differences(world, other).length > 0)) kept.push(world);
  return kept.length > MAX_WORLDS ? [combined(kept)] : kept;
}

/** One world that stands for all of these: whatever they disagree on is unknown. */
export function combined(worlds: World[]): World {
  return worlds.reduce((a, b) =>
    differences(a, b).reduce((world, fact) => note(world, fact, computed(`${a.get(fact)}\n${b.get(fact)}`)), a),
  );
}
