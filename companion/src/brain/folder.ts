import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { Config } from '../base/config/config.ts';
import { isFolder } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';

export interface Brain {
  checkout: Checkout;
  /** From the top of the checkout, with forward slashes. */
  dir: string;
  path: string;
}

export const INDEX_FILE = 'INDEX.md';
export const PENDING_FILE = '_pending.md';

const NOTE_FILE = /^(?!(?:readme|index)\.md$).+\.md$/i;

/** Where the brain is, or would be. */
export function brainOf(checkout: Checkout, { brain_dir: dir }: Pick<Config, 'brain_dir'>): Brain {
  return { checkout, dir, path: join(checkout.root, dir) };
}

export function hasFolder({ path }: Brain): boolean {
  return isFolder(path);
}

/** The notes' files, from the brain folder. Links are not followed, as one could lead to a secret. */
export function noteFiles(brain: Brain, folder = ''): string[] {
  return readdirSync(brain.path + sep + folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name[0] === '.' || entry.name[0] === '_') return [];
    if (entry.isDirectory()) return noteFiles(brain, `${folder}${entry.name}/`);
    return entry.isFile() && NOTE_FILE.test(entry.name) ? folder + entry.name : [];
  });
}
