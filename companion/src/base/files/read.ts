import { readFileSync } from 'node:fs';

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
