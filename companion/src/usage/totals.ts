import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { responseOn, type Tokens } from './transcript.ts';

const CHUNK_BYTES = 1 << 20;
// Without its opening quote, since a search is slow from a byte that JSON is full of.
const USAGE = Buffer.from('usage":');

export interface TokenTotals extends Tokens {
  requests: number;
}

export interface TotalsOptions {
  /** Count only responses in this span, in epoch milliseconds. */
  since?: number;
  until?: number;
}

/** What a session and its subagents used, each response counted once. */
export async function tokenTotals(transcript: string, span: TotalsOptions = {}): Promise<TokenTotals> {
  const { since = -Infinity, until = Infinity } = span;
  const responses = new Map<string | symbol, Tokens>();
  for (const path of [transcript, ...subagentTranscripts(transcript)]) {
    for await (const line of linesWithUsage(path)) {
      const response = responseOn(line);
      const at = response?.at ?? 0;
      // The last line of a response has its final output count.
      if (response && at >= since && at <= until) responses.set(response.id ?? Symbol(), response.tokens);
    }
  }
  const sum = (kind: keyof Tokens) => [...responses.values()].reduce((total, tokens) => total + tokens[kind], 0);
  return {
    input: sum('input'),
    cacheWrite: sum('cacheWrite'),
    cacheRead: sum('cacheRead'),
    output: sum('output'),
    requests: responses.size,
  };
}

/** Most of a transcript is what tools printed, so the bytes are searched and only these lines are decoded. */
async function* linesWithUsage(path: string): AsyncGenerator<string> {
  let unfinished: Buffer[] = [];
  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) {
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) yield* matchingLines(Buffer.concat([...unfinished, chunk.subarray(0, end)]));
    unfinished = end > 0 ? [chunk.subarray(end)] : [...unfinished, chunk];
  }
  yield* matchingLines(Buffer.concat([...unfinished, Buffer.from('\n')]));
}

function* matchingLines(lines: Buffer): Generator<string> {
  for (let at = lines.indexOf(USAGE); at >= 0; at = lines.indexOf(USAGE, at)) {
    const start = lines.lastIndexOf('\n', at) + 1;
    at = lines.indexOf('\n', at);
    yield lines.toString('utf8', start, at);
  }
}

export function subagentTranscripts(transcript: string): string[] {
  const folder = join(transcript.replace(/\.jsonl$/, ''), 'subagents');
  if (!existsSync(folder)) return [];
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(folder, name));
}
