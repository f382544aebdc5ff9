import { join } from 'node:path';
import { readFileUpTo, statIfPresent } from '../../base/files/read.ts';
import { decodeText } from '../../base/files/text.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { listFiles, listFilesAt, readBlobs, readWorkingState, type WorkingState } from '../../base/git/files.ts';
import { askGit } from '../../base/git/git.ts';
import { cachedOr } from '../cache.ts';
import { isCi, shapesMap } from './manifest-names.ts';
import type { RepoMap } from './map.ts';
import type { Tree } from './tree.ts';

/** The map of the working tree. */
export async function loadMap(checkout: Checkout): Promise<RepoMap> {
  const key = keyOf(checkout, await readWorkingState(checkout));
  return cachedOr(checkout, 'map.json', key, async () => (await readRepository(checkout)).map);
}

/** The map follows from which paths exist and what the manifests say, so an edit to any other file leaves it standing. */
export function keyOf(checkout: Checkout, { head, changes }: WorkingState): string {
  return JSON.stringify([
    head,
    changes.flatMap(({ path, status }) => {
      if (!shapesMap(path) && !isCi(path)) return status === 'modified' ? [] : [status, path];
      return [path, stampOf(checkout, path)];
    }),
  ]);
}

/** A text that changes whenever the file does. */
export function stampOf({ root }: Checkout, path: string): string {
  const stats = statIfPresent(join(root, path));
  return `${stats?.size} ${stats?.ctimeMs}`;
}

/** The files of a commit, or without one of the working tree, and their map. Nothing stored is used. */
export async function readRepository(checkout: Checkout, commit?: string): Promise<{ tree: Tree; map: RepoMap }> {
  const { root } = checkout;
  const files = commit ? await listFilesAt(checkout, commit) : await listFiles(checkout);
  const manifests = files.filter(({ path }) => shapesMap(path) || isCi(path));
  // The parsers take longer to load than a cached map takes to read.
  const [{ detect }, { Tree }, blobs] = await Promise.all([
    import('./detect.ts'),
    import('./tree.ts'),
    readBlobs(
      root,
      manifests.flatMap(({ blob }) => blob ?? []),
    ),
  ]);
  const onDisk = (path: string) => decodeText(readFileUpTo(join(root, path), Infinity)?.bytes ?? Buffer.alloc(0));
  const texts = new Map(
    manifests.map(({ path, blob }) => [path, blob ? decodeText(blobs.shift() ?? Buffer.alloc(0)) : onDisk(path)]),
  );
  const readOther = (path: string) =>
    commit ? (askGit(root, ['cat-file', 'blob', `${commit}:${path}`]) ?? '') : onDisk(path);
  const tree = new Tree(files.map(({ path }) => path).sort(), texts, readOther);
  return { tree, map: detect(tree) };
}
