import type { Change } from '../../base/git/files.ts';
import { isTest, isTestCase } from '../areas.ts';
import type { ImportGraph } from '../imports/graph.ts';

/** What a change reaches through imports. */
export interface Reach {
  /** Unchanged files that import a changed one. */
  direct: string[];
  /** The changed files, and all that depend on them however indirectly. */
  all: Set<string>;
  /** Tests that start programs or load files by computed names, and so may exercise anything. */
  opaque: string[];
  /** Whether a test depends on a file, however indirectly. */
  isTested: (path: string) => boolean;
}

export function reachOf(code: Change[], graph?: ImportGraph): Reach {
  const changed = new Set(code.map(({ path }) => path));
  if (!graph) return { direct: [], all: changed, opaque: [], isTested: isTest };
  const deleted = new Set(code.filter(({ status }) => status === 'deleted').map(({ path }) => path));
  const isTested = (path: string) => {
    for (const reached of graph.reachFrom([path]))
      if (isTestCase(reached) || (reached !== path && isTest(reached))) return true;
    return false;
  };
  return {
    direct: [...new Set([...changed].flatMap((path) => graph.importersOf(path)))]
      .filter((path) => !changed.has(path))
      .sort(),
    all: new Set(graph.reachFrom([...changed])),
    opaque: graph.opaqueTests.filter((path) => !deleted.has(path)),
    isTested,
  };
}
