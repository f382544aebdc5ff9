import { plainLine } from '../../../../action/src/map/escape.ts';
import { counted } from '../../base/text/wording.ts';
import { labelled } from '../layout.ts';
import { DOCUMENT_KINDS } from './knowledge.ts';
import { entryLine, type WikiEntry } from './wiki.ts';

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
