// The graph joins files by keys: a file provides the keys that it can be imported by, and wants those that it imports.
// What a file provides follows from its path, so a file that was deleted or is new finds its importers too.
import type { Package, RepoMap } from '../map/map.ts';

export interface ImportEnvironment {
  map: RepoMap;
  ownersOf: (path: string) => Package[];
  /** The folders that have an `__init__.py`. */
  pythonPackages: Set<string>;
}

interface Resolving extends ImportEnvironment {
  paths: Set<string>;
  isProvided: (key: string) => boolean;
}

export interface Language {
  extensions: string[];
  /** What a file's text imports, as written. It is stored by blob, so it must not depend on the path. */
  extract: (text: string) => string[];
  /** Prepares to turn a file's imports into keys. */
  wants: (setting: Resolving) => (path: string, imports: string[]) => string[];
  /** The keys of any file, whatever its extension, besides its `fileKey`. */
  provides?: (path: string, setting: ImportEnvironment) => string[];
}

export const fileKey = (path: string) => `f:${path}`;

/** Marks a key, on either side, as a dependency that is not a direct import of that file. */
export const loose = (key: string) => `~${key}`;

/** Wanted by a file that may run any other. */
export const ANYTHING = '*';

/** Comments that start a line. Telling one from a string further in would take a full parser, so those are kept. */
export function withoutCommentLines(text: string): string {
  return text.replace(/^[ \t]*(\/\/.*|\/\*[^*]*(?:\*(?!\/)[^*]*)*(?:\*\/)?)/gm, '');
}

export function captures(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), ([, first]) => first ?? '');
}
