import { plainLine } from '../../../../action/src/map/escape.ts';
import { requireCheckout } from '../../git/checkout.ts';
import { listFiles } from '../../git/files.ts';
import { loadHistory } from '../../repo/context/index/load-history.ts';
import { labelled } from '../../repo/layout.ts';
import { readSettings } from '../../repo/settings.ts';
import { DOCUMENT_KINDS, isKnowledge } from '../../repo/wiki/knowledge.ts';
import { entryLine, readEntries, type WikiEntry } from '../../repo/wiki/wiki.ts';
import { counted } from '../../text/wording.ts';
import { type RepoOptions, repoCommand, repoOutput } from '../repo-command.ts';

function render({ enabled, documents }: { enabled: boolean; documents: WikiEntry[] }, shown = 8): string {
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

export default repoCommand('wiki', 'List the documents that say why, and those that look stale.', 'yah wiki').action(
  async (options: RepoOptions) => {
    const checkout = requireCheckout(options.cwd);
    const output = repoOutput('wiki', checkout, options, await readSettings(checkout));
    const enabled = output.switches.knowledge.isOn;
    const [files, history] = await Promise.all([listFiles(checkout), loadHistory(checkout)]);
    const paths = files.map(({ path }) => path).sort();
    output.report(
      { enabled, documents: enabled ? readEntries(checkout.root, paths.filter(isKnowledge), paths, history) : [] },
      render,
    );
  },
);
