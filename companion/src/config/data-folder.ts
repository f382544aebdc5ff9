import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { Checkout } from '../git/checkout.ts';

export function claudeFolder(): string {
  return process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
}

export function dataPath(...names: string[]): string {
  return join(claudeFolder(), 'you-are-here', ...names);
}

/** Names a checkout in the data folder. The hash keeps two repositories with one folder name apart. */
export function checkoutKey({ gitDir, commonDir, mainRoot }: Checkout): string {
  const project = `${basename(mainRoot)}-${shortHash(mainRoot)}`;
  return gitDir === commonDir ? project : `${project}@${basename(gitDir)}`;
}

// FNV-1a, because loading node:crypto would cost the statusline a fifth of its time.
function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}
