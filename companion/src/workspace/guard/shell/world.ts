// One way that things may stand partway through a command. A branch in the script yields several.
import { readFileSync, statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { isKnown, SUSPECT, soundsRisky, UNKNOWN } from './unknown.ts';

type Facts = ReadonlyMap<string, string>;

export interface World {
  /** What a subshell takes with it: `$NAME`. The folder is `$PWD`. */
  shell: Facts;
  /** What outlives one: `wrote PATH`, and what the git programs note about heads, branches and config. */
  disk: Facts;
  /** What was printed so far, where a pipe or a substitution reads it. */
  output?: string;
}

export interface Outcome {
  ok: World[];
  failed: World[];
}

export const succeeds = (world: World): Outcome => ({ ok: [world], failed: [] });
export const mayFail = (world: World): Outcome => ({ ok: [world], failed: [world] });
export const worldsOf = ({ ok, failed }: Outcome): World[] => distinct([...ok, ...failed]);

export function mapOutcome({ ok, failed }: Outcome, change: (world: World) => World): Outcome {
  const changed = new Map([...ok, ...failed].map((world) => [world, change(world)]));
  const lookUp = (world: World) => changed.get(world) ?? world;
  return { ok: ok.map(lookUp), failed: failed.map(lookUp) };
}

export function joinOutcomes(outcomes: Outcome[]): Outcome {
  return { ok: distinct(outcomes.flatMap(({ ok }) => ok)), failed: distinct(outcomes.flatMap(({ failed }) => failed)) };
}

export function note(world: World, scope: 'shell' | 'disk', key: string, value: string): World {
  return world[scope].get(key) === value ? world : { ...world, [scope]: new Map(world[scope]).set(key, value) };
}

export const variable = (world: World, name: string) => world.shell.get(`$${name}`);
export const assign = (world: World, name: string, value: string) => note(world, 'shell', `$${name}`, value);

export function leaveSubshell(outcome: Outcome, outer: World): Outcome {
  return mapOutcome(outcome, (world) => ({ ...world, shell: outer.shell }));
}

/** Gives variables that were set for one command their earlier values back. */
export function restoring(outcome: Outcome, names: string[], before: World): Outcome {
  if (names.length === 0) return outcome;
  return mapOutcome(outcome, (world) => {
    const shell = new Map(world.shell);
    for (const name of names) {
      const earlier = variable(before, name);
      if (earlier === undefined) shell.delete(`$${name}`);
      else shell.set(`$${name}`, earlier);
    }
    return { ...world, shell };
  });
}

// Past this, text is treated as unknown, so that a loop that doubles a string cannot exhaust memory.
const MAX_TEXT = 1_000_000;

export const bounded = (text: string) => (text.length > MAX_TEXT ? text.slice(0, MAX_TEXT) + UNKNOWN : text);

export function print(world: World, text: string): World {
  return world.output === undefined ? world : { ...world, output: bounded(world.output + text) };
}

/** An absolute path, or UNKNOWN. */
export function pathIn(world: World, path: string, from = variable(world, 'PWD') ?? UNKNOWN): string {
  if (!isKnown(path)) return UNKNOWN;
  // Git Bash spells C:\src as /c/src.
  const native = process.platform === 'win32' ? path.replace(/^\/([a-z])(\/|$)/i, '$1:/') : path;
  if (isAbsolute(native)) return resolve(native);
  return isKnown(from) ? resolve(from, native) : UNKNOWN;
}

/** What stands for text that the command computes. Only whether it mentions a push is kept. */
export const computed = (text: string) => (soundsRisky(text) ? SUSPECT : UNKNOWN);

/** What stands for a file that this same command wrote, if it did. */
export const writtenFile = (world: World, path: string) => world.disk.get(`wrote ${pathIn(world, path)}`);

export function noteWrite(world: World, path: string, text: string): World {
  if (path === '/dev/null' || !isKnown(pathIn(world, path))) return world;
  return note(world, 'disk', `wrote ${pathIn(world, path)}`, computed(text + (writtenFile(world, path) ?? '')));
}

/** A file's text. One from the disk ends in UNKNOWN, since an earlier step may yet change it. */
export function readFile(world: World, path: string, stdin: string): string {
  if (path === '-' || path === '/dev/stdin') return stdin;
  const written = writtenFile(world, path);
  if (written !== undefined) return written;
  try {
    const stats = statSync(pathIn(world, path));
    return stats.isFile() && stats.size < MAX_TEXT ? readFileSync(pathIn(world, path), 'utf8') + UNKNOWN : UNKNOWN;
  } catch {
    return UNKNOWN;
  }
}

const MAX_WORLDS = 8;

/** Without repeats. Too many become one, so that a long script costs no more than a short one for each line. */
export function distinct(worlds: World[]): World[] {
  const kept: World[] = [];
  for (const world of worlds) if (!kept.some((other) => isSame(world, other))) kept.push(world);
  return kept.length > MAX_WORLDS ? [blur(kept)] : kept;
}

/** One world that stands for all of these: whatever they disagree on is unknown. */
export function blur(worlds: World[]): World {
  return worlds.reduce((a, b) => ({
    shell: blurFacts(a.shell, b.shell),
    disk: blurFacts(a.disk, b.disk),
    output: a.output === b.output ? a.output : `${UNKNOWN}\n${a.output}\n${b.output}`,
  }));
}

function blurFacts(a: Facts, b: Facts): Facts {
  if (a === b) return a;
  return new Map([...a, ...b].map(([key, value]) => [key, a.get(key) === b.get(key) ? value : UNKNOWN]));
}

function isSame(a: World, b: World): boolean {
  return a.output === b.output && sameFacts(a.shell, b.shell) && sameFacts(a.disk, b.disk);
}

function sameFacts(a: Facts, b: Facts): boolean {
  return a === b || (a.size === b.size && [...a].every(([key, value]) => b.get(key) === value));
}
