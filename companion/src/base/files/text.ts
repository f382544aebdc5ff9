// The text of files that people save. It is UTF-8, with or without a byte-order mark.
import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { Refusal } from '../errors.ts';
import { ifPresent } from './read.ts';

/** For any one text that a person hands over, in a file or on stdin. */
const MOST_TEXT_BYTES = 4 * 1024 * 1024;

export const decodeText = (bytes: Buffer) => new TextDecoder().decode(bytes);

/** UTF-16 with no byte-order mark would pass for UTF-8, so zero bytes are refused too. */
export const isText = (bytes: Buffer) => isUtf8(bytes) && !bytes.includes(0);

export function requireText(bytes: Buffer, name: string): Buffer {
  requireSize(name, bytes.length);
  if (isText(bytes)) return bytes;
  throw new Refusal(`${name} is not UTF-8. Save it as UTF-8, and try again.`);
}

export function requireSize(name: string, bytes: number, most = MOST_TEXT_BYTES): void {
  if (bytes <= most) return;
  throw new Refusal(`${name} is larger than ${Math.round(most / 2 ** 20)} MB, the most that yah reads. Shorten it.`);
}

/** For a file that yah acts on, where a garbled character would be a wrong result. */
export function readTextIfPresent(path: string, mostBytes?: number): string | undefined {
  return ifPresent(() => decodeText(requireText(readWithin(path, mostBytes), path)));
}

/** The same, but keeps the byte-order mark, for a file that must be written back byte for byte. */
export function readUtf8IfPresent(path: string, name = path): string | undefined {
  return ifPresent(() => requireText(readWithin(path), name).toString());
}

/** For a file that is only searched, in which a stray byte does no harm. */
export function skimTextIfPresent(path: string, mostBytes?: number): string | undefined {
  return ifPresent(() => decodeText(readWithin(path, mostBytes)));
}

/** `text` with the byte-order mark that `original` has, so that what an edit did not touch keeps its bytes. */
export function encodeLike(original: Buffer | undefined, text: string, name: string): Buffer {
  return Buffer.from(behindMark(original ? requireText(original, name).toString() : '', () => text));
}

export const withoutMark = (text: string) => text.replace(/^\uFEFF/, '');

/** Edits a file's exact text. `edit` never sees a byte-order mark, and the result keeps the file's own. */
export function behindMark(exact: string, edit: (text: string) => string): string {
  const text = withoutMark(exact);
  return exact.slice(0, exact.length - text.length) + edit(text);
}

function readWithin(path: string, mostBytes?: number): Buffer {
  requireSize(path, statSync(path).size, mostBytes);
  return readFileSync(path);
}
