// A mod reads files only by waiting for Claude Code, and the statusline's rules do not wait. So they run on copies.
import type { Disk } from '../statusline/snapshot.ts';
import type { FileAccess } from './engine.ts';

interface FileCopy {
  stats?: { size: number; mtimeMs: number };
  /** Only of a file whose text has been asked for. */
  text?: string;
}

export class FileCopies {
  private copies = new Map<string, FileCopy>();
  /** The files that the last work used, and whether it read their text. */
  private used = new Map<string, boolean>();

  /**
   * Runs `work` on fresh copies of the files that it used last time. If it asks for another, that is copied too and the
   * work is done again, so `work` must change nothing but through the disk.
   */
  async run<T>(files: FileAccess, work: (disk: Disk) => T): Promise<T> {
    const fresh = new Map(this.used);
    await this.copy(files, fresh);
    for (;;) {
      const used = new Map<string, boolean>();
      const writes = new Map<string, string>();
      const use = (path: string, needsText: boolean) => {
        used.set(path, needsText || used.get(path) === true);
        return this.copies.get(path);
      };
      const result = work({
        text: (path) => use(path, true)?.text,
        stat: (path) => use(path, false)?.stats,
        write: (path, text) => void writes.set(path, text),
        // A mod cannot ask about a process. A run that has died is known by its pid file, which is no longer touched.
        isAlive: () => true,
      });
      const missed = [...used].filter(([path, needsText]) => !fresh.has(path) || (needsText && !fresh.get(path)));
      if (missed.length === 0) {
        this.used = used;
        this.copies = new Map([...this.copies].filter(([path]) => used.has(path)));
        await Promise.all([...writes].map(([path, text]) => replace(files, path, text).catch(() => {})));
        return result;
      }
      for (const [path, needsText] of missed) fresh.set(path, needsText);
      await this.copy(files, new Map(missed));
    }
  }

  private async copy(files: FileAccess, paths: Map<string, boolean>): Promise<void> {
    const copyOne = async ([path, needsText]: [string, boolean]) => {
      const [old, stats] = [this.copies.get(path), await files.stat(path).catch(() => undefined)];
      const isSame = old?.stats?.size === stats?.size && old?.stats?.mtimeMs === stats?.mtimeMs;
      const kept = isSame ? old?.text : undefined;
      const text = kept ?? (stats && needsText ? await files.read(path).catch(() => undefined) : undefined);
      this.copies.set(path, { stats, text });
    };
    await Promise.all([...paths].map(copyOne));
  }
}

/** In one step, since other sessions read the same files. */
async function replace(files: FileAccess, path: string, text: string): Promise<void> {
  const draft = `${path}.${Math.random().toString(36).slice(2)}.tmp`;
  await files.write(draft, text);
  await files.rename(draft, path);
}
