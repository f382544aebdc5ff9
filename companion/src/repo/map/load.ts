import { join } from 'node:path';
import { readFileUpTo, statIfPresent } from '../../base/files/stat.ts';
import { decodeText } from '../../base/files/text.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { listFiles, listFilesAt, readBlobs, readWorkingState, type WorkingState } from '../../base/git/files.ts';
import { readRepoCache, writeRepoCache } from '../cache.ts';
import { shapesMap } from './manifest-names.ts';
import type { RepoMap } from './map.ts';

/** The map of the working tree. Pass `state` if you have read it, to save a git call. */
export async function loadMap(checkout: Checkout, state?: WorkingState): Promise<RepoMap> {
  const { head, changes } = state ?? (await readWorkingState(checkout));
  // The map follows from which paths exist and what the manifests say, so an edit to any other file leaves it standing.
  const key = JSON.stringify([
    head,
    changes.flatMap(({ path, status }) => {
      if (!shapesMap(path)) return status === 'modified' ? [] : [status, path];
      const stats = statIfPresent(join(checkout.root, path));
      return [path, stats?.size, stats?.ctimeMs];
    }),
  ]);
  const cached = readRepoCache<RepoMap>(checkout, 'map.json', key);
  if (cached) return cached;
  const map = await mapOf(checkout, await listFiles(checkout));
  writeRepoCache(checkout, 'map.json', map, key);
  return map;
}

/** The map as it was at a commit, with the paths that it had. */
export async function mapAt(checkout: Checkout, commit: string): Promise<{ map: RepoMap; paths: string[] }> {
  const files = await listFilesAt(checkout, commit);
  return { map: await mapOf(checkout, files), paths: files.map(({ path }) => path) };
}

async function mapOf({ root }: Checkout, files: { path: string; blob?: string }[]): Promise<RepoMap> {
  const manifests = files.filter(({ path }) => shapesMap(path));
  // The parsers take longer to load than a cached map takes to read.
  const [{ detect }, blobs] = await Promise.all([
    import('./detect.ts'),
    readBlobs(
      root,
      manifests.flatMap(({ blob }) => blob ?? []),
    ),
  ]);
  const contentOf = (path: string, blob?: string) => {
    if (blob) return blobs.shift() ?? Buffer.alloc(0);
    return readFileUpTo(join(root, path), Infinity)?.bytes ?? Buffer.alloc(0);
  };
  const texts = new Map(manifests.map(({ path, blob }) => [path, decodeText(contentOf(path, blob))]));
  return detect(files.map(({ path }) => path).sort(), texts);
}
