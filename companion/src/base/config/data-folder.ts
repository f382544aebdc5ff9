import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { Checkout } from '../git/checkout.ts';
import { fnv1a } from '../text/hash.ts';

export function claudeFolder(): string {
  return process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
}

export function dataPath(...names: string[]): string {
  return join(claudeFolder(), 'you-are-here', ...names);
}

/** Names a checkout in the data folder. The hash keeps two repositories with one folder name apart. */
export function checkoutKey({ gitDir, commonDir, mainRoot }: Checkout): string {
  const hash = (fnv1a(mainRoot) >>> 0).toString(16).padStart(8, '0');
  const project = `${basename(mainRoot)}-${hash}`;
  return gitDir === commonDir ? project : `${project}@${basename(gitDir)}`;
}
