import { join } from 'node:path';
import { plainLine } from '../../../../action/src/map/escape.ts';
import { lstatIfPresent } from '../../base/files/read.ts';
import { skimTextIfPresent } from '../../base/files/text.ts';
import { counted, someOf } from '../../base/text/wording.ts';
import type { CommitIndex } from '../context/index/history.ts';
import { hash } from '../context/index/terms.ts';
import { labelled } from '../layout.ts';
import { DOCUMENT_KINDS, type DocumentKind, isKnowledge, knownPathsOf, parseDocument } from './knowledge.ts';

const MOST_BYTES = 1_000_000;
/** Commits to a file, since a document that names it was last edited, that put the document in doubt. */
const DRIFT = 10;

export interface WikiEntry {
  path: string;
  kind: DocumentKind;
  title: string;
  /** Why it may be out of date. */
  stale?: string;
}

export function readEntries(root: string, documents: string[], all: string[], history: CommitIndex): WikiEntry[] {
  if (documents.length === 0) return [];
  const tree = knownPathsOf(all);
  return documents.map((path) => {
    const stats = lstatIfPresent(join(root, path));
    const text = stats?.isFile() && stats.size <= MOST_BYTES ? skimTextIfPresent(join(root, path)) : '';
    const { kind, title, mentions, missing } = parseDocument(path, text ?? '', tree);
    const stale = missing.length > 0 ? `names ${someOf(missing, 2)}, which is gone` : driftOf(path, mentions, history);
    return { path, kind, title, stale };
  });
}

function driftOf(path: string, mentions: string[], history: CommitIndex): string | undefined {
  const [edited] = history.files.holding(hash(path));
  if (edited === undefined) return undefined;
  for (const file of mentions.filter((each) => each.includes('/') && !isKnowledge(each))) {
    const since = history.files.holding(hash(file)).filter((commit) => commit < edited).length;
    if (since >= DRIFT) return `${file} has had ${counted(since, 'commit')} since`;
  }
  return undefined;
}

export function entryLine({ path, title, stale }: WikiEntry): string {
  return [path, title, stale && `(stale? ${stale})`].filter(Boolean).join('  ');
}

export function renderWiki({ enabled, documents }: { enabled: boolean; documents: WikiEntry[] }, shown = 8): string {
  if (!enabled) return 'The knowledge module is off. Turn it on with: yah modules enable knowledge';
  if (documents.length === 0) return 'No documents in docs/, adr/, ARCHITECTURE.md or their like.';
  const staleFirst = documents.toSorted((a, b) => Number(!a.stale) - Number(!b.stale));
  return [
    `${counted(documents.length, 'document')}, ${documents.filter(({ stale }) => stale).length} maybe stale. Where one disagrees with the code, believe the code.`,
    ...DOCUMENT_KINDS.flatMap((kind) =>
      labelled(kind.padEnd(10), staleFirst.filter((each) => each.kind === kind).map(entryLine), shown),
    ),
  ]
    .map(plainLine)
    .join('\n');
}
