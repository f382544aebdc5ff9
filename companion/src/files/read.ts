import { readFileSync } from 'node:fs';

/** A file's text, or undefined when it is not there. Unreadable is not missing, so other errors are thrown. */
export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** For yah's own caches and flags, where a damaged file is as good as none. */
export function readJsonIfSound(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}
