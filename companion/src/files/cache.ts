import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/**
 * Replaces one of yah's own private files in one step; anything but text or bytes is saved as JSON.
 * Unlike `writePrivately` it loads no library and waits for no disk, so hooks can afford it.
 */
export function writeCache(path: string, value: unknown): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const content = typeof value === 'string' || value instanceof Uint8Array ? value : JSON.stringify(value);
  try {
    writeFileSync(draft, content, { mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw Object.assign(error as NodeJS.ErrnoException, { path });
  }
}
