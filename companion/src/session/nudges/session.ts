// The small files in the data folder that carry a session's facts from one hook process to the next.

import { readdirSync, rmSync } from 'node:fs';
import { readContext } from '../../agents/usage/transcript.ts';
import { dataPath } from '../../base/config/data-folder.ts';
import { writeCache } from '../../base/files/cache.ts';
import { asNumber, asRecord, asText } from '../../base/files/json.ts';
import { readJsonIfSound, statIfPresent } from '../../base/files/read.ts';
import type { HookInput } from '../../base/hook-io.ts';

export interface SessionNumbers {
  model?: string;
  tokens?: number;
}

const KEPT_FOR_MS = 3 * 24 * 3_600_000;

/** Undefined when the input names no session. */
export function sessionFile(kind: 'state' | 'guard' | 'recall', input: HookInput): string | undefined {
  const session = asText(input.session_id)?.replace(/[^\w-]/g, '_');
  return session && dataPath(`${kind}-${session.slice(0, 128)}.${kind === 'recall' ? 'flag' : 'json'}`);
}

/**
 * The prompt hook's input has neither the model nor the context's size, so the statusline saves them for it. This is the
 * file's new text, or undefined when what it holds is close enough. Pure, for the mod too.
 */
export function numbersToSave(file: unknown, { model, tokens }: SessionNumbers, now: number): string | undefined {
  const saved = numbersIn(file);
  // The size only stands in for a missing transcript, so small changes are not worth a write.
  const roughly = (size = -1) => Math.floor(size / 10_000);
  const unchanged = saved.model === model && roughly(saved.tokens) === roughly(tokens);
  return unchanged ? undefined : JSON.stringify({ model, tokens, at: now });
}

/** For SessionStart, so that the first prompt knows the model without yah's statusline. */
export function rememberModel(input: HookInput): void {
  const [file, model] = [sessionFile('state', input), asText(input.model)];
  const text = file && model && numbersToSave(readJsonIfSound(file), { model }, Date.now());
  if (text) writeCache(file, text);
}

/** From the transcript, which needs no statusline. What was remembered fills its gaps and shows a switch of model. */
export function readNumbers(input: HookInput): SessionNumbers {
  const context = readContext(asText(input.transcript_path) ?? '');
  const remembered = numbersIn(readJsonIfSound(sessionFile('state', input) ?? ''));
  const switchedTo = remembered.at > (context?.at ?? 0) ? remembered.model : undefined;
  return { model: switchedTo ?? context?.model, tokens: context?.tokens ?? remembered.tokens };
}

export function pruneSessionFiles(now: number): void {
  for (const name of readdirSync(dataPath())) {
    if (!/^(state|guard|recall)-/.test(name)) continue;
    const stats = statIfPresent(dataPath(name));
    if (stats?.isFile() && now - stats.mtimeMs > KEPT_FOR_MS) rmSync(dataPath(name), { force: true });
  }
}

function numbersIn(file: unknown): SessionNumbers & { at: number } {
  const saved = asRecord(file);
  return { model: asText(saved?.model), tokens: asNumber(saved?.tokens), at: asNumber(saved?.at) ?? 0 };
}
