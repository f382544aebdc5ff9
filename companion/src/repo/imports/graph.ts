import { withoutMark } from '../../base/files/text.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { listFilesAt, readBlobs } from '../../base/git/files.ts';
import { isTest, isTestCase } from '../areas.ts';
import { cachedOr, readRepoCache, writeRepoCache } from '../cache.ts';
import { packagesOf, type RepoMap } from '../map/map.ts';
import { extensionOf, folderOf, nameOf } from '../paths.ts';
import { dart, ruby } from './by-path.ts';
import { documentKeysOf, documentsReadBy, documentsWantedBy, isDocumentKey } from './documents.ts';
import { go } from './go.ts';
import { javascript } from './javascript.ts';
import { jvm } from './jvm.ts';
import { ANYTHING, fileKey, type ImportEnvironment, type Language, loose } from './language.ts';
import { python } from './python.ts';
import { rust } from './rust.ts';

const LANGUAGES = [javascript, python, go, jvm, rust, dart, ruby];
const BY_EXTENSION = new Map(LANGUAGES.flatMap((language) => language.extensions.map((each) => [each, language])));
const VENDORED = /(^|\/)(node_modules|vendor|third_party)\/|\.min\.js$/;
const BLOBS_AT_ONCE = 2000;
/** A longer file is generated, and its imports stand at the top. */
const MAX_SOURCE_BYTES = 1_000_000;

interface Index {
  files: string[];
  /** For each key, the positions in `files` of those that want it. */
  wanted: [string, number[]][];
  /** For each file, the positions in `wanted` of its keys, so that a long walk works out none. */
  leadsTo: number[][];
  pythonPackages: string[];
  /** Tests that may exercise any file. */
  opaque: string[];
}

/**
 * Who imports what at one commit. That is enough to follow a change made since:
 * a file whose imports have changed is part of the change, so it needs no edge to be found.
 */
export class ImportGraph {
  private readonly entries = new Map<string, number>();
  private readonly setting: ImportEnvironment;

  constructor(
    private readonly index: Index,
    map: RepoMap,
  ) {
    for (const [key] of index.wanted) this.entries.set(key, this.entries.size);
    this.setting = { map, ownersOf: packagesOf(map), pythonPackages: new Set(index.pythonPackages) };
  }

  get opaqueTests(): string[] {
    return this.index.opaque;
  }

  wanting(key: string): string[] {
    return (this.index.wanted[this.entries.get(key) ?? -1]?.[1] ?? []).flatMap(
      (position) => this.index.files[position] ?? [],
    );
  }

  /** The files that import this very one. */
  importersOf(path: string): string[] {
    return keysOf(path, this.setting)
      .filter((key) => !key.startsWith('~'))
      .flatMap((key) => this.wanting(key));
  }

  /** These files, then all that depend on them however indirectly, nearest first. One of these may come again. */
  *reachFrom(paths: string[]): Generator<string> {
    const { files, leadsTo } = this.index;
    const queue = new Set<number>();
    const followed = new Set<number>();
    const follow = (entry: number) => {
      if (followed.has(entry)) return;
      followed.add(entry);
      for (const position of this.index.wanted[entry]?.[1] ?? []) queue.add(position);
    };
    for (const path of paths) {
      yield path;
      this.entriesOf(path).forEach(follow);
    }
    for (const position of queue) {
      yield files[position] ?? '';
      leadsTo[position]?.forEach(follow);
    }
  }

  /** Where in `wanted` the files that depend on this one are listed. */
  entriesOf(path: string): number[] {
    return keysOf(path, this.setting)
      .map((key) => key.replace(/^~/, ''))
      .flatMap((key) => [key, loose(key)])
      .flatMap((key) => this.entries.get(key) ?? []);
  }
}

function keysOf(path: string, setting: ImportEnvironment): string[] {
  const own = BY_EXTENSION.get(extensionOf(path));
  return [
    fileKey(path),
    ...(own ? [] : documentKeysOf(path)),
    ...(own ? [own] : [javascript, go]).flatMap((language) => language.provides?.(path, setting) ?? []),
  ];
}

export async function loadImportGraph(checkout: Checkout, commit: string, map: RepoMap): Promise<ImportGraph> {
  // JVM imports resolve without the map.
  const named = map.packages.filter(({ stack }) => stack !== 'gradle' && stack !== 'maven');
  const key = JSON.stringify([commit, map.aliases, map.libraries, named.map(({ name, path }) => [name, path])]);
  return new ImportGraph(await cachedOr(checkout, 'imports.json', key, () => buildIndex(checkout, commit, map)), map);
}

async function buildIndex(checkout: Checkout, commit: string, map: RepoMap): Promise<Index> {
  const all = (await listFilesAt(checkout, commit)).filter(({ path }) => !VENDORED.test(path));
  const sources = all.flatMap((file) => {
    const language = BY_EXTENSION.get(extensionOf(file.path));
    return language ? [{ ...file, language, id: `${file.blob}.${language.extensions[0]}` }] : [];
  });
  const imports = await extractImports(checkout, sources);

  const paths = new Set(all.map(({ path }) => path));
  const pythonPackages = [...paths].filter((path) => nameOf(path) === '__init__.py').map(folderOf);
  const setting = { map, ownersOf: packagesOf(map), pythonPackages: new Set(pythonPackages) };
  const provided = new Set([...paths].flatMap((path) => keysOf(path, setting)).map((key) => key.replace(/^~/, '')));
  const resolvers = new Map(
    LANGUAGES.map((each) => [each, each.wants({ ...setting, paths, isProvided: (key) => provided.has(key) })]),
  );

  const wanted = new Map<string, number[]>();
  sources.forEach(({ path, language, id }, position) => {
    const written = imports.get(id)?.split('\n').filter(Boolean) ?? [];
    const keys = new Set(
      resolvers.get(language)?.(
        path,
        written.filter((each) => !isDocumentKey(each)),
      ),
    );
    // A test that imports nothing of the repository reaches it some other way.
    if (
      isTestCase(path) &&
      ![...keys].some((key) => provided.has(key)) &&
      (language === javascript || language === python)
    )
      keys.add(ANYTHING);
    for (const key of documentsWantedBy(path, written.filter(isDocumentKey), setting)) keys.add(key);
    for (const key of keys) if (!wanted.get(key)?.push(position)) wanted.set(key, [position]);
  });

  const files = sources.map(({ path }) => path);
  const index: Index = { files, wanted: [...wanted], leadsTo: [], pythonPackages, opaque: [] };
  const graph = new ImportGraph(index, map);
  index.leadsTo = files.map((path) => graph.entriesOf(path));
  index.opaque = [...new Set(graph.reachFrom(graph.wanting(ANYTHING)))].filter(isTest);
  return index;
}

/** Each source's imports, one a line. Only blobs that were not seen last time are read. */
async function extractImports(
  checkout: Checkout,
  sources: { blob: string; id: string; language: Language }[],
): Promise<Map<string, string>> {
  const known = new Map(readRepoCache<[string, string][]>(checkout, 'import-lists.json'));
  const unread = sources.filter(({ id }) => !known.has(id));
  for (let start = 0; start < unread.length; start += BLOBS_AT_ONCE) {
    const batch = unread.slice(start, start + BLOBS_AT_ONCE);
    const contents = await readBlobs(
      checkout.root,
      batch.map(({ blob }) => blob),
    );
    batch.forEach(({ id, language }, position) => {
      const text = withoutMark(contents[position]?.toString('utf8', 0, MAX_SOURCE_BYTES) ?? '');
      // Copied through a buffer, as a slice of the text would keep all of it in memory.
      known.set(
        id,
        Buffer.from([...new Set([...language.extract(text), ...documentsReadBy(text)])].join('\n')).toString(),
      );
    });
  }
  if (unread.length > 0)
    writeRepoCache(
      checkout,
      'import-lists.json',
      sources.map(({ id }) => [id, known.get(id)]),
    );
  return known;
}
