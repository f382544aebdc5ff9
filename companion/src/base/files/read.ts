import { closeSync, lstatSync, openSync, readFileSync, readSync, statSync } from 'node:fs';

/** What `read` answers, or undefined when its file is not there. Unreadable is not missing, so other errors are thrown. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** For a file that a program wrote. One that a person saved needs `readTextIfPresent`. */
export function readIfPresent(path: string): string | undefined {
  return ifPresent(() => readFileSync(path, 'utf8'));
}

/** For yah's own caches and flags, where a damaged file is as good as none. */
export function readJsonIfSound(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

// `throwIfNoEntry` spares the cost of an exception, but still throws where a file stands in place of a folder above.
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

const CHUNK_BYTES = 1 << 20;

/**
 * The lines of a huge file that hold one of `texts`, in order for each text. Only these are decoded.
 * The search is quickest from a byte that is rare in the file.
 */
export function* linesHolding(path: string, texts: string[]): Generator<string> {
  const file = openSync(path, 'r');
  try {
    // One buffer serves every read. Each read starts at the first line that the one before did not finish.
    let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let start = 0; ; ) {
      const length = readSync(file, buffer, 0, buffer.length, start);
      if (length < buffer.length)
        return yield* matching(buffer.fill('\n', length, length + 1).subarray(0, length + 1), texts);
      const end = buffer.lastIndexOf('\n') + 1;
      yield* matching(buffer.subarray(0, end), texts);
      start += end;
      if (end === 0) buffer = Buffer.allocUnsafe(2 * buffer.length);
    }
  } finally {
    closeSync(file);
  }
}

function* matching(lines: Buffer, texts: string[]): Generator<string> {
  for (const text of texts) {
    for (let at = lines.indexOf(text); at >= 0; at = lines.indexOf(text, at)) {
      const start = lines.lastIndexOf('\n', at) + 1;
      at = lines.indexOf('\n', at);
      yield lines.toString('utf8', start, at);
    }
  }
}
