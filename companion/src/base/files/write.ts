import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import writeFileAtomic, { type Options } from 'write-file-atomic';

/** Replaces a user's file in one step, through a symlink and with its mode kept. */
export function writeAtomically(path: string, content: string | Buffer, options: Options = {}): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    // The library writes once and ignores the count, so on a nearly full disk it would put half a file in place.
    writeFileAtomic.sync(path, '', { ...options, tmpfileCreated: (draft) => writeFileSync(draft, content) });
  } catch (error) {
    // A failed write names no file, and a failed open names the draft.
    throw Object.assign(error as NodeJS.ErrnoException, { path });
  }
}

/** The same for yah's own data, which only the user may read. */
export function writePrivately(path: string, content: string | Buffer): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeAtomically(path, content, { mode: 0o600 });
}

/** Runs `work` with a private temporary folder, which is removed afterwards. */
export async function withScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'yah-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
