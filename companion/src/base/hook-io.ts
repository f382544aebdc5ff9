// A hook's stdin and stdout, on plain file descriptors: loading Node's streams would add a fifth to its time.
import { readSync, writeSync } from 'node:fs';
import { asRecord, type JsonObject, parseJson } from './files/json.ts';

export type HookInput = JsonObject;

const INPUT_DEADLINE_MS = 3_000;
const CHUNK_BYTES = 64 * 1024;

/** The JSON object on stdin, as soon as it is whole. Undefined when stdin ends without one, or the deadline passes. */
export async function readHookInput(): Promise<HookInput | undefined> {
  makeStdinNonBlocking();
  const deadline = Date.now() + INPUT_DEADLINE_MS;
  const chunks: Buffer[] = [];
  while (Date.now() < deadline) {
    const chunk = readChunk();
    if (chunk === 'ended') return undefined;
    if (chunk === 'not yet') {
      await new Promise((resume) => setTimeout(resume, 2));
      continue;
    }
    chunks.push(chunk);
    if (!chunk.toString('latin1', Math.max(0, chunk.length - 64)).includes('}')) continue;
    // trim() also drops the byte-order mark that PowerShell puts in a pipe.
    const input = asRecord(parseJson(Buffer.concat(chunks).toString().trim()));
    if (input) return input;
  }
  return undefined;
}

export function writeAll(descriptor: 1 | 2, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      // Anything but a full pipe means that the reader has gone.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** Runs a hook that only informs. It prints what `respond` returns and exits 0, whatever goes wrong. */
export async function quietHook(
  respond: (input: HookInput) => string | undefined | Promise<string | undefined>,
): Promise<never> {
  try {
    const input = await readHookInput();
    const output = input && (await respond(input));
    if (output) writeAll(1, `${output}\n`);
  } catch (error) {
    // Claude Code shows the stderr of a hook that exits 0 only in its debug log.
    writeAll(2, `yah: ${error}\n`);
  }
  process.exit(0);
}

/** A hook's answer: `context` goes to the model and `message` to the person. Undefined when there is neither. */
export function hookOutput(event: string, { context, message }: { context?: string; message?: string }) {
  if (!context && !message) return undefined;
  return JSON.stringify({
    hookSpecificOutput: context ? { hookEventName: event, additionalContext: context } : undefined,
    systemMessage: message || undefined,
  });
}

function readChunk(): Buffer | 'not yet' | 'ended' {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    const length = readSync(0, buffer);
    return length === 0 ? 'ended' : buffer.subarray(0, length);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EAGAIN' ? 'not yet' : 'ended';
  }
}

interface PipeBinding {
  binding(name: 'pipe_wrap'): { Pipe: new (type: number) => { open(descriptor: number): void } };
}

// A blocked read cannot be given up, not even by process.exit(). Opening the pipe is the one step of
// process.stdin that prevents it, and the binding takes that step without loading the streams.
function makeStdinNonBlocking(): void {
  try {
    const { Pipe } = (process as unknown as PipeBinding).binding('pipe_wrap');
    new Pipe(0).open(0);
  } catch {
    process.stdin.pause();
  }
}
