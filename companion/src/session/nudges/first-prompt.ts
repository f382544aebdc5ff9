import { existsSync } from 'node:fs';
import type { Config } from '../../base/config/config.ts';
import { writeCache } from '../../base/files/cache.ts';
import { asText } from '../../base/files/json.ts';
import { findCheckout } from '../../base/git/checkout.ts';
import type { HookInput } from '../../base/hook-io.ts';
import { brainOf, hasFolder } from '../../brain/folder.ts';
import { sessionFile } from './session.ts';

/** Given with a checkout's path, it makes the prompt hook only prepare. */
export const PREPARE_FLAG = '--prepare-recall';

// `/usr/bin is missing` is no command. Codex spells a skill `$yah:start`.
export const COMMAND = /^\s*(?:\/|\$yah:)[\w:.-]+(?:\s|$)/;

/** The recall block for a session's first plain prompt in a repository with a brain, in at most `room` characters. */
export async function recallOnce(input: HookInput, config: Config, room: number): Promise<string | undefined> {
  const flag = sessionFile('recall', input);
  const query = asText(input.prompt);
  if (!flag || !query || existsSync(flag) || COMMAND.test(query)) return undefined;
  const checkout = findCheckout(asText(input.cwd) ?? '.');
  if (!checkout || !hasFolder(brainOf(checkout, config))) return undefined;
  writeCache(flag, '');
  // Loaded late, so that every other prompt is spared it.
  const { focusOf, recall } = await import('../../brain/recall.ts');
  const capped = { ...config, recall_max_chars: Math.min(config.recall_max_chars, room) };
  return (await recall(checkout, capped, { query, ...focusOf(checkout) }))?.text;
}
