import { existsSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Checkout } from '../../base/git/checkout.ts';
import { listFiles } from '../../base/git/files.ts';
import { counted } from '../../base/text/wording.ts';
import { labelled } from '../layout.ts';
import { indexCache, loadFileIndex } from './index/file-index.ts';
import { historyCache, loadHistory } from './index/load-history.ts';
import { KINDS } from './index/record.ts';

export interface IndexReport {
  files: number;
  kinds: Record<string, number>;
  sections: number;
  /** Files that are edited or untracked. */
  uncommitted: number;
  /** Files that were new or changed since the index was last used. */
  refreshed: number;
  commits: number;
  /** Absent when the index is not kept between runs. */
  store?: { path: string; bytes: number };
}

export async function describeIndex(
  checkout: Checkout,
  options: { isKept: boolean; rebuild?: boolean },
): Promise<IndexReport> {
  const cache = indexCache(checkout);
  const stores = [cache.own, historyCache(checkout)];
  if (options.rebuild) for (const store of stores) rmSync(store, { force: true });
  const kept = options.rebuild ? { own: cache.own } : cache;
  const [history, { records, read, uncommitted }] = await Promise.all([
    loadHistory(checkout),
    loadFileIndex(checkout.root, () => listFiles(checkout), options.isKept ? kept : undefined),
  ]);
  const bytes = stores.reduce((sum, store) => sum + (existsSync(store) ? statSync(store).size : 0), 0);
  return {
    files: records.length,
    kinds: Object.fromEntries(KINDS.map((kind) => [kind, records.filter((record) => record.kind === kind).length])),
    sections: records.reduce((sum, { sectionCount }) => sum + sectionCount, 0),
    uncommitted: uncommitted.length,
    refreshed: read,
    commits: history.count,
    store: options.isKept && bytes > 0 ? { path: dirname(cache.own), bytes } : undefined,
  };
}

export function renderIndex({ files, kinds, sections, uncommitted, refreshed, commits, store }: IndexReport): string {
  const byKind = Object.entries(kinds).flatMap(([kind, count]) => (count > 0 ? `${count} ${kind}` : []));
  return [
    labelled('index', [`${counted(files, 'file')} in ${counted(sections, 'section')}: ${byKind.join(', ') || 'none'}`]),
    labelled('history', [counted(commits, 'commit')]),
    labelled('fresh', [`${counted(refreshed, 'file')} read just now; ${uncommitted} edited or untracked`]),
    labelled('store', [
      store ? `${Math.ceil(store.bytes / 1000)} KB in ${store.path}` : 'none, so every run reads every file',
    ]),
  ]
    .flat()
    .join('\n');
}
