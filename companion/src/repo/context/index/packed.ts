// A cache file of 32-bit words behind a JSON label. The words are used where they were read, with no copy.
import { closeSync, openSync, read, statSync } from 'node:fs';
import { quietly } from '../../../base/errors.ts';
import { writeCacheParts } from '../../../base/files/cache.ts';

/** Raise this whenever terms, kinds, sections or a layout change. */
const FORMAT = 7;
const PREFIX_WORDS = 3;

export interface Packed<Label> {
  label: Label;
  words: Int32Array;
}

/**
 * Undefined when the file is missing, cut short or of another format. It is read in one step on another thread, which
 * goes on while this one waits for git. `readFile` would need this thread between its steps.
 */
export function readPacked<Label>(path: string): Promise<Packed<Label> | undefined> {
  return new Promise<Buffer>((resolve) => {
    const bytes = Buffer.allocUnsafeSlow(statSync(path).size);
    const file = openSync(path, 'r');
    read(file, bytes, 0, bytes.length, 0, (error, length) => {
      closeSync(file);
      resolve(bytes.subarray(0, error ? 0 : length));
    });
  })
    .then(unpack<Label>)
    .catch(() => undefined);
}

function unpack<Label>(bytes: Buffer): Packed<Label> | undefined {
  const all = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
  const [format, length, labelWords = 0] = all;
  if (format !== FORMAT || length !== all.length) return undefined;
  const start = PREFIX_WORDS + labelWords;
  return { label: JSON.parse(bytes.toString('utf8', 4 * PREFIX_WORDS, 4 * start)), words: all.subarray(start) };
}

export function writePacked(path: string, label: unknown, runs: Int32Array[]): void {
  const json = JSON.stringify(label);
  const labelWords = (Buffer.byteLength(json) + 3) >> 2;
  const length = runs.reduce((sum, run) => sum + run.length, PREFIX_WORDS + labelWords);
  const padded = Buffer.alloc(4 * labelWords, ' ');
  padded.write(json);
  // A read-only checkout works without a cache.
  quietly(() => writeCacheParts(path, [Int32Array.of(FORMAT, length, labelWords), padded, ...runs]));
}
