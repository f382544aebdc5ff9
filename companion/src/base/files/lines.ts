import { createReadStream } from 'node:fs';

const CHUNK_BYTES = 1 << 20;

/**
 * The lines of a huge file that hold one of `texts`, in order for each text. Only these are decoded.
 * The search is quickest from a byte that is rare in the file.
 */
export async function* linesHolding(path: string, texts: string[]): AsyncGenerator<string> {
  let unfinished: Buffer[] = [];
  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) {
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) yield* matching(Buffer.concat([...unfinished, chunk.subarray(0, end)]), texts);
    unfinished = end > 0 ? [chunk.subarray(end)] : [...unfinished, chunk];
  }
  yield* matching(Buffer.concat([...unfinished, Buffer.from('\n')]), texts);
}

function* matching(lines: Buffer, texts: string[]): Generator<string> {
  for (const text of texts) {
    for (let at = lines.indexOf(text); at >= 0; at = lines.indexOf(text, at)) {
      const start = lines.lastIndexOf('\n', at) + 1;
      at = lines.indexOf('\n', at);
      yield lines.toString('utf8', start, at);
    }
  }
}
