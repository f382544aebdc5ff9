// The user's files as setup would leave them. Nothing reaches the disk from here.

import { Refusal } from '../../base/errors.ts';
import { behindMark, readUtf8IfPresent, withoutMark } from '../../base/files/text.ts';
import { isBlank, printSetting, readSetting, withSetting } from '../../base/text/json-edit.ts';
import { readBlock, withBlock } from './block-text.ts';
import type { FilePart, SetupChange } from './record.ts';

export class PendingFiles {
  readonly changes: SetupChange[] = [];
  /** What the user should know besides. */
  readonly notes: string[] = [];
  /** By path. Undefined text is a file that does not exist. */
  private readonly files = new Map<string, { was?: string; text?: string }>();

  read({ file, part }: FilePart): string | undefined {
    if (part === 'whole') return this.open(file).text;
    return this.inFile(file, (text) => (Array.isArray(part) ? readSetting(text, part) : readBlock(text, part)));
  }

  setting(file: string, key: string[]): unknown {
    const source = this.read({ file, part: key });
    return source === undefined ? undefined : JSON.parse(source);
  }

  /** Sets a value, and makes the objects above it. Undefined removes it. */
  set(file: string, key: string[], value: unknown): void {
    if (JSON.stringify(this.setting(file, key)) === JSON.stringify(value)) return;
    const parent = key.slice(0, -1);
    if (parent.length > 0 && this.setting(file, parent) === undefined) this.set(file, parent, {});
    this.write(
      { file, part: key },
      value === undefined ? value : this.inFile(file, (text) => printSetting(text, key, value)),
    );
  }

  write({ file, part }: FilePart, after: string | undefined): void {
    const before = this.read({ file, part });
    if (before === after) return;
    const opened = this.open(file);
    const blank = this.isBlank(file) ? (opened.text ?? null) : undefined;
    this.changes.push({ file, part, before, after, blank });
    if (part === 'whole') {
      opened.text = after;
      return;
    }
    const edit = (text: string) =>
      Array.isArray(part) ? withSetting(text, part, after) : withBlock(text, part, after);
    opened.text = behindMark(opened.text ?? '', () => this.inFile(file, edit));
  }

  /** A file that is blank again gets back the exact text it had before setup, or is removed if setup created it. */
  restoreBlank(file: string, blank: string | null): void {
    if (this.isBlank(file)) this.open(file).text = blank ?? undefined;
  }

  changedFiles(): { path: string; was?: string; text?: string }[] {
    return [...this.files].flatMap(([path, { was, text }]) => (was === text ? [] : { path, was, text }));
  }

  private isBlank(file: string): boolean {
    return isBlank(this.open(file).text ?? '');
  }

  private open(file: string) {
    const was = this.files.has(file) ? undefined : readUtf8IfPresent(file);
    const opened = this.files.get(file) ?? { was, text: was };
    this.files.set(file, opened);
    return opened;
  }

  private inFile<T>(file: string, work: (text: string) => T): T {
    const { text = '' } = this.open(file);
    try {
      return work(withoutMark(text));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw new Refusal(`${file}: ${error.message}. yah writes nothing until that is fixed.`);
    }
  }
}
