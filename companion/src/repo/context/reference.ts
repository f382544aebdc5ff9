// A second repository to compare with. It is only read: its index is kept in this one.
import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { type Checkout, findCheckout } from '../../base/git/checkout.ts';
import { listFiles } from '../../base/git/files.ts';
import { cachePath } from '../cache.ts';
import { isInside, within } from '../paths.ts';
import { loadFileIndex } from './index/file-index.ts';
import { CommitIndex } from './index/history.ts';
import type { FileRecord } from './index/record.ts';
import { hash } from './index/terms.ts';
import type { Query } from './rank/query.ts';
import { rank } from './rank/rank.ts';
import { best } from './rank/scales.ts';

const MOST_UNPAIRED = 5;

export interface Reference {
  root: string;
  /** Files of the same name. `reference` is a path from `root`. */
  pairs: { reference: string; here: string }[];
  /** Its best matches for the task that have no namesake here. */
  referenceOnly: string[];
}

/** Undefined when `folder` is not in a git repository. */
export async function compareWith(
  checkout: Checkout,
  folder: string,
  query: Query,
  { chosen, all }: { chosen: FileRecord[]; all: FileRecord[] },
): Promise<Reference | undefined> {
  const other = findCheckout(folder);
  if (!other) return undefined;
  const inner = within('.', relative(other.root, realpathSync.native(folder)));
  const list = async () => (await listFiles(other)).filter(({ path }) => isInside(path, inner));
  const { records } = await loadFileIndex(other.root, list, {
    own: cachePath(checkout, `reference-${hash(folder)}.bin`),
  });

  const pairs = chosen.flatMap((here) => {
    const folders = new Set(here.path.split('/'));
    const namesakes = records.filter(({ nameTerm, kind }) => nameTerm === here.nameTerm && kind === here.kind);
    const closest = best(namesakes, 1, ({ path }) => path.split('/').filter((name) => folders.has(name)).length);
    return closest.map(({ path }) => ({ reference: path, here: here.path }));
  });
  const names = new Set(all.filter(({ kind }) => kind === 'source').map(({ nameTerm }) => nameTerm));
  const unpaired = rank(records, CommitIndex.of([]), query).sources.filter(
    ({ match }) => !names.has(match.record.nameTerm),
  );
  return {
    root: other.root,
    pairs,
    referenceOnly: unpaired.slice(0, MOST_UNPAIRED).map(({ match }) => match.record.path),
  };
}
