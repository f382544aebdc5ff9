import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { Refusal } from '../refusal.ts';
import { ifPresent } from './read.ts';

// Where Windows-1252 differs from Latin-1: the bytes 0x80 to 0x9f. Node 20's TextDecoder takes the two for one.
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** The text of a file that a person saved: UTF-8 or UTF-16 with or without a byte-order mark, else Windows-1252. */
export function decodeText(bytes: Buffer): string {
  return decode(bytes).replace(/^\uFEFF/, '');
}

/** For any one text that a person hands over, in a file or on stdin. */
const MOST_TEXT_BYTES = 4 * 1024 * 1024;

export function requireSize(name: string, bytes: number, most = MOST_TEXT_BYTES): void {
  if (bytes <= most) return;
  const limit = most < 2 ** 20 ? `${most / 2 ** 10} KB` : `${Math.round(most / 2 ** 20)} MB`;
  throw new Refusal(`${name} is larger than ${limit}, the most that yah reads. Shorten it.`);
}

export function readTextIfPresent(path: string, mostBytes?: number): string | undefined {
  return ifPresent(() => decodeText(readWithin(path, mostBytes)));
}

function readWithin(path: string, mostBytes?: number): Buffer {
  requireSize(path, statSync(path).size, mostBytes);
  return readFileSync(path);
}

/** For a file that yah will edit, and so must be able to write back byte for byte. */
export function readUtf8IfPresent(path: string, name = path): string | undefined {
  const bytes = ifPresent(() => readWithin(path));
  if (!bytes || (isUtf8(bytes) && !bytes.includes(0))) return bytes?.toString();
  throw new Refusal(`${name} is not UTF-8, which is how it will be read. Nothing was written. Save it as UTF-8.`);
}

function decode(bytes: Buffer): string {
  const [first, second] = [bytes[0], bytes[1]];
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return bytes.toString('utf16le');
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) {
    const wholeUnits = Buffer.from(bytes.subarray(0, bytes.length & ~1));
    return wholeUnits.swap16().toString('utf16le');
  }
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
}
