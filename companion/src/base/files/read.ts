import { createReadStream, lstatSync, readFileSync, statSync } from 'node:fs';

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
export async function* linesHolding(path: string, texts: string[]): AsyncGenerator<string> {
  let unfinished: Buffer[] = [];
  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) {
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) yield* matching(Buffer.concat([...unfinished, chunk.subarray(0, end)]), texts);
    unfinished = end > 0 ? [chunk.subarray(end)] : [...unfinished, chunk];
  }
  yield* matching(Buffer.concat([...unfinished, Buffer.from('\n')]), texts);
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
