// `throwIfNoEntry` spares the cost of an exception, but still throws where a file stands in place of a folder above.
import { lstatSync, readFileSync, statSync } from 'node:fs';
import { ifPresent } from './read.ts';

export const statIfPresent = (path: string) => ifPresent(() => statSync(path, { throwIfNoEntry: false }));

/** Of a link itself, and not of what it leads to. */
export const lstatIfPresent = (path: string) => ifPresent(() => lstatSync(path, { throwIfNoEntry: false }));

export const isFolder = (path: string) => statIfPresent(path)?.isDirectory() ?? false;

export const isFile = (path: string) => statIfPresent(path)?.isFile() ?? false;

export interface BoundedFile {
  path: string;
  /** Undefined when it is larger than the reader allows. */
  bytes?: Buffer;
}

/** Undefined for anything but a regular file. */
export function readFileUpTo(path: string, maxBytes: number): BoundedFile | undefined {
  const stats = statIfPresent(path);
  if (!stats?.isFile()) return undefined;
  return ifPresent(() => ({ path, bytes: stats.size > maxBytes ? undefined : readFileSync(path) }));
}
