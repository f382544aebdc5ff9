// The title that each plan file was adopted under. It is kept after the plan has left STATE.md, as its pull requests are.
import { writeCache } from '../base/files/cache.ts';
import { asRecord } from '../base/files/json.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';

const pathOf = (checkout: Checkout) => repoData(checkout, 'plan-titles.json');

export function readTitles(checkout: Checkout): Record<string, string> {
  const stored = Object.entries(asRecord(readJsonIfSound(pathOf(checkout))) ?? {});
  return Object.fromEntries(stored.map(([file, title]) => [file, String(title)]));
}

export function rememberTitle(checkout: Checkout, file: string, title: string): void {
  writeCache(pathOf(checkout), { ...readTitles(checkout), [file]: title });
}
