import { closeSync, existsSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync, writevSync } from 'node:fs';
import { dirname } from 'node:path';

/**
 * Replaces one of yah's own private files in one step; anything but text or bytes is saved as JSON.
 * Unlike `writePrivately` it loads no library and waits for no disk, so hooks can afford it.
 */
export function writeCache(path: string, value: unknown): void {
  const content = typeof value === 'string' || value instanceof Uint8Array ? value : JSON.stringify(value);
  replaceWith(path, (draft) => writeFileSync(draft, content, { mode: 0o600 }));
}

/** The same for a large file, whose parts are written without first being copied into one buffer. */
export function writeCacheParts(path: string, parts: NodeJS.ArrayBufferView[]): void {
  replaceWith(path, (draft) => {
    const file = openSync(draft, 'w', 0o600);
    try {
      const size = parts.reduce((sum, part) => sum + part.byteLength, 0);
      if (writevSync(file, parts) < size) throw new Error(`Only part of ${path} could be written.`);
    } finally {
      closeSync(file);
    }
  });
}

function replaceWith(path: string, write: (draft: string) => void): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    write(draft);
    renameSync(draft, path);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw Object.assign(error as NodeJS.ErrnoException, { path });
  }
}
