// Claude Code's session transcript: one JSON object a line, most of them not messages.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { asNumber, asRecord, asText, parseJson } from '../../base/files/json.ts';

export interface Tokens {
  input: number;
  cacheWrite: number;
  cacheRead: number;
  output: number;
}

/** One model response. The transcript repeats it on a line for each block of its content. */
export interface Response {
  id?: string;
  model?: string;
  /** Epoch milliseconds. */
  at?: number;
  tokens: Tokens;
  bySubagent: boolean;
}

export interface ContextSize {
  tokens: number;
  /** Of the last response; unknown right after a compaction. */
  model?: string;
  at?: number;
}

const FIRST_READ_BYTES = 32 * 1024;
const SEARCHED_BYTES = 32 * 1024 * 1024;
const NEWLINE = 0x0a;

export function tokensOf(usage: unknown): Tokens {
  const count = (key: string) => Math.max(0, asNumber(asRecord(usage)?.[key]) ?? 0);
  return {
    input: count('input_tokens'),
    cacheWrite: count('cache_creation_input_tokens'),
    cacheRead: count('cache_read_input_tokens'),
    output: count('output_tokens'),
  };
}

/** What a request carried, cached or not. */
export function contextOf({ input, cacheWrite, cacheRead }: Tokens): number {
  return input + cacheWrite + cacheRead;
}

export function responseOn(line: string): Response | undefined {
  const entry = line.includes('"usage"') ? asRecord(parseJson(line)) : undefined;
  const message = asRecord(entry?.message);
  // An API error is recorded as a response of the model "<synthetic>".
  if (entry?.type !== 'assistant' || !message?.usage || message.model === '<synthetic>') return undefined;
  return {
    id: asText(message.id),
    model: asText(message.model),
    at: Date.parse(asText(entry.timestamp) ?? '') || undefined,
    tokens: tokensOf(message.usage),
    bySubagent: entry.isSidechain === true,
  };
}

/** The session's context now, read from the end of the file. Undefined before the first response. */
export function readContext(path: string): ContextSize | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    for (const line of linesFromEnd(file)) {
      const context = contextOn(line);
      if (context) return context;
    }
    return undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function contextOn(line: string): ContextSize | undefined {
  const boundary = line.includes('"compact_boundary"') ? asRecord(parseJson(line)) : undefined;
  if (boundary?.subtype === 'compact_boundary') {
    return { tokens: asNumber(asRecord(boundary.compactMetadata)?.postTokens) ?? 0 };
  }
  const response = responseOn(line);
  if (!response || response.bySubagent) return undefined;
  const tokens = contextOf(response.tokens);
  return tokens > 0 ? { tokens, model: response.model, at: response.at } : undefined;
}

function* linesFromEnd(file: number): Generator<string> {
  const { size } = fstatSync(file);
  let unfinished = Buffer.alloc(0);
  for (let start = size; start > 0 && size - start < SEARCHED_BYTES; ) {
    // Doubling keeps a very long line linear.
    const chunk = Buffer.allocUnsafe(Math.min(start, Math.max(FIRST_READ_BYTES, unfinished.length)));
    start -= chunk.length;
    readSync(file, chunk, 0, chunk.length, start);
    unfinished = Buffer.concat([chunk, unfinished]);
    for (let end = unfinished.lastIndexOf(NEWLINE); end >= 0; end = unfinished.lastIndexOf(NEWLINE)) {
      yield unfinished.toString('utf8', end + 1);
      unfinished = unfinished.subarray(0, end);
    }
    if (start === 0) yield unfinished.toString();
  }
}
